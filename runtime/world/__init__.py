"""What the robot believes: its pose, the ball, the goals and the free space, carried along by odometry."""

from touchline.runtime.field import Field
from touchline.runtime.world.game import Game, GameState
from touchline.runtime.world.location import Location
from touchline.runtime.world.model import World
from touchline.runtime.world.place import OtherRobot, Place
from touchline.runtime.world.placement import Placement
from touchline.runtime.world.side import Certainty

__all__ = ["Certainty", "Field", "Game", "GameState", "Location", "OtherRobot", "Place", "Placement", "World"]
