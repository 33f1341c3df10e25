"""Who drives: safety outranks the referee, then come the coach and the behaviour."""

import logging
from collections.abc import Callable
from typing import Annotated

from touchline.runtime.bridge import Driver, Motion, Posture
from touchline.runtime.clock import Clock
from touchline.runtime.control.safety import Hazard, Response, limit_motion
from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError, describe, locate
from touchline.runtime.rules import Conduct
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.positioning import AwaitKick
from touchline.runtime.world import Placement, World

log = logging.getLogger(__name__)

ORDER_LIFETIME = 0.25  # s; with the tick that notices, a coached robot stops within 300 ms
GET_UP_DELAY = 2.0  # s that a fallen robot's skill has to ask to get up, before safety does
# Each tick needs these, and an enum's member takes as long to look up as a function to call.
_BEHAVIOUR, _COACH, _GET_UP, _ENDS = (
    Driver.BEHAVIOUR,
    Driver.COACH,
    Response.GET_UP,
    (Status.DONE, Status.FAILED),
)


class Supervisor(Stateful):
    """Chooses the skill that runs in each tick. It starts stopped, until somebody says go or takes over."""

    hazard: Annotated[Hazard | None, "hazard"] = None
    coach: Annotated[str | None, "coach"] = None
    restraint: Annotated[str | None, "restraint"]
    _stop_reason: Annotated[str | None, "stop reason"] = "waiting for go"
    _coach_heard: Annotated[float, "coach heard"] = 0.0
    _fallen_at: Annotated[float | None, "fallen at"] = None
    _asked_to_get_up: Annotated[bool, "asked to get up"] = False

    def __init__(
        self,
        behaviour: Skill,
        clock: Clock,
        on_interrupt: Callable[[], None],
        on_button: Callable[[World], None] | None = None,
        restraint: str | None = None,
        conduct: Conduct | None = None,
    ) -> None:
        """With `on_button`, the button calls that in place of stopping the robot.

        `conduct` keeps the behaviour within the rules of a match. It does not bind a coach.
        """
        self.behaviour = behaviour
        self.running: Skill | None = None
        self.restraint = restraint  # why the referee forbids walking
        self._look_around = AwaitKick()
        self._clock, self._on_interrupt, self._on_button = clock, on_interrupt, on_button
        self._order: Skill | None = None
        self._conduct = conduct

    @property
    def reason(self) -> str | None:
        """Why safety or the referee drives, if one does."""
        return self.hazard.reason if self.hazard else self._stop_reason or self.restraint

    @property
    def driver(self) -> Driver:
        if self.hazard or self._stop_reason:
            return Driver.SAFETY
        if self.restraint:
            return Driver.REFEREE
        return _BEHAVIOUR if self.coach is None else _COACH

    @property
    def rule(self) -> str | None:
        """The rule of the game that changed what the behaviour asked for in this tick."""
        applies = self.running is self.behaviour and not self.hazard
        return self._conduct.rule if self._conduct and applies else None

    @property
    def idle(self) -> bool:
        """No skill runs, and no coach's order waits for its turn."""
        return self.running is None and (self.coach is None or self._wanted() is None)

    def stop(self, reason: str) -> None:
        self._stop_reason, self.coach, self._order = reason, None, None

    def go(self, client: str | None = None) -> None:
        """Let the behaviour drive."""
        self._claim(client)
        self.coach = None

    def take_over(self, client: str) -> None:
        self._claim(client)
        self.coach, self._coach_heard = client, self._clock.now()

    def _claim(self, client: str | None) -> None:
        if self.coach not in (None, client):  # however long it is silent: it may be holding the robot
            raise TouchlineError("another coach is driving; stop the robot first")
        if self.hazard and self.hazard.response is Response.REST:
            raise TouchlineError(f"the robot must rest: {self.hazard.reason}")
        self._stop_reason = self._order = None

    def order(self, client: str, skill: Skill) -> None:
        """Run a skill for the driving coach, until ORDER_LIFETIME has passed without another order."""
        if self.coach != client:
            raise TouchlineError(f"take over first ({self.reason or f'the {self.driver} drives'})")
        self._order, self._coach_heard = skill, self._clock.now()

    def withdraw(self, skill: Skill) -> None:
        if self._order is skill:
            self._order = None

    def would_step(self, skill: Skill) -> bool:
        """Whether the next tick would run this skill, if only to let it ask to get up."""
        able = self.hazard is None or self.hazard.response is Response.GET_UP
        return able and self.restraint is None and self._wanted() is skill

    def obeys(self, skill: Skill) -> bool:
        """Whether the next tick would move as this skill says."""
        return self.hazard is None and self.would_step(skill)

    def step(self, world: World, hazard: Hazard | None) -> Motion:
        if hazard != self.hazard and hazard is not None:
            log.warning("safety drives: %s", hazard.reason)
        self.hazard = hazard
        if world.senses.button:
            self._press_button(world)
        self.restraint = world.game.restraint
        try:
            motion = self._choose_motion(world)
        except (Exception, SystemExit) as error:
            log.error("the behaviour failed: %s", locate(error))
            self.stop(f"the behaviour failed: {describe(error)}")
            motion = Motion(posture=Posture.HOLD)
        motion.driver = self.driver
        if self._on_button is not None:
            motion.call = "penalised" if world.game.penalty else world.game.state
        return motion

    def shut_down(self, world: World) -> None:
        """Stop, and let the running skill exit without waiting for a tick."""
        self.stop("shutting down")
        try:
            self._switch(None, world)
        except (Exception, SystemExit) as error:
            log.error("the behaviour failed: %s", locate(error))

    def _press_button(self, world: World) -> None:
        if self._stop_reason is not None:
            self._stop_reason = None
            if self._on_button is None:
                world.placed(Placement.RESUMED)
        elif self._on_button is not None:
            self._on_button(world)
        else:
            self.stop("stopped by the button")

    def _choose_motion(self, world: World) -> Motion:
        response = self.hazard and self.hazard.response
        if self.hazard and response is Response.REST:
            self.stop(f"stopped because {self.hazard.reason}")
            self._switch(None, world)
            return Motion(posture=Posture.HOLD if world.senses.fallen else Posture.SIT)
        if response is _GET_UP:
            return self._lie(world)
        if self._fallen_at is not None:
            self._fallen_at = None
            world.forget()
            if self._conduct:
                self._conduct.fell(world)
            if not self._asked_to_get_up:
                self._switch(None, world)  # it never noticed the fall, so it starts afresh
        return self._run(None if response else self._allowed(world), world)

    def _lie(self, world: World) -> Motion:
        if self._fallen_at is None:
            self._fallen_at, self._asked_to_get_up = world.now, False
        if not world.body.gets_up:  # it must not walk off in the hands of whoever lifts it
            self.stop("stopped because it fell, and cannot get up")
        posture = self._run(self._allowed(world), world).posture
        asked = posture is Posture.GET_UP
        self._asked_to_get_up |= asked
        overdue = posture is not Posture.HOLD and world.now - self._fallen_at >= GET_UP_DELAY
        return Motion(posture=Posture.GET_UP if asked or overdue else Posture.HOLD)

    def _allowed(self, world: World) -> Skill | None:
        if self.restraint is None:
            return self._wanted()
        return self._look_around if self._stop_reason is None and world.game.may_look else None

    def _wanted(self) -> Skill | None:
        if self._stop_reason is not None:
            return None
        if self.coach is None:
            return self.behaviour
        return self._order if self._clock.now() - self._coach_heard <= ORDER_LIFETIME else None

    def _run(self, skill: Skill | None, world: World) -> Motion:
        self._switch(skill, world)
        if skill is None:
            return Motion(posture=Posture.HOLD)
        motion = Motion()
        status = skill.step(world, motion)
        limit_motion(motion, world.body)
        if self._conduct and skill is self.behaviour and not self.hazard:
            self._conduct.amend(world, motion)
            if self._conduct.rule:
                limit_motion(motion, world.body)
        if motion.kick is not None and not (world.game.may_kick and (world.side_known or self.coach)):
            motion.kick = None
        if skill is self.behaviour and status in _ENDS:
            self.stop("the behaviour is done" if status is Status.DONE else "the behaviour gave up")
        return motion

    def _switch(self, skill: Skill | None, world: World) -> None:
        if skill is self.running:
            return
        previous, self.running = self.running, None
        if previous is not None:
            self._on_interrupt()
            previous.exit()
        if skill is not None:
            self.running = skill
            if self._conduct and skill is self.behaviour:
                self._conduct.enter(world)
            skill.enter(world)
