"""The paper's state machine (its figure 3), written as the sequence that it runs through."""

from collections.abc import Generator
from math import pi
from typing import ClassVar

from touchline.runtime import skills
from touchline.runtime.bridge import Kick, Motion
from touchline.runtime.corrections import SLOT_CHOICES, Corrections, Decision
from touchline.runtime.corrections.way import way_to_goal
from touchline.runtime.dribbling.action_selection import ACTIONS, SHOOT, select_action
from touchline.runtime.dribbling.in_play import (
    AIM_DISTANCE,
    aim_point,
    better_angle,
    direction_in_play,
    may_go_out,
)
from touchline.runtime.fan import MAX_DISTANCE
from touchline.runtime.skills import Approach, KickBall, LineUp, Scan, Search, Skill, Status, Target
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.kicking import between_the_posts
from touchline.runtime.skills.orienting import FindSide
from touchline.runtime.skills.walking import GiveWay
from touchline.runtime.world import World

DRIBBLE_LENGTH = 1.0  # m
SWERVE = 0.6  # m to the side, at AIM_DISTANCE: room to step up to the ball beside another robot
FORWARDS = 1.7  # rad from the goal's bearing, within which any kick is better than none

# Yields each state's name and skill, and is sent whether that skill succeeded.
Plan = Generator[tuple[str, Skill], bool, None]


class AwaitDecision(Skill):
    """Stand and watch the ball while a coach may still overrule."""

    def __init__(self, decision: Decision) -> None:
        self._decision = decision

    def step(self, world: World, motion: Motion) -> Status:
        if world.ball is None:
            return Status.FAILED
        motion.look = look_at(world.senses.camera, world.ball.point)
        return Status.DONE if self._decision.settled else Status.RUNNING

    def exit(self) -> None:
        self._decision.settle()


class Dribbler(Skill):
    """Plays for ever. Whatever fails, such as losing the ball, leads back to the search."""

    # The console draws this: each state, and those that can follow it.
    outline: ClassVar = {
        "search": ["approach", "find the side"],
        "find the side": ["search"],
        "approach": ["scan", "search"],
        "scan": ["select action", "find the goal"],
        "find the goal": ["search", "find the goal", "free the ball", "give way"],
        "select action": ["select direction", "line up", "search"],
        "select direction": ["line up", "find the goal", "search"],
        "line up": ["kick", "search", "line up", "free the ball", "give way"],
        "free the ball": ["kick", "search"],
        "give way": ["search"],
        "kick": ["search"],
    }

    def __init__(self, corrections: Corrections) -> None:
        self._action = corrections.point("action", ACTIONS)
        self._direction = corrections.point("direction", SLOT_CHOICES)
        self.state = "search"

    def enter(self, world: World) -> None:
        self._plan = self._play(world)
        self._begin(next(self._plan), world)

    def step(self, world: World, motion: Motion) -> Status:
        if not world.side_known and self.state != "find the side":
            self.exit()
            self.enter(world)
        status = self._skill.step(world, motion)
        if status is not Status.RUNNING:
            self._skill.exit()
            self._begin(self._plan.send(status is Status.DONE), world)
        return Status.RUNNING

    def exit(self) -> None:
        self._skill.exit()

    def _begin(self, next_state: tuple[str, Skill], world: World) -> None:
        self.state, self._skill = next_state
        self._skill.enter(world)

    def _play(self, world: World) -> Plan:
        while True:
            if not world.side_known:
                yield "find the side", FindSide()
            yield "search", Search(skills.ball)
            if (yield "approach", Approach(skills.ball)):
                yield from self._play_ball(world)

    def _play_ball(self, world: World) -> Plan:
        scan = Scan()
        yield "scan", scan
        fan, goal = world.fan, world.goal
        if fan is None or goal is None:
            yield from self._line_up(
                world, "find the goal", skills.spot(world, (-AIM_DISTANCE, AIM_DISTANCE))
            )
            return
        way = world.ball and way_to_goal(scan.ranges(), world.ball.point, goal.point)
        action = self._action.decide(fan, select_action(fan, goal.distance), way)
        if not (yield "select action", AwaitDecision(action)):
            return
        if action.choice != SHOOT:
            direction = self._direction.decide(fan, direction_in_play(world, fan), way)
            waited = not direction.settled
            known = waited and self._action.match_in(action)
            if not (yield "select direction", AwaitDecision(direction)):
                return
            # A coach may have thought better of the action meanwhile.
            if waited and (latest := self._action.match_in(action)) and latest != known:
                action.overrule(latest[2])
        # What a coach has chosen is played as it is, even if the ball may go out.
        if action.choice == SHOOT:
            target: Target = between_the_posts
            kick = skills.choose_kick(world.body, MAX_DISTANCE)  # it should roll on, however near the goal is
            if action.source == "controller" and (better := better_angle(world)):
                target, kick = skills.spot(world, better[0]), better[1]
        else:
            aim = aim_point(int(direction.choice))
            if direction.source == "controller" and abs(goal.bearing) > pi / 2 and may_go_out(world, aim):
                yield from self._line_up(world, "find the goal", skills.goal)
                return
            target, kick = skills.spot(world, aim), skills.choose_kick(world.body, DRIBBLE_LENGTH)
        yield from self._line_up(world, "line up", target, kick)

    def _line_up(self, world: World, state: str, target: Target, kick: Kick | None = None) -> Plan:
        """Line up, and kick if asked to.

        Of two robots that block each other at the ball, one has the other on its right. That one tries again,
        and the other makes room. So they need no radio, and need not be on one team.
        """
        line_up = LineUp(target)
        is_there = yield state, line_up
        if line_up.blocked < 0:
            is_there = yield state, line_up
        if is_there and kick is not None:
            yield "kick", KickBall(kick)
        elif line_up.blocked and (ball := world.ball):
            away = ball.x + AIM_DISTANCE, ball.y + line_up.blocked * SWERVE
            if world.goal is None or abs(world.goal.bearing) > FORWARDS or may_go_out(world, away):
                yield "give way", GiveWay()
            elif (yield "free the ball", LineUp(skills.spot(world, away))):
                yield "kick", KickBall(Kick.DRIBBLE)
