"""A simulated robot on a simulated field, seen through rendered camera pixels."""

from touchline.tools.simulator.air import Air
from touchline.tools.simulator.challenge import LAYOUTS
from touchline.tools.simulator.robot import SimulatedRobot
from touchline.tools.simulator.truth import Outcome, Rules, Touch, Truth

__all__ = ["LAYOUTS", "Air", "Outcome", "Rules", "SimulatedRobot", "Touch", "Truth"]
