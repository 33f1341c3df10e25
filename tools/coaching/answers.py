"""What a coach's answer to a decision stores, whether the decision is live or recorded."""

import time
from typing import NamedTuple

from touchline.runtime.corrections import SLOT_CHOICES, Choice
from touchline.runtime.corrections.correction import correction_from, situation_of
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.tools.client import Client, describing
from touchline.tools.coaching.remote import RemoteRobot
from touchline.tools.coaching.wording import numbers

DRIBBLE = "dribble"


class Pick(NamedTuple):
    """What the coach has chosen with the arrows, and has yet to confirm."""

    robot: str
    situation: str
    point: str
    choice: Choice
    preview: str  # which past decisions it would change
    made_at: float  # by time.monotonic


class Options(NamedTuple):
    """What a decision can be answered with."""

    direction: str | None  # the point whose choices are the fan's slots
    others: list[tuple[str, Choice]]  # each with its point

    @staticmethod
    def of(robot: RemoteRobot, decision: DecisionReport) -> "Options":
        """All points on the fan face the same situation. One with named features faces its own."""
        if "features" in decision:
            point = decision["point"]
            return Options(None, [(point, each) for each in robot.choices.get(point, ())])
        choices = {point: own for point, own in robot.choices.items() if point in robot.fan_points}
        directions = [point for point, own in choices.items() if own == list(SLOT_CHOICES)]
        others = [(point, each) for point, own in choices.items() if point not in directions for each in own]
        return Options(next(iter(directions), None), others)

    @property
    def action(self) -> str | None:
        """The point that must choose to dribble, for a direction to be of any use."""
        return self.direction and next((point for point, choice in self.others if choice == DRIBBLE), None)


class Answer:
    """One gesture's changes to a robot's corrections. Saying a thing twice stores it once, the last word
    on a situation replaces those before, and one undo takes all of it back."""

    def __init__(self, client: Client, robot: RemoteRobot, decision: DecisionReport, recorded: bool) -> None:
        self._client, self._robot, self._decision, self._recorded = client, robot, decision, recorded
        self._ledger, self._options = robot.ledger, Options.of(robot, decision)
        self._done: list[str] = []
        self._otherwise = "That is what the robot chose."

    def give(self, point: str, choice: Choice) -> bool:
        """Returns whether anything changed."""
        self._say(point, choice, implied=False)
        if point == self._options.direction and (action := self._options.action):
            self._say(action, DRIBBLE, implied=True)  # last, since a waiting robot then goes on at once
        return bool(self._done)

    def settles(self, point: str, choice: Choice) -> bool:
        """Whether a word ends the wait for this decision. To dribble leaves the direction open."""
        decided, pair = self._decision["point"], {self._options.direction, self._options.action}
        return point == decided or ({point, decided} == pair and choice != DRIBBLE)

    def words(self) -> str:
        return " ".join(self._done) or self._otherwise

    def _say(self, point: str, choice: Choice, implied: bool) -> None:
        decision, ledger = self._decision, self._ledger
        earlier, given = ledger.in_force(self._client, decision, point), ledger.given(decision, point)
        waits_with_another = (
            decision["seconds_left"] and point == decision["point"] and choice != decision["choice"]
        )
        if earlier and earlier[max(earlier)] == choice and not waits_with_another:
            if not implied:
                self._otherwise = f"That is stored already, as correction {max(earlier)}."
            return
        if point == decision["point"]:
            by_coach = decision["source"] == "coach" or decision["correction"] in given
            is_own = choice == decision["choice"] and not by_coach
        else:  # a robot that decides on a direction has chosen to dribble
            is_own = decision["point"] == self._options.direction and choice == DRIBBLE and not earlier
        # The robot that gets a recording's correction may choose otherwise than the recorded one did.
        if not is_own or (self._recorded and not implied):
            given += ledger.note([self._store(point, choice)], joined=bool(self._done))
            named = describing.choice(point, choice, self._robot.choices)
            self._done.append(f"Stored correction {given[-1]} on {self._robot.name}: {point} {named}.")
        if earlier:
            replaced = ledger.note(self._client.disable(earlier), joined=bool(self._done))
            self._done.append(f"Disabled your earlier {numbers('correction', replaced)}.")

    def _store(self, point: str, choice: Choice) -> int:
        if not self._recorded:
            return self._client.correct(point, choice, self._decision["tick"])
        fields = {"point": point, "choice": choice, "created": time.time()} | situation_of(self._decision)
        return self._client.import_corrections([correction_from(fields)])[0]
