"""Paces a robot's messages against its team's budget. One message too many costs the team its score.

While the GameController is heard, the team spends from one pool: each robot earns credit at the rate that
the budget allows for the time left, and loses one for every message counted, whoever sent it. A robot that
does not hear it spends only its share of that rate, to the half's end. The others see that, and spend less.
"""

from enum import IntEnum
from math import inf
from typing import Annotated

from touchline.runtime.data.state import Stateful
from touchline.runtime.referee import Referee
from touchline.runtime.world import Game, GameState

SECOND_HALF = {"extra time": 300.0}  # s, by phase
HALF = 600.0  # s
STOPPAGES, OVERRUN = 1.1, 30.0  # messages also count while the clock stands, and for some s beyond its end
FRESH = 1.6  # s for which a count is trusted: three packets
UNDER_WAY = 1.0  # s within which a message may not have been counted yet
LEAST_GAP = 0.25  # s between a robot's messages
MOST_CREDIT, FIRST_CREDIT, MOST_ALONE = 32.0, 16.0, 4.0
# What one robot can send that the others know nothing of: under way, on a last count, and alone.
UNSEEN = round((UNDER_WAY + FRESH) / LEAST_GAP + MOST_ALONE)
FADING = 300.0  # s in which credit fades, so that robots which started apart come to agree on it
RECENT = 10.0  # s for which a robot's own messages count against it, so that it cannot crowd out the others
UNCOUNTED_RATE = 0.75  # messages a second for a team that has met no GameController: 1,200 last 26 minutes


class Urgency(IntEnum):
    """Why a message is wanted. The value is the credit that it must leave for more urgent ones."""

    PRESENCE = 0
    ORDERS = 1
    NEWS = 6
    REMINDER = 13
    RECEIPT = 15
    MOVEMENT = 17
    REPEAT = 19


def _seconds_left(game: Game) -> float:
    seconds = max(game.seconds_left or 0, 0) + game.first_half * SECOND_HALF.get(game.phase, HALF)
    return STOPPAGES * seconds + OVERRUN


class Budget(Stateful):
    left: Annotated[int | None, "left"] = None  # of the team's messages, as far as this robot knows
    _credit: Annotated[float, "credit"] = 0.0
    _own_credit: Annotated[float, "own credit"] = 0.0  # for when the count is not fresh
    _rate: Annotated[float, "rate"] = 0.0  # messages a second, for the team
    _counted_at: Annotated[float, "counted at"] = -inf
    _half_ends: Annotated[float, "half ends"] = inf  # at the earliest
    _updated: Annotated[float | None, "updated"] = None
    _recent: Annotated[float, "recent"] = 0.0
    _sent: Annotated[list[float], "sent"]  # when, for the last few

    def __init__(self, referee: Referee, players: int) -> None:
        self._referee, self._players, self._sent = referee, players, []
        self.reserve = UNSEEN * players

    def _is_fresh(self, now: float) -> bool:
        return now - self._counted_at < FRESH

    def is_free(self, game: Game, now: float) -> bool:
        """Whether the GameController is known not to be counting."""
        return self._is_fresh(now) and game.state in (GameState.INITIAL, GameState.FINISHED)

    def update(self, game: Game, now: float) -> None:
        passed, self._updated = 0.0 if self._updated is None else now - self._updated, now
        self._recent *= max(0.0, 1 - passed / RECENT)
        if self._referee.heard > self._counted_at and game.message_budget is not None:
            self._count(game, game.message_budget, now)
        if self._is_fresh(now):
            self._credit = min(self._credit + passed * (self._rate - self._credit / FADING), MOST_CREDIT)
            self._own_credit = min(self._credit, MOST_ALONE)
            return
        if self.left is None:  # a match may be under way, with anything spent, unless the button started play
            practises = game.state == GameState.PLAYING and not self._referee.is_in_match
            self._rate = UNCOUNTED_RATE if practises else 0.0
        self._own_credit = min(self._own_credit + passed * self._rate / self._players, MOST_ALONE)

    def _count(self, game: Game, budget: int, now: float) -> None:
        left = budget - sum(now - time < UNDER_WAY for time in self._sent)
        if self.left is None or now - self._counted_at > RECENT:
            self._credit = FIRST_CREDIT
        else:
            self._credit += left - self.left + self._rate * max(now - self._counted_at - FRESH, 0)
        self.left, self._counted_at = left, self._referee.heard
        self._rate = max(left - self.reserve, 0) / _seconds_left(game)
        self._half_ends = self._counted_at + (game.seconds_left or 0)

    def obstacle(self, now: float) -> str | None:
        """Why the robot may send nothing at all, if so."""
        if self.left is None:
            is_unknown = not self._rate
        elif self.left <= self.reserve:
            return f"it sends nothing, since the team has only {max(self.left, 0)} messages left"
        else:
            is_unknown = now > self._half_ends and not self._is_fresh(now)
        return (
            "it sends nothing until a GameController says how many messages are left" if is_unknown else None
        )

    def allows(self, urgency: Urgency, now: float) -> bool:
        if (self._sent and now - self._sent[-1] < LEAST_GAP) or self.obstacle(now):
            return False
        if not self._is_fresh(now):
            return self._own_credit >= 1 + urgency * (MOST_ALONE - 1) / MOST_CREDIT
        return self._credit >= 1 + (urgency and urgency + self._recent / 2)

    def spend(self, now: float) -> None:
        self._sent = [*self._sent[-round(UNDER_WAY / LEAST_GAP) :], now]
        self._credit -= 1
        self._own_credit -= 1
        self._recent += 1
        if self.left is not None:
            self.left -= 1
