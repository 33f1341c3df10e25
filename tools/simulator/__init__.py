"""A simulated robot on a simulated field, seen through rendered camera pixels."""

from touchline.tools.simulator.challenge import LAYOUTS
from touchline.tools.simulator.robot import SimulatedRobot
from touchline.tools.simulator.truth import Outcome, Rules, Truth

__all__ = ["LAYOUTS", "Outcome", "Rules", "SimulatedRobot", "Truth"]
