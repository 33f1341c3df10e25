"""Says what happens on the practice field: goals, touched blockers and missed kicks."""

from typing import Any

from touchline.runtime.bridge import Kick
from touchline.tools.simulator.challenge import Challenge
from touchline.tools.simulator.truth import Outcome, Touch, Truth, outcome_at

OUTCOMES = {
    Outcome.GOAL: "Goal, at the right end!",
    Outcome.OWN_GOAL: "Goal, at the left end!",
    Outcome.OUT: "The ball is out.",
}


class Announcer(Challenge):
    """The challenge's rules, told aloud. `news` is the latest, with a number to tell a repeat by."""

    def __init__(self) -> None:
        super().__init__()
        self.news: dict[str, Any] = {"number": 0, "text": ""}
        self._kicking: dict[int, bool] = {}  # by player: whether the kick has met the ball

    def _tell(self, text: str) -> None:
        self.news = {"number": self.news["number"] + 1, "text": text}

    def blocker_touched(self, truth: Truth) -> None:
        super().blocker_touched(truth)
        self._tell("A blocker was touched, so the ball is back at its start.")

    def ball_moved(self, truth: Truth) -> None:
        super().ball_moved(truth)
        if (outcome := outcome_at(truth.ball, truth.field)) is not None:
            self._tell(OUTCOMES[outcome])

    def ball_touched(self, truth: Truth, touch: Touch) -> None:
        if touch.cause in tuple(Kick):
            self._kicking[touch.player] = True

    def follow_kick(self, name: str, player: int, starts: bool, busy: bool) -> None:
        """Call it after each tick of each robot."""
        if starts:
            self._kicking.setdefault(player, False)
        elif not busy and not self._kicking.pop(player, True):
            self._tell(f"The kick of {name} missed the ball.")
