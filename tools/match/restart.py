"""A kick-off, free kick or penalty kick, and what the touches since then allow."""

from dataclasses import dataclass, field
from enum import Enum, auto
from math import hypot

from touchline.runtime.geometry import Point
from touchline.tools.match.board import KICK_OFF, PENALTY_KICK
from touchline.tools.match.leagues import League

GOAL = "goal"
INDIRECT = "throw-in", "indirect free kick"
ONE_TOUCH = "throw-in", "goal kick", "corner kick"  # whose taker may not touch the ball twice running
SAME_TOUCH = 0.5  # s within which one robot's contacts count as one

Who = tuple[int, int]  # a team, and a player's number


class Exit(Enum):
    """Where the ball has left the field."""

    TOUCHLINE = auto()
    GOAL_LINE = auto()
    GOAL = auto()


@dataclass
class Restart:
    """It lasts until the next, since it decides whether a goal counts."""

    league: League
    kind: str
    team: int | None  # None for a dropped ball
    spot: Point
    touchers: set[Who] = field(default_factory=set)
    touches: int = 0
    last: Who | None = None  # who touched the ball
    striker: Who | None = None  # who last kicked or pushed it, and was not just hit by it
    _last_time: float = 0.0
    _played_outside: bool = False  # the centre circle

    def touched(self, who: Who, time: float, ball: Point, played: bool) -> None:
        self.touches += who != self.last or time - self._last_time > SAME_TOUCH
        self.touchers.add(who)
        self.last, self._last_time = who, time
        self.striker = who if played else self.striker
        self._played_outside |= hypot(*ball) > self.league.field.circle_diameter / 2

    @property
    def _is_takers_alone(self) -> bool:
        return len(self.touchers) == 1 and self.last is not None and self.last[0] == self.team

    def is_double_touch(self, playing: int) -> bool:
        """`playing` is how many robots the taker's team has on the field."""
        applies = self.league.humanoid and self.kind in ONE_TOUCH and playing >= 3
        return applies and self._is_takers_alone and self.touches > 1

    def verdict(self, where: Exit, defender: int, playing: int) -> tuple[str, int, str | None]:
        """What follows a ball out at the defender's end, for which team, and why any goal does not count."""
        attacker = 1 - defender
        toucher = attacker if self.last is None else self.last[0]
        objection = self.objection(attacker, playing) if where is Exit.GOAL else None
        if where is Exit.GOAL and objection is None:
            return GOAL, attacker, None
        if where is Exit.TOUCHLINE:
            return "throw-in", 1 - toucher, None
        if toucher == defender and (where is Exit.GOAL_LINE or len(self.touchers) == 1):
            return "corner kick", attacker, objection
        return "goal kick", defender, objection

    def objection(self, team: int, playing: int) -> str | None:
        """Why a goal for this team, which has `playing` robots on the field, would not count now."""
        alone = self._is_takers_alone
        if self.team is None:
            return None
        if self.kind == PENALTY_KICK:
            twice = alone and team == self.team and self.touches > 1
            return "the penalty's taker touched the ball twice" if twice else None
        if not self.league.humanoid:
            own_goal = self.striker is not None and self.striker[0] != team
            enough = sum(each == team for each, _ in self.touchers) >= 2
            return (
                None if own_goal or enough else f"two of its robots must touch the ball after a {self.kind}"
            )
        if not alone:
            return None
        if team != self.team:
            return (
                None if self.kind == KICK_OFF or self.touches > 1 else "no own goal straight from a free kick"
            )
        if self.kind == KICK_OFF and playing < 3:
            return None if self._played_outside else "the ball must be touched outside the circle"
        indirect = self.kind == KICK_OFF or self.kind in INDIRECT
        return f"a second robot must touch the ball after the {self.kind}" if indirect else None
