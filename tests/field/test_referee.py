from math import dist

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
    control,
)
from tests.support.rigs import Rig, touchline
from touchline.runtime.assembly import make_repertoire
from touchline.runtime.bridge import Driver, Kick, Posture
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import RefereeSettings

SILENCE = 95  # ticks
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

    def __init__(self, folder, listen="127.0.0.1", port=0, obeyed=None, **settings):
        self.controller = Controller()
        referee = RefereeSettings(US, listen, obeyed, port, self.controller.port)
        super().__init__(folder, player=PLAYER, referee=referee, **settings)
        self.enter_context(self.controller)
        self.client.go()

    def call(self, packet, controller=None):
        (controller or self.controller).send(self.runtime.referee, packet)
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
        (b"RGme\x14" + bytes(control())[5:], "speaks GameController version 20"),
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


def test_a_second_controller_is_obeyed_only_once_the_first_is_silent(match, opened):
    second = opened(Controller("127.0.0.2"))
    match.call(control(SET))
    match.call(control(), second)
    assert not match.walking
    assert "ignoring the GameController at 127.0.0.2" in match.client.status()["referee"]["problem"]
    match.tick(SILENCE)
    match.call(control(), second)
    assert match.walking


def test_a_named_controller_is_the_only_one(opened, tmp_path):
    match = opened(Match(tmp_path, obeyed="127.0.0.2"))
    match.call(control())
    assert not match.walking
    match.call(control(), opened(Controller("127.0.0.2")))
    assert match.walking


def test_robots_on_one_machine_share_a_broadcast(opened, tmp_path):
    first = opened(Match(tmp_path / "1", "127.255.255.255"))
    second = opened(Match(tmp_path / "2", *first.runtime.referee.address))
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
    assert match.runtime.referee.address[0] == "127.0.0.1"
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

    match.call(control(SET, penalty=3))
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
    assert rig.runtime.referee is None
    assert rig.client.status()["game"] is None


def test_a_port_in_use_is_named(opened, tmp_path):
    taken = RefereeSettings(US, "127.0.0.1", port=opened(Controller()).port)
    with pytest.raises(TouchlineError, match=f"cannot listen for the referee on 127.0.0.1:{taken.port}"):
        Rig(tmp_path, referee=taken)


def test_a_player_that_no_packet_has_room_for_is_refused(tmp_path):
    with pytest.raises(TouchlineError, match="players 1 to 20, not 21"):
        Rig(tmp_path, player=21, referee=RefereeSettings(US, "127.0.0.1", port=0))
