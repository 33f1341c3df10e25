"""Teaching and commanding several robots at once, and a team of processes on real sockets."""

import json

import pytest

from tests.support.rigs import BENCH, RobotProcess, touchline, touchline_json, wait_until
from tests.support.swarm import Swarm, fours
from tests.support.terminal import ESCAPE, Terminal
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata, import_automata


def test_robots_share_one_lesson_while_another_has_its_own(opened, tmp_path):
    swarm, library = opened(Swarm(tmp_path, fours(1))), opened(Library(tmp_path / "library"))
    library.define("thrifty", ["battery"], ["walk forward", "stand"])
    library.define("spin", [], ["turn left"])
    for player, battery in {1: 0.9, 2: 0.4, 3: 0.8}.items():
        swarm.everyone[player].bridge.set(battery=battery)

    def lessons():
        shared, own = (
            TeamTrainer(swarm.clients[:3], library, "thrifty"),
            Trainer(swarm.clients[3], library, "spin"),
        )

        def watch():
            for _ in range(12):
                shared.watch()
                own.keep_up(own.robot.status())
            return swarm.walking(), swarm.everyone[4].bridge.motions[-1].turn > 0

        shared.take_over()
        own.robot.take_over()
        watch()
        shared.pick("walk forward")
        own.pick("turn left")
        shown = watch()
        shared.focus(swarm.clients[1])
        shared.pick("stand")
        shared.try_out()
        return shown, watch()

    assert swarm.serve(lessons) == (([1], True), ([1, 3], True))
    assert [sample.values for sample in library.samples("thrifty") if sample.state == "start"] == [
        [0.9],
        [0.4],
    ]
    swarm.run(0.3)
    assert not any(runtime.bridge.moving for runtime in swarm.runtimes)  # the coach has gone


def test_a_pause_is_for_every_robot_in_the_lesson(opened, tmp_path):
    swarm, library = opened(Swarm(tmp_path, fours(1))), opened(Library(tmp_path / "library"))
    library.define("march", [], ["walk forward"])
    library.record("march", "start", [], "walk forward")

    def lesson():
        trainer, walking = TeamTrainer(swarm.clients, library, "march"), []
        trainer.take_over()
        for step in (trainer.try_out, trainer.pause):
            step()
            for _ in range(3):
                trainer.watch()
            walking.append(swarm.walking())
        return walking

    assert swarm.serve(lesson) == [[1, 2, 3, 4], []]


@pytest.mark.parametrize("ticks", [2, 30])
def test_orders_from_before_a_stop_do_not_move_a_lesson_that_waits_in_start(opened, tmp_path, ticks):
    swarm, library = opened(Swarm(tmp_path, fours(1))), opened(Library(tmp_path / "library"))
    library.define("plays", [], [], orders={"attack": {"all": "walk forward"}})

    def lesson():
        trainer = TeamTrainer(swarm.clients, library, "plays")

        def watch(count):
            return {player for _ in range(count) if trainer.watch() for player in swarm.walking()}

        trainer.take_over()
        watch(60)
        trainer.pick("attack")
        before = watch(10)
        for robot in swarm.clients:
            robot.stop()
        watch(ticks)
        trainer.take_over()
        return before, watch(20)

    assert swarm.serve(lesson) == ({1, 2, 3, 4}, set())


def test_a_controller_survives_export_and_import(opened, tmp_path):
    library, other = opened(Library(tmp_path / "a")), opened(Library(tmp_path / "b"))
    library.define("plays", ["ball y"], ["done"], orders={"press": {"nearest": "walk to( ball )"}})
    library.record("plays", "start", [0.5], "press")
    library.save("plays")
    export_automata(library, ["plays"], tmp_path / "plays.json")
    import_automata(other, tmp_path / "plays.json")
    assert other.entry("plays").definition["orders"] == {"press": {"nearest": "walk to(ball)"}}
    assert other.bundle("plays") == library.bundle("plays")


@pytest.fixture
def trio(opened, tmp_path, tmp_path_factory):
    sockets = tmp_path_factory.mktemp("team")
    players = "".join(f'{player} = "ipc://{sockets}/{player}"\n' for player in (1, 2, 3))
    robots = []
    for player in (1, 2, 3):
        config = tmp_path / f"{player}.toml"
        config.write_text(f'robot = "{BENCH}"\nplayer = {player}\n[team.players]\n{players}')
        robots.append(opened(RobotProcess(tmp_path / str(player), "--config", config)))
    return robots


def test_from_the_terminal_to_a_team_that_outlives_its_leader(opened, trio, tmp_path):
    library = "--library", tmp_path / "library"
    everyone = [word for robot in trio for word in ("--connect", robot.endpoint)]
    orders = "-o", "spread", "player 3", "walk forward", "-o", "spread", "all", "turn left"
    touchline_json("library", "define", "plays", "-f", "players", *orders, *library)
    terminal = opened(Terminal("teleop", "--teach", "plays", *everyone, *library))
    terminal.wait_for("1 spread")
    terminal.press("t")
    terminal.wait_for("runs plays")
    terminal.wait_for("players = 3")
    terminal.press("1")
    wait_until(lambda: trio[2].client.status()["walk"][0] > 0)
    terminal.press("s")
    terminal.wait_for("Saved")
    terminal.press(" ")
    wait_until(lambda: all(robot.client.status()["driver"] == "safety" for robot in trio))
    terminal.press(ESCAPE)
    assert terminal.exit_code() == 0

    sent = touchline_json("library", "send", "plays", *everyone, *library)["robots"]
    assert len({(each["version"], each["checksum"]) for each in sent.values()}) == 1 < len(sent)
    touchline_json("go", *everyone)

    def agreed(robots):
        groups = [robot.client.status()["team"]["groups"][0] for robot in robots]
        leaders = {group["leader"] for group in groups}
        return len(leaders) == 1 and all(group["path"] == ["spread"] for group in groups) and leaders.pop()

    lost = wait_until(lambda: agreed(trio))
    trio.pop(lost - 1).kill()
    wait_until(lambda: agreed(trio) not in (lost, None, False))

    stopped = touchline("stop", *everyone, "--timeout", 3, "--json")
    answers = list(json.loads(stopped.stdout)["robots"].values())
    assert "no answer" in answers.pop(lost - 1)["error"]
    assert (stopped.returncode, [each["driver"] for each in answers]) == (1, ["safety", "safety"])
