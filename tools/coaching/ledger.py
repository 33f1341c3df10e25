"""Which of a robot's corrections answer which situation, and which of its changes were one gesture."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from touchline.runtime.corrections import Choice, State
from touchline.runtime.corrections.correction import situation_of
from touchline.tools.client import Client


def situation_key(decision: Mapping[str, Any]) -> str:
    """The same for decisions that faced the same, such as the action and the direction of one sweep."""
    return json.dumps(situation_of(decision), sort_keys=True)


class Change(NamedTuple):
    """One step of the robot's own undo."""

    ids: list[int]
    joined: bool  # whether the same gesture made the one before


class Ledger:
    """What this laptop has told one run of a robot. The robot is asked what of it is still in force."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._given: dict[tuple[str, str], list[int]] = defaultdict(list)

    def given(self, decision: Mapping[str, Any], point: str) -> list[int]:
        """The ids of the corrections of `point` in this decision's situation, oldest first. Add to it."""
        return self._given[situation_key(decision), point]

    def in_force(self, client: Client, decision: Mapping[str, Any], point: str) -> dict[int, Choice]:
        pages = (client.ask("list_corrections", after=each - 1) for each in self.given(decision, point))
        stored = (each for page in pages for each in page["corrections"][:1])
        return {each["id"]: each["choice"] for each in stored if each["state"] == State.ACTIVE}

    def note(self, ids: list[int], joined: bool = False) -> list[int]:
        if ids:
            self.changes.append(Change(ids, joined))
        return ids

    def undo(self, client: Client) -> list[int]:
        """Take back the robot's latest change, with the rest of its gesture. Returns the ids touched."""
        touched: set[int] = set()
        while True:
            touched.update(ids := client.undo())
            places = [place for place, each in enumerate(self.changes) if set(each.ids) == set(ids)]
            if not places:  # another program made it
                return sorted(touched)
            joined = self.changes[places[-1]].joined
            del self.changes[places[-1] :]
            if not joined:
                return sorted(touched)
