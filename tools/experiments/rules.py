"""When a scenario's trial ends, and when its ball goes back to the start."""

from touchline.runtime.geometry import Point
from touchline.tools.experiments.scenario import Scenario
from touchline.tools.simulator import Outcome, Rules, Truth
from touchline.tools.simulator.truth import outcome_at


class ScenarioRules(Rules):
    def __init__(self, scenario: Scenario, start: Point) -> None:
        self._scenario, self._start = scenario, start

    def blocker_touched(self, truth: Truth) -> None:
        if self._scenario.blocker_touched == "returns":
            truth.return_ball(self._start)

    def ball_moved(self, truth: Truth) -> None:
        outcome = outcome_at(truth.ball, truth.field)
        if outcome is Outcome.OUT and self._scenario.ball_out == "returns":
            truth.return_ball(self._start)
        elif outcome is not None:
            truth.end(outcome, min(truth.time, self._scenario.seconds))
            truth.hold_ball()

    def time_passed(self, truth: Truth) -> None:
        if truth.time >= self._scenario.seconds:
            truth.end(Outcome.TIMEOUT, self._scenario.seconds)
