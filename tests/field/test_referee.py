import os
import time
from math import dist
from random import Random

import pytest

from tests.field.controller import (
    FINISHED,
    INITIAL,
    PLAYER,
    PLAYING,
    READY,
    SET,
    STANDBY,
    THEM,
    US,
    Controller,
    address_of,
    control,
)
from tests.support.doubles import BenchRobot
from tests.support.rigs import Rig, touchline
from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.bridge import Driver, Kick, Posture
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.settings import BRIDGES

SILENCE = 95  # ticks
SHOOT_OUT, EXTRA_TIME, TIMEOUT = 1, 2, 3
LEFT, RIGHT = (US, THEM), (THEM, US)  # the side that we defend
RESTRAINTS = {
    "penalised (pushing)": control(penalty=2),
    "penalised (sent off)": control(READY, 10, 19),
    "play is stopped": control(version=19, stopped=1),
    "the game's state is set": control(SET),
    "the game's state is initial": control(INITIAL, version=19),
    "the game's state is standby": control(STANDBY),
    "the game's state is finished": control(FINISHED),
}


class Match(Rig):
    """A robot that has been told to go, and a GameController that has not spoken yet."""

    def __init__(self, folder, listen="127.0.0.1", port=0, obeyed=None, side=None, **settings):
        self.controller = Controller()
        # Its bridge shows no field, and a robot that keeps the rules would only look for one.
        referee = RefereeSettings(US, listen, obeyed, port, self.controller.port, side, keep_rules=False)
        super().__init__(folder, player=PLAYER, referee=referee, **settings)
        self.enter_context(self.controller)
        self.client.go()

    def call(self, packet, controller=None):
        (controller or self.controller).send(self.runtime.agent.referee, packet)
        self.tick()

    def press(self):
        self.bridge.set(button=True)
        self.tick()

    @property
    def walking(self):
        motion = self.bridge.motions[-1]
        return bool(motion.forward or motion.sideways or motion.turn)


@pytest.fixture
def match(opened, tmp_path):
    return opened(Match(tmp_path))


@pytest.mark.parametrize("reason", RESTRAINTS)
def test_the_referee_outranks_the_behaviour_and_the_coach(match, reason):
    match.call(control())
    assert match.walking
    match.call(RESTRAINTS[reason])
    status = match.client.status()
    assert (status["driver"], status["reason"], match.walking) == ("referee", reason, False)
    assert match.bridge.motions[-1].driver is Driver.REFEREE
    assert bool(match.bridge.motions[-1].look) == reason.endswith("is set")

    match.client.take_over()
    match.client.drive(forward=0.1, turn=0.2)
    with pytest.raises(TouchlineError, match="cannot kick now"):
        match.client.kick("shot")
    match.tick()
    assert not match.walking

    match.client.go()
    match.call(control())
    assert match.walking
    assert match.behaviour.events == ["enter", "exit", "enter"]
    assert not match.bridge.kicks


def test_safety_outranks_the_referee(match):
    match.client.stop()
    for state in (PLAYING, SET):
        match.call(control(state))
        assert not match.bridge.moving
        assert match.client.status()["driver"] == "safety"


def test_in_ready_it_walks_but_does_not_kick(match):
    match.behaviour.script = lambda motion: setattr(motion, "kick", Kick.SHOT)
    match.call(control(READY))
    assert match.walking
    assert not match.bridge.kicks
    match.call(control())
    assert match.bridge.kicks


@pytest.mark.parametrize(("penalty", "posture"), [(0, Posture.GET_UP), (4, Posture.HOLD)])
def test_it_gets_up_in_set_but_not_in_a_referees_hands(match, penalty, posture):
    match.bridge.set(fallen=True)
    match.call(control(SET, penalty))
    match.tick(70)
    assert match.bridge.motions[-1].posture is posture


def test_a_penalty_outlasts_the_network_until_the_button_lifts_it(match):
    match.call(control(penalty=2))
    for _ in range(2):
        match.press()
        assert not match.walking
    match.tick(SILENCE)
    assert not match.walking
    assert match.client.status()["referee"]["controller"] is None
    match.press()
    assert match.walking


def test_with_no_controller_the_button_penalises_and_then_starts_play(match):
    match.tick()
    reasons = [match.client.status()["reason"]]
    for _ in range(3):
        match.press()
        reasons.append(match.client.status()["reason"])
        assert match.walking == (reasons[-1] is None)
    penalised = "penalised (by the button)"
    assert reasons == ["the game's state is initial", penalised, None, penalised]


def test_the_button_holds_a_robot_that_the_controller_lets_play(match):
    match.call(control())
    match.press()
    match.call(control())
    assert not match.walking
    match.call(control(penalty=7))
    match.call(control())
    assert match.walking


@pytest.mark.parametrize(
    ("packet", "problem"),
    [
        (b"RGme\x15" + bytes(control())[5:], "speaks GameController version 21"),
        (bytes(control())[:-1], "not 118 bytes long"),
        (bytes(control()) + bytes(2000), "not 118 bytes long"),
        (control(teams=(1, 2)), "referees teams 1 and 2, not team 12"),
        (b"", "other than GameController packets"),
    ],
    ids=range(5),
)
def test_an_unusable_packet_is_reported_and_changes_nothing(match, caplog, packet, problem):
    match.call(packet)
    match.call(packet)
    assert problem in match.client.status()["referee"]["problem"]
    assert caplog.text.count(problem) == 1
    assert not match.walking
    assert not match.controller.has_answer
    match.tick(SILENCE)
    assert match.client.status()["referee"]["problem"] is None


def test_a_second_controller_is_ignored_while_the_first_speaks(match, opened):
    match.call(control())
    match.call(control(penalty=2), opened(Controller("127.0.0.2")))
    assert match.walking
    assert "ignoring the GameController at 127.0.0.2" in match.client.status()["referee"]["problem"]


@pytest.mark.parametrize("reason", RESTRAINTS)
def test_a_newcomer_may_hold_but_never_release_and_the_first_is_obeyed_again(match, opened, reason):
    second = opened(Controller("127.0.0.2"))
    for holder in (match.controller, second):
        match.call(RESTRAINTS[reason] if holder is match.controller else control())
        match.tick(SILENCE)
        match.call(RESTRAINTS[reason], second)
        match.call(control(), second)
        assert (match.client.status()["reason"], match.walking) == (reason, False)
        match.call(control())
        assert match.walking
    assert not second.has_answer


def test_no_field_of_a_newcomers_packet_allows_anything(match, opened):
    second, world, random = opened(Controller("127.0.0.2")), match.runtime.world, Random(1)

    def any_call():
        fields = {
            name: random.randrange(end) for name, end in (("phase", 5), ("set_play", 8), ("first_half", 2))
        }
        state, penalty = random.choice([*range(7), PLAYING]), random.choice([0, 0, 0, 2, 10])
        teams = random.choice([LEFT, RIGHT])
        return control(state, penalty, 19, teams, stopped=random.random() < 0.2, kicking=US, **fields)

    def allowed():
        game = world.game
        return game.restraint is None, game.may_kick, game.may_look or game.restraint is None

    for _ in range(20):
        match.call(any_call())
        match.tick(SILENCE)
        called = world.attacked, world.game.phase, world.game.set_play
        for _ in range(6):
            before = allowed()
            match.call(any_call(), second)
            assert all(was or not now for was, now in zip(before, allowed(), strict=True))
            assert (world.attacked, world.game.phase, world.game.set_play) == called


def test_a_newcomers_penalty_does_not_lift_the_buttons(match, opened):
    second = opened(Controller("127.0.0.2"))
    match.call(control())
    match.press()
    match.tick(SILENCE)
    for penalty, controller in ((2, second), (0, second), (0, None)):
        match.call(control(penalty=penalty), controller)
        assert not match.walking


def test_the_button_accepts_a_controller_that_has_moved_until_the_first_returns(match, opened):
    second = opened(Controller("127.0.0.2"))
    match.call(control(SET))
    match.tick(SILENCE)
    match.call(control(SET), second)
    assert "chest button" in match.client.status()["referee"]["problem"]
    match.press()
    match.press()
    status = match.client.status()
    assert (status["referee"]["controller"], status["reason"]) == ("127.0.0.2", "the game's state is set")
    match.call(control(), second)
    assert match.walking
    match.call(control(penalty=2))
    match.tick(SILENCE)
    match.call(control(), second)
    assert not match.walking


@pytest.mark.parametrize(
    ("version", "penalties", "kept"),
    [
        (18, [3], True),
        (18, [11], True),
        (19, [2], True),
        (20, [2], True),
        (18, [9], False),
        (20, [3], False),
        (20, [2, 6], False),
        (20, [6, 2], False),
    ],
)
def test_only_a_penalty_that_is_served_in_place_keeps_the_pose(opened, tmp_path, version, penalties, kept):
    match = opened(Match(tmp_path, robot="sim", robot_options={"layout": "open"}))
    match.call(control(SET, version=version))
    for _ in range(15):
        if match.runtime.world.location is None:
            match.tick(10)
    for penalty in penalties:
        match.call(control(SET, penalty, version))
        assert match.runtime.world.location
    match.call(control(SET, version=version))
    assert bool(match.runtime.world.location) == kept


def shoot_out(teams, phase=SHOOT_OUT):
    return control(version=20, teams=teams, phase=phase, first_half=0)


@pytest.mark.parametrize(
    "heard",
    [
        control(teams=LEFT),
        control(teams=RIGHT, first_half=0),
        control(teams=RIGHT, first_half=0, phase=EXTRA_TIME),
    ],
    ids=["first half", "second half", "extra time"],
)
def test_a_robot_that_restarts_in_a_shoot_out_knows_its_goal(tmp_path, heard):
    with Match(tmp_path) as match:
        match.call(heard)
    with Match(tmp_path, side="right") as match:  # what it heard outranks a setting from another match
        for teams, attacked in ((LEFT, "yellow"), (RIGHT, "blue")):
            match.call(shoot_out(LEFT, TIMEOUT))
            match.call(shoot_out(teams))
            assert (match.runtime.world.attacked, match.walking) == (attacked, True)


@pytest.mark.parametrize("saved", ["nothing", "another opponent", "long ago", "damaged"])
def test_a_robot_that_missed_the_halves_is_held_until_it_is_told_the_side(tmp_path, saved):
    with Match(tmp_path) as match:
        if saved != "nothing":
            match.call(control(teams=(US, 7) if saved == "another opponent" else LEFT))
    if saved == "long ago":
        os.utime(tmp_path / "ends.json", (0, time.time() - 3 * 3600))
    if saved == "damaged":
        (tmp_path / "ends.json").write_text("[")
    with Match(tmp_path) as match:
        match.call(shoot_out(LEFT, TIMEOUT))
        match.call(shoot_out(LEFT))
        status = match.client.status()
        assert (status["reason"], match.walking) == ("the goal to attack is unknown", False)
        assert "first_half_side" in status["referee"]["problem"]
        match.tick(SILENCE)
        with Controller("127.0.0.2") as newcomer:
            match.call(control(SET), newcomer)
        assert not match.bridge.motions[-1].look
    with Match(tmp_path, side="right") as match:
        match.call(shoot_out(LEFT))
        assert (match.runtime.world.attacked, match.walking) == ("blue", True)


def test_attacked_is_the_first_halfs_goal_even_if_the_operator_swaps_the_sides(match):
    for packet in (control(teams=LEFT), control(teams=RIGHT), shoot_out(RIGHT)):
        match.call(packet)
        assert match.runtime.world.attacked == "yellow"


@pytest.mark.parametrize("robot", ["sim", "darwin-emulator", f"{__name__}:simulated_bench"])
def test_every_simulated_robot_listens_on_loopback_only(opened, tmp_path, monkeypatch, robot):
    monkeypatch.setitem(BRIDGES, "sim" if ":" in robot else robot, f"{__name__}:simulated_bench")
    match = opened(Match(tmp_path, listen=None, robot=robot))
    assert address_of(match.runtime.agent.referee)[0] == "127.0.0.1"


def test_a_named_controller_is_the_only_one(opened, tmp_path):
    match = opened(Match(tmp_path, obeyed="127.0.0.2"))
    match.call(control())
    assert not match.walking
    match.call(control(), opened(Controller("127.0.0.2")))
    assert match.walking


def test_robots_on_one_machine_share_a_broadcast(opened, tmp_path):
    first = opened(Match(tmp_path / "1", "127.255.255.255"))
    second = opened(Match(tmp_path / "2", *address_of(first.runtime.agent.referee)))
    first.call(control())
    second.tick()
    assert first.walking
    assert second.walking
    assert first.controller.answer().team == US


def test_it_answers_once_a_second(match):
    match.bridge.set(fallen=True)
    for _ in range(9):
        match.call(control())
        match.tick(14)
    for _ in range(5):
        answer = match.controller.answer()
        assert (answer.magic, answer.version, answer.player, answer.team) == (b"RGrt", 4, PLAYER, US)
        assert (answer.fallen, answer.ball_age) == (1, -1)
    assert not match.controller.has_answer


def test_a_simulated_robot_finds_itself_in_set_and_again_after_a_penalty_and_half_time(opened, tmp_path):
    match = opened(Match(tmp_path, listen=None, robot="sim", robot_options={"layout": "open"}))
    assert address_of(match.runtime.agent.referee)[0] == "127.0.0.1"
    start = match.bridge.truth.robot

    def wait_in_set(**fields):
        for _ in range(5):
            match.call(control(SET, **fields))
            match.tick(30)
        return [match.controller.answer() for _ in range(5)][-1]

    answer = wait_in_set()
    assert match.bridge.truth.robot == start
    assert dist(answer.pose[:2], (-2400, 0)) < 100
    assert dist(answer.ball, (900, 0)) < 100
    assert 0 <= answer.ball_age < 3

    match.call(control(SET, penalty=7))
    match.between_ticks(lambda: match.bridge.put(Pose(-1.2, 2.2, -1.57)))
    match.call(control(SET))
    assert match.client.status()["location"] is None
    assert dist(wait_in_set().pose[:2], (-1200, 2200)) < 100

    assert dist(wait_in_set(first_half=0).pose[:2], (1200, -2200)) < 100
    assert match.runtime.world.attacked == "blue"


def test_automata_and_the_command_line_see_the_match(match):
    packet = control(set_play=1, kicking=US, seconds=321, teams=(US, THEM))
    packet.teams[1].score = 2
    match.call(packet)
    features = make_repertoire(match.runtime.corrections).features
    expected = {
        "game state": "playing",
        "set play": "goal kick",
        "kicking team": "us",
        "penalised": False,
        "goals ahead": -2,
        "time left": 321,
        "field x": None,
        "location confidence": 0,
    }
    assert {name: features[name].function(match.runtime.world) for name in expected} == expected
    match.call(control(SET))
    shown = touchline("status", "--connect", match.endpoint).stdout
    assert "HELD BY THE REFEREE: the game's state is set" in shown
    assert "team 12 player 3   set   0:0   GameController at 127.0.0.1" in shown


def test_without_its_table_there_is_no_referee(opened, tmp_path):
    rig = opened(Rig(tmp_path))
    assert rig.runtime.agent.referee is None
    assert rig.client.status()["game"] is None


def test_a_port_in_use_is_named(opened, tmp_path):
    taken = RefereeSettings(US, "127.0.0.1", port=opened(Controller()).port)
    with pytest.raises(TouchlineError, match=f"cannot listen for the referee on 127.0.0.1:{taken.port}"):
        Rig(tmp_path, referee=taken)


def test_a_player_that_no_packet_has_room_for_is_refused(tmp_path):
    with pytest.raises(TouchlineError, match="players 1 to 20, not 21"):
        Rig(tmp_path, player=21, referee=RefereeSettings(US, "127.0.0.1", port=0))


def simulated_bench(clock, field):
    """Stands in for a simulated bridge, which is given the field."""
    return BenchRobot(clock)
