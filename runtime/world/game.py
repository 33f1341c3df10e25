"""The state of the match, as it concerns this robot."""

from enum import StrEnum
from typing import Literal, NamedTuple

SERVED_IN_PLACE = ("motion in set", "motion in standby")
KICK_OFFS = "ours", "theirs", "dropped ball", "none"


class GameState(StrEnum):
    INITIAL = "initial"
    STANDBY = "standby"
    READY = "ready"
    SET = "set"
    PLAYING = "playing"
    FINISHED = "finished"
    UNKNOWN = "unknown"  # a code that the packet's version does not define


class Game(NamedTuple):
    """The defaults are free play, with no referee."""

    state: GameState = GameState.PLAYING
    penalty: str | None = None
    penalty_seconds: int = 0
    stopped: bool = False  # play is interrupted, whatever the state
    phase: str = "normal"
    set_play: str = "none"
    kicking: Literal["us", "them", "nobody"] = "nobody"  # who has the kick-off or the set play
    first_half: bool = True
    score: tuple[int, int] = (0, 0)  # ours, theirs
    seconds_left: int | None = None  # in the half
    secondary_seconds: int | None = None  # such as what is left of Ready, or of a free kick
    goalkeeper: bool = False
    message_budget: int | None = None  # messages that the team may still send
    penalised: tuple[int, ...] = ()  # our players who have a penalty, substitutes included
    ends_changed: bool | None = False  # since the first half; None while the robot cannot tell
    humanoid: bool = True  # the league: Humanoid Soccer, or else Standard Platform
    jerseys: tuple[str, ...] = ()  # the colours of our field players and of our goalkeeper
    field_players: tuple[int, ...] = ()  # ours that have no penalty, without the goalkeeper
    # The packets do not tell the rest, so the robot judges it by what it has seen.
    kick_off: str = "none"  # one of KICK_OFFS, from Ready until the ball is in play
    goal_counts: bool = True  # if this robot scored now
    may_touch: bool = True  # False while the taker of a restart must leave the ball to another robot
    returning: bool = False  # from a removal, and not yet back inside the lines

    @property
    def restraint(self) -> str | None:
        """Why the robot must not walk, if it must not."""
        if self.penalty is not None:
            return f"penalised ({self.penalty})"
        if self.stopped:
            return "play is stopped"
        if self.state not in (GameState.READY, GameState.PLAYING):
            return f"the game's state is {self.state}"
        if self.ends_changed is None:
            return "the goal to attack is unknown"
        return None

    @property
    def is_removed(self) -> bool:
        """Whether the robot has a penalty for which it is carried off the field."""
        return self.penalty is not None and self.penalty not in SERVED_IN_PLACE

    @property
    def may_look(self) -> bool:
        """Whether a robot that is restrained may still turn its head, and get up."""
        held = self.penalty is not None or self.stopped or self.ends_changed is None
        return self.state == GameState.SET and not held

    @property
    def may_kick(self) -> bool:
        return self.state == GameState.PLAYING and self.restraint is None
