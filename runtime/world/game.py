"""The state of the match, as it concerns this robot."""

from enum import StrEnum
from typing import Literal, NamedTuple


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

    @property
    def restraint(self) -> str | None:
        """Why the robot must not walk, if it must not."""
        if self.penalty is not None:
            return f"penalised ({self.penalty})"
        if self.stopped:
            return "play is stopped"
        if self.state in (GameState.READY, GameState.PLAYING):
            return None
        return f"the game's state is {self.state}"

    @property
    def may_look(self) -> bool:
        """Whether a robot that is restrained may still turn its head, and get up."""
        return self.state == GameState.SET and self.penalty is None and not self.stopped

    @property
    def may_kick(self) -> bool:
        return self.state == GameState.PLAYING and self.restraint is None
