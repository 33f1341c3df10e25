"""The hand-coded dribbler of Meriçli, Veloso and Akin, with its two correctable decisions."""

from touchline.runtime.dribbling.action_selection import select_action
from touchline.runtime.dribbling.direction_selection import select_direction
from touchline.runtime.dribbling.dribbler import Dribbler

__all__ = ["Dribbler", "select_action", "select_direction"]
