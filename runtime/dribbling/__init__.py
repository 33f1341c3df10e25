"""The hand-coded dribbler of Meriçli, Veloso and Akin, with its two correctable decisions."""

from touchline.runtime.dribbling.action_selection import select_action
from touchline.runtime.dribbling.direction_selection import select_direction
from touchline.runtime.dribbling.dribbler import Dribbler
from touchline.runtime.dribbling.team import HandCodedTeam

__all__ = ["Dribbler", "HandCodedTeam", "select_action", "select_direction"]
