"""RoboCup's GameController and the chest button. See docs/referee.md."""

from touchline.runtime.referee.referee import Referee, RefereeReport
from touchline.runtime.referee.settings import RefereeSettings, check_referee

__all__ = ["Referee", "RefereeReport", "RefereeSettings", "check_referee"]
