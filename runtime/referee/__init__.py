"""RoboCup's GameController and the chest button. See docs/referee.md."""

from touchline.runtime.referee.referee import Referee, RefereeReport
from touchline.runtime.referee.settings import RefereeSettings

__all__ = ["Referee", "RefereeReport", "RefereeSettings"]
