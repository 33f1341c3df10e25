"""One trial under way, to play tick by tick, decision by decision, or to its end."""

import operator
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from touchline.runtime.clock import Clock
from touchline.runtime.corrections import Choice, Decision
from touchline.runtime.corrections.correction import correction_from, situation_of
from touchline.runtime.data import schema
from touchline.runtime.data.schema import without_numpy
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point
from touchline.runtime.team.formation import TeamSettings
from touchline.tools.experiments.behaviours import HAND_CODED, Behaviour, BehaviourLike
from touchline.tools.experiments.cast import SETTINGS, Cast, failure_of
from touchline.tools.experiments.placing import place
from touchline.tools.experiments.results import Trial
from touchline.tools.experiments.rules import ScenarioRules
from touchline.tools.experiments.scenario import OURS, SIDES, THEIRS, Robot, Scenario, ScenarioLike
from touchline.tools.simulator import Outcome, SimulatedRobot
from touchline.tools.simulator.air import Air

ATTACKED, JERSEYS = {OURS: "yellow", THEIRS: "blue"}, {OURS: "blue", THEIRS: "red"}
NEAR_HALFWAY = 0.3  # m
TRAIL_EVERY = 30  # ticks
WAIT, LEASE = 600.0, 3600.0  # s that a decision is held, and that one request for that lasts: the link's most


class Episode(Cast):
    """A scenario with one seed. The robots have been told to go, and time passes only when asked.

    With `data_dir` each robot has a real store there, and a link with a client in `clients`; then close
    the episode, or use `with`. Decisions are those of the robot on trial, the first if there are several.
    """

    def __init__(
        self,
        scenario: ScenarioLike,
        behaviour: BehaviourLike = HAND_CODED,
        seed: int = 0,
        *,
        data_dir: Path | None = None,
        recorded: bool = False,
    ) -> None:
        super().__init__(data_dir, recorded)
        self.scenario, self.behaviour = Scenario.of(scenario), Behaviour.of(behaviour)
        robots = self.scenario.robots
        ours = [index for index, robot in enumerate(robots) if robot.side == OURS]
        self._first = next((index for index in ours if robots[index].behaviour is None), (ours or [0])[0])
        self.reset(seed)

    def reset(self, seed: int) -> None:
        """Start again with new robots, which keep what `correct` has stored."""
        self.close()
        self.seed = operator.index(seed)
        self.runtimes, self.clients = [], []
        self.robots: list[SimulatedRobot] = []
        self.names: list[str] = []  # of the robots
        self.decision: Decision | None = None  # that `step` gave last, while the robot waits with it
        self._undecided: list[Decision] = []
        self._attended_until = 0.0
        try:
            self._assemble()
        except BaseException:
            self.close()
            raise

    def _assemble(self) -> None:
        scenario = self.scenario
        airs = {side: self._air(side) for side in SIDES}
        for index, robot in enumerate(scenario.robots):
            number = sum(each.side == robot.side for each in scenario.robots[: index + 1])
            self._join(robot, number, airs[robot.side])
        self.robot, self.runtime = self.robots[self._first], self.runtimes[self._first]
        self.truth = self.robot.truth
        self._trails: list[list[Point]] = [[] for _ in self.robots]
        place(scenario, self.robots, self.seed)
        rules = self.truth.rules = ScenarioRules(scenario, self.truth.ball)
        if scenario.arrange is not None:
            scenario.arrange(self)
        self._start = self.truth.ball
        for placed, runtime in zip(self.robots, self.runtimes, strict=True):
            if scenario.field.symmetric and (pose := placed.own_pose).x > -NEAR_HALFWAY:
                runtime.world.put(pose)  # the rules start no robot here, so it could not tell its side
        if self.truth.rules is rules:  # `arrange` may have moved the ball, or brought its own rules
            self.truth.rules = ScenarioRules(scenario, self._start)
        self._trails = [[robot.pose[:2]] for robot in self.robots]
        self.go()

    def _air(self, side: str) -> Air | None:
        if len(self.scenario.names(side)) < 2:
            return None
        seed = self.seed if side == OURS else ~self.seed
        if (radio := self.scenario.radio) is None:
            return Air.rough(seed) if self.scenario.rough else Air()
        return Air(radio.loss, radio.delay, seed, radio.jitter)

    def _join(self, robot: Robot, number: int, air: Air | None) -> None:
        scenario, names = self.scenario, self.scenario.names(robot.side)
        behaviour = Behaviour.of(robot.behaviour or (self.behaviour if robot.side == OURS else HAND_CODED))
        self.names.append(f"{'' if robot.side == OURS else 'their '}{names[number - 1]}")
        settings = SETTINGS._replace(
            player=number,
            team=TeamSettings({}, {name: each for each, name in enumerate(names, 1)}) if air else None,
            attacked=ATTACKED[robot.side],
            field=scenario.field,
            extensions=scenario.extensions,
        )

        def make_bridge(clock: Clock) -> SimulatedRobot:
            width, height = scenario.camera
            made = SimulatedRobot(
                clock,
                body=robot.body,
                layout=scenario.layout,
                seed=self.seed,
                width=width,
                height=height,
                field=scenario.field,
                beside=next(iter(self.robots), None),
                jersey=JERSEYS[robot.side],
                rough=scenario.rough,
                delay=scenario.delay,
                attacked=settings.attacked,
            )
            self.robots.append(made)
            return made

        self.join(self.names[-1], settings, behaviour, make_bridge, air)

    @property
    def done(self) -> bool:
        return self.truth.outcome is not None

    def tick(self) -> None:
        """One thirtieth of a second. Raises if a robot's behaviour did."""
        super().tick()
        for name, runtime in zip(self.names, self.runtimes, strict=True):
            if reason := failure_of(runtime):
                raise TouchlineError(f"{name}, after {self.truth.time:.1f} s: {reason}")
        if self.runtime.ticks % TRAIL_EVERY == 0:
            for trail, (x, y, _) in zip(self._trails, self.truth.robots, strict=False):
                trail.append((x, y))

    def step(self, choice: Choice | None = None) -> Decision | None:
        """Play on to the next decision, and give it; or to the end, and give None.

        With `choice`, the decision that the robot waits with is first overruled.
        """
        if choice is not None:
            self.overrule(choice)
        self._accept()
        while not self._undecided and not self.done:
            if self.truth.time >= self._attended_until:
                self._attend(WAIT)
            self.tick()
            self._undecided = self.runtime.corrections.made_in(self.runtime.ticks)
        self.decision = None if self.done else self._undecided.pop(0)
        return self.decision

    def decisions(self) -> Iterator[Decision]:
        """Each decision until the end. One that is neither overruled nor corrected stands."""
        return iter(self.step, None)

    def overrule(self, choice: Choice) -> None:
        """Choose in the robot's place, this once. Nothing is stored."""
        decision, choice = self._waiting_with(choice)
        decision.overrule(choice)

    def correct(self, choice: Choice) -> None:
        """Overrule, and store a correction. `behaviour` then holds it, for `run_trials` and `reset`."""
        decision, choice = self._waiting_with(choice)
        correction = correction_from(
            {"point": decision.point, "choice": choice, **situation_of(decision.report())}
        )
        taught = self.behaviour.corrections
        if self.clients:
            client = self.clients[self._first]
            number = self.serve(lambda: client.correct(decision.point, choice, decision.tick))
            (correction,) = (each for each in self.serve(client.corrections).corrections if each.id == number)
        else:
            decision.overrule(choice)
            self.runtime.corrections.apply([correction._replace(id=len(taught) + 1)])
        self.behaviour = self.behaviour._replace(corrections=(*taught, correction))

    def _waiting_with(self, choice: Any) -> tuple[Decision, Choice]:
        if (decision := self.decision) is None:
            raise TouchlineError("the robot waits with no decision; `step` plays on to the next")
        check = schema.one_of(self.runtime.corrections.points[decision.point].choices)
        return decision, check(without_numpy(choice), f"the {decision.point}")

    def _accept(self) -> None:
        decision, self.decision = self.decision, None
        if decision is not None and not decision.settled:
            if self.clients:
                self.serve(lambda: self.clients[self._first].accept(decision.tick))
            decision.settle()

    def _attend(self, wait: float) -> None:
        lease = LEASE if wait else 0.0
        self._attended_until = self.truth.time + lease / 2
        if self.clients:
            self.serve(lambda: self.clients[self._first].attend(wait, lease))
        else:
            self.runtime.corrections.attend(wait, lease)

    def finish(self) -> Trial:
        """Play to the end with no coach, and give the result."""
        if self._attended_until and not self.done:
            self._accept()
            while self._undecided:
                self._undecided.pop().settle()
            self._attend(0.0)
        while not self.done:
            self.tick()
        truth = self.truth
        return Trial(
            self.seed,
            str(truth.outcome),
            truth.outcome_time if truth.outcome is Outcome.GOAL else self.scenario.seconds,
            truth.outcome_time,
            self._start,
            truth.path,
            truth.blockers,
            dict(zip(self.names, self._trails, strict=True)),
        )
