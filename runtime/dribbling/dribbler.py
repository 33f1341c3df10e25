"""The paper's state machine (its figure 3), written as the sequence that it runs through."""

from collections.abc import Generator
from math import cos, sin
from typing import ClassVar

from touchline.runtime import skills
from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import SLOT_CHOICES, Choice, Corrections, Decision
from touchline.runtime.dribbling.action_selection import ACTIONS, SHOOT, select_action
from touchline.runtime.dribbling.direction_selection import select_direction
from touchline.runtime.fan import MAX_DISTANCE, slot_bearing
from touchline.runtime.skills import Approach, KickBall, LineUp, Scan, Search, Skill, Status, Target
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.kicking import between_the_posts
from touchline.runtime.world import World

DRIBBLE_LENGTH = 1.0  # m
AIM_DISTANCE = 1.5  # m along a slot's middle: the ball, which lies ahead of the fan's origin, meets it there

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
        "search": ["approach"],
        "approach": ["scan", "search"],
        "scan": ["select action", "find the goal"],
        "find the goal": ["search"],
        "select action": ["select direction", "line up", "search"],
        "select direction": ["line up", "search"],
        "line up": ["kick", "search"],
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
            yield "search", Search(skills.ball)
            if (yield "approach", Approach(skills.ball)):
                yield from self._play_ball(world)

    def _play_ball(self, world: World) -> Plan:
        yield "scan", Scan()
        fan, goal = world.fan, world.goal
        if fan is None or goal is None:
            yield "find the goal", LineUp(skills.spot(world, (-AIM_DISTANCE, AIM_DISTANCE)))
            return
        action = self._action.decide(fan, select_action(fan, goal.distance))
        if not (yield "select action", AwaitDecision(action)):
            return
        if action.choice == SHOOT:
            target: Target = between_the_posts
            length = MAX_DISTANCE  # a shot should roll on, however near the goal is
        else:
            direction = self._direction.decide(fan, select_direction(fan))
            if not (yield "select direction", AwaitDecision(direction)):
                return
            target, length = _along(world, direction.choice), DRIBBLE_LENGTH
        if (yield "line up", LineUp(target)):
            yield "kick", KickBall(skills.choose_kick(world.body, length))


def _along(world: World, slot: Choice) -> Target:
    bearing = slot_bearing(int(slot))
    return skills.spot(world, (AIM_DISTANCE * cos(bearing), AIM_DISTANCE * sin(bearing)))
