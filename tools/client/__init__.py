"""The Python client. `Client` offers each of the robot's commands as a typed method."""

from touchline.tools.client.robot import Client

__all__ = ["Client"]
