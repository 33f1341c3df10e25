"""A referee's calls tell a robot on a symmetric field where people have put it. From pixels."""

from math import dist, pi

import pytest

from tests.field.controller import INITIAL, PLAYER, PLAYING, READY, SET, THEM, US, control
from touchline.runtime.assembly import make_agent
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.runtime.skills.orienting import FindSide
from touchline.tools.simulator import SimulatedRobot

SPL = Field.named("spl")
SHOOT_OUT, PUSHING = 1, 2
TOUCHLINE, ATTACKING, RE_ENTRY = Pose(-2.0, 3.0, -pi / 2), Pose(2.2, 0.6, 0.1), Pose(-3.2, -3.5, pi / 2)


class Orienting(FindSide):
    def step(self, world, motion):
        super().step(world, motion)


class Match:
    """Poses are in the robot's own coordinates. It is also the robot's channel to the GameController."""

    def __init__(self, pose):
        clock = SteppedClock()
        self.robot = SimulatedRobot(clock, layout="open", field=SPL)
        self.robot.put(pose)
        settings = Settings(player=PLAYER, field=SPL, referee=RefereeSettings(US))
        self._packets = []
        agent = make_agent(settings, clock, lambda: self.robot, channel=self)
        agent.supervisor.behaviour = Orienting()
        agent.supervisor.go()
        self.runtime, self.world = Runtime(agent, Telemetry(agent)), agent.world

    def receive(self):
        return self._packets.pop() if self._packets else None

    def send(self, packet, address):
        pass

    def call(self, seconds, *arguments, until=lambda: False, **fields):
        self._packets.append((bytes(control(*arguments, **fields)), "127.0.0.1"))
        for tick in range(round(30 * seconds)):
            self.runtime.tick()
            self.runtime.wait()
            if tick and until():
                break

    def is_right_in(self, *arguments, **fields):
        self.call(30, *arguments, until=self.is_right, **fields)
        return self.is_right()

    def is_right(self):
        return self.world.side_known and dist(self.world.location.pose[:2], self.robot.pose[:2]) < 0.25

    def walk_to(self, pose):
        self.robot.put(pose)
        self.world.put(pose)


@pytest.fixture
def playing():
    match = Match(ATTACKING)
    match.call(0.1, PLAYING)
    match.walk_to(ATTACKING)
    match.call(1, PLAYING)
    return match


def test_it_starts_where_it_stands_when_initial_ends():
    match = Match(ATTACKING)
    match.call(3, INITIAL)
    match.robot.put(TOUCHLINE)
    assert match.is_right_in(READY)


def test_it_starts_afresh_in_the_second_half(playing):
    playing.call(1, INITIAL, first_half=0)
    playing.robot.put(ATTACKING.mirrored())
    assert playing.is_right_in(READY, first_half=0)


@pytest.mark.parametrize("left_from", [ATTACKING, RE_ENTRY.mirrored()])
def test_it_re_enters_in_its_own_half(playing, left_from):
    playing.walk_to(left_from)
    playing.call(1, PLAYING, PUSHING)
    playing.robot.put(RE_ENTRY)
    assert playing.is_right_in(PLAYING)


def test_a_penalty_that_is_taken_back_leaves_it_where_it_is(playing):
    playing.call(1, PLAYING, PUSHING)
    assert playing.is_right_in(PLAYING)


@pytest.mark.parametrize(("kicking", "pose"), [(US, Pose(2.85, 0.0, 0.0)), (THEM, Pose(-4.5, 0.0, 0.0))])
def test_it_knows_its_place_in_a_shoot_out(playing, kicking, pose):
    playing.walk_to(pose.mirrored())
    playing.robot.put(pose)
    shot = {"phase": SHOOT_OUT, "kicking": kicking}
    assert playing.is_right_in(SET, **shot)
    playing.call(0.1, PLAYING, **shot)
    assert playing.is_right()


def test_a_program_that_starts_during_play_trusts_only_a_touchline():
    assert Match(TOUCHLINE).is_right_in(PLAYING)
    match = Match(Pose(-2.5, 0.5, 3.0))
    match.call(40, PLAYING, until=lambda: match.world.side == "unsure")
    match.call(3, PLAYING)
    assert match.world.side == "unsure"
    assert match.is_right_in(SET)  # it has not been penalised for standing in the wrong half
