"""Controllers on teams of simple agents, over the simulated radio."""

from random import Random

import pytest

from tests.support.swarm import Swarm, above, automaton, bundle, fours, teach_turns, when
from touchline.runtime.automata.team_play import UNTAUGHT
from touchline.runtime.errors import TouchlineError
from touchline.runtime.world import Place
from touchline.runtime.world.game import Game
from touchline.tools.library import Library

TIMER, DONE = ("timer", "continuous"), ("done", "category")
STRIDE = automaton(
    "stride", {"start": "walk forward", "walk forward": above(0.5, "done", "walk forward")}, [TIMER]
)
PHASES = automaton(
    "phases",
    {"start": "early", "early": above(1.0, "late", "early")},
    [TIMER],
    {
        "early": {"all": "turn left"},
        "late": {"d": "walk forward", "all": "turn right"},
        "solo": {"a": "sidestep left"},
    },
)
LATE = {1: "turn right", 2: "turn right", 3: "turn right", 4: "walk forward"}


@pytest.fixture
def playing(opened, tmp_path):
    def start(*automata, formation=None, seconds=3.0, **air):
        swarm = opened(Swarm(tmp_path, formation or fours(1), **air))
        swarm.install(bundle(*automata))
        swarm.go()
        swarm.run(seconds)
        return swarm

    return start


def test_a_controller_gives_one_behaviour_to_all_and_then_different_ones(playing):
    swarm = playing(PHASES, seconds=1.6)
    assert set(swarm.roles().values()) == {"turn left"}
    swarm.run(1.0)
    assert (swarm.roles(), swarm.walking(), swarm.leaders()) == (LATE, [4], [1])


@pytest.mark.parametrize("loss", [0.0, 0.2])
def test_a_successor_carries_on_in_the_same_state_within_two_seconds(playing, loss):
    swarm = playing(PHASES, loss=loss, delay=0.05)
    swarm.kill(1)
    roles = []
    assert swarm.seconds_until(lambda: roles.append(swarm.roles()[4]) or swarm.leaders() == [2]) < 2
    swarm.seconds_until(lambda: roles.append(swarm.roles()[4]) or len(roles) > 150)
    assert set(roles) == {"walk forward"}


def test_a_stopped_robot_hands_the_controller_over_and_does_not_move(playing):
    swarm = playing(PHASES)
    swarm.everyone[1].supervisor.stop("test")
    assert swarm.seconds_until(lambda: swarm.leaders() == [2]) < 1
    assert not swarm.everyone[1].bridge.moving
    swarm.go()
    swarm.run(2)
    assert (swarm.leaders(), swarm.roles()) == ([2], LATE)


def test_a_penalised_robot_obeys_no_order_and_is_not_counted(playing):
    swarm = playing(PHASES)
    for player in (1, 4):
        swarm.everyone[player].world.game = Game(penalty="pushing")
    swarm.run(1.5)
    assert (swarm.leaders(), swarm.walking(), swarm.everyone[2].agent.team.tally.playing) == ([2], [], 2)


@pytest.mark.parametrize(("player", "role"), [(1, "sidestep left"), (3, UNTAUGHT)])
def test_a_robot_that_is_cut_off_plays_solo_and_returns_without_disturbing(playing, player, role):
    swarm = playing(PHASES)
    swarm.air.apart = {player}
    swarm.run(3)
    assert swarm.roles() == LATE | {player: role}
    assert swarm.serve(swarm.clients[player - 1].status)["team"]["solo"]
    leaders = set(swarm.leaders()) - {player}
    swarm.air.apart = ()
    swarm.run(1)
    assert (set(swarm.leaders()), swarm.roles()) == (leaders, LATE)


@pytest.mark.parametrize("seed", range(3))
def test_any_partitions_heal_to_one_leader_in_each_group(playing, seed):
    top = automaton("top", {"start": "play"}, orders={"play": {"all": "phases"}})
    swarm, random = playing(PHASES, top, formation=fours(2), seconds=0, loss=0.1, seed=seed), Random(seed)
    for _ in range(4):
        swarm.air.apart = set(random.sample(range(1, 17), random.randint(1, 8)))
        swarm.run(random.uniform(0.3, 3))
    swarm.air.apart, swarm.air.loss = (), 0
    swarm.run(4)
    assert len(swarm.leaders()) == 1
    assert [(player - 1) // 4 for player in swarm.leaders(1)] == [0, 1, 2, 3]
    assert swarm.walking() == [4, 8, 12, 16]


def test_losing_the_robot_that_runs_two_levels_interrupts_nobody(playing):
    top = automaton("top", {"start": "play"}, orders={"play": {"all": "phases"}})
    swarm = playing(PHASES, top, formation=fours(2), seconds=5)
    swarm.kill(1)
    for _ in range(8):
        swarm.run(0.25)
        assert swarm.walking() == [4, 8, 12, 16]
    assert (len(swarm.leaders()), swarm.leaders(1)) == (1, [2, 5, 9, 13])


def test_the_whole_team_stops_when_its_controller_is_done(playing):
    once = automaton(
        "once", {"start": "go", "go": when(True, "done", "go")}, [DONE], {"go": {"all": "stride"}}
    )
    swarm = playing(STRIDE, once, formation=fours(2), seconds=8, loss=0.2)
    for runtime in swarm.runtimes:
        assert runtime.supervisor.reason == "the behaviour is done"
        assert 14 <= sum(motion.forward > 0 for motion in runtime.bridge.motions) <= 17  # one stride


def test_the_nearest_gets_its_order_and_another_gets_it_when_that_one_is_gone(playing):
    chase = automaton("chase", {"start": "go"}, orders={"go": {"nearest": "walk forward", "a": "stand"}})
    swarm = playing(chase, seconds=0)
    for player, distance in {1: 0.2, 2: 2.0, 3: 1.0}.items():
        swarm.everyone[player].world._ball.place = lambda now, odometry, x=distance: Place(x, 0.0)
    swarm.run(2)
    assert swarm.walking() == [3]
    swarm.kill(3)
    swarm.run(2)
    assert swarm.walking() == [2]


def test_a_controller_reads_statistics_of_robots_two_levels_down(playing):
    careful = automaton(
        "careful",
        {"start": "go", "go": above(0.1, "wait", "go")},
        [("share fallen", "continuous")],
        {"go": {"all": "walk forward"}, "wait": {"all": "stand"}},
    )
    swarm = playing(careful, formation=fours(2), seconds=4)
    swarm.everyone[7].bridge.set(fallen=True)
    swarm.run(1)
    assert len(swarm.walking()) == 15
    swarm.everyone[16].bridge.set(fallen=True)
    swarm.run(1)
    assert swarm.walking() == []


def test_a_flat_team_needs_no_controller(playing):
    steps = {
        "start": when("b", "signal help", "stand"),
        "signal help": "stand",
        "stand": when(True, "walk forward", "stand", feature=1),
    }
    swarm = playing(
        automaton("flat", steps, [("my name", "category"), ("heard help", "category")]), seconds=0.5
    )
    assert (swarm.walking(), swarm.leaders()) == ([1, 3, 4], [])


def test_a_robot_with_another_bundle_takes_no_orders_and_is_seen_to_differ(playing):
    swarm = playing(PHASES)
    swarm.install(bundle(STRIDE, PHASES), players=[3])
    swarm.run(2)
    assert swarm.roles() == LATE | {3: UNTAUGHT}
    status = swarm.serve(swarm.clients[0].status)
    same = {
        mate["player"]: mate["bundle"] == status["bundle"]["checksum"]
        for mate in status["team"]["groups"][0]["heard"]
    }
    assert same == {2: True, 3: False, 4: True}


def test_a_new_bundle_ends_the_orders_of_the_old_one(playing):
    old = automaton("top", {"start": "go"}, orders={"go": {"all": "march"}})
    swarm = playing(automaton("march", {"start": "walk forward"}), old)
    swarm.install(bundle(automaton("top", {"start": "go"}, orders={"go": {"all": "turn left"}})))
    swarm.run(2)
    assert [runtime.supervisor.reason for runtime in swarm.runtimes] == [None] * 4
    assert set(swarm.roles().values()) == {"turn left"}


def test_a_leader_that_falls_carries_on_in_the_same_state(playing):
    swarm = playing(PHASES)
    for fallen in (True, False):
        swarm.everyone[1].bridge.set(fallen=fallen)
        swarm.run(0.5)
        assert swarm.roles() == LATE


def test_a_team_that_was_stopped_starts_afresh(playing):
    swarm = playing(PHASES)
    for runtime in swarm.runtimes:
        runtime.supervisor.stop("test")
    swarm.run(1)
    swarm.go()
    for _ in range(20):
        swarm.tick()
        assert swarm.walking() == []
    assert set(swarm.roles().values()) == {"turn left"}


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        (automaton("x", {"start": "s"}, orders={"s": {"keeper": "stand"}}), "unknown member in 's' of 'x'"),
        (automaton("x", {"start": "s"}, orders={"s": {"a": "dance"}}), "unknown behaviour"),
        (automaton("x", {"start": "s"}, orders={"s": {"a": "done"}}), "cannot order 'done'"),
        (automaton("x", {"start": "s"}, orders={"s": {"all": "phases"}}), "one robot and not a group"),
        (automaton("x", {"start": "s"}, orders={"s": {"all": "x"}}), "may not contain themselves"),
        (automaton("x", {"start": "stand"}, orders={}), "unknown behaviour"),
        (automaton("x", {"start": "phases"}), "is no controller"),
        (
            automaton("x", {"start": "phases"}, [("distance(ball)", "continuous")], {}),
            "differs from robot to",
        ),
    ],
)
def test_a_controller_that_cannot_work_is_refused(opened, tmp_path, root, cause):
    swarm = opened(Swarm(tmp_path, fours(1)))
    with pytest.raises(TouchlineError, match=cause):
        swarm.install(bundle(PHASES, root), players=[1])


@pytest.mark.parametrize("levels", [2, pytest.param(3, marks=pytest.mark.trials)])
def test_a_hierarchy_of_controllers_is_taught_and_then_runs(opened, tmp_path, levels):
    swarm = opened(Swarm(tmp_path, fours(levels)))
    swarm.install(teach_turns(swarm, opened(Library(tmp_path / "library")), levels))
    swarm.run(3)
    swarm.go()
    turns = []

    def ended():
        turns.extend(player for player in swarm.walking() if player not in turns)
        return all(runtime.supervisor.reason == "the behaviour is done" for runtime in swarm.runtimes)

    swarm.seconds_until(ended, limit=40)
    # At each level, the members a and b go before c and d.
    halves = [[(player - 1) // 4**level % 4 // 2 for level in reversed(range(levels))] for player in turns]
    assert (len(turns), halves) == (4**levels, sorted(halves))
