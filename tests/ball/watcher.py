"""A simulated robot whose camera always shows one ray-traced patterned ball."""

from tests.vision.scenes import Scene, camera
from touchline.tools.simulator import SimulatedRobot

VIEW, BALL = camera(0.35), (1.0, 0.1)
FRAME = Scene(VIEW).patterned_ball(*BALL).frame()


class Watcher(SimulatedRobot):
    def sense(self):
        return super().sense()._replace(frame=FRAME.data, camera=VIEW)
