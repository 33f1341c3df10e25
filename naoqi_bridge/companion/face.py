"""The head's joints and the lights."""

from .orders import FIRST_KICK, UNTOUCHED
from .session import HEAD

HEAD_SPEED = 0.2  # of the fastest: about 1.5 rad/s


class Face(object):
    """Keeps the head and the lights as ordered, and sends NAOqi only what has changed."""

    def __init__(self, call):
        self._call = call
        self._head, self._colours = None, {}  # as NAOqi has them

    def follow(self, order, ended_job):
        call = self._call
        if order.head != self._head:
            self._head = order.head
            if order.head is not None or order.kind >= FIRST_KICK or order.job == ended_job:
                angles = order.head or call("ALMotion", "getAngles", HEAD, False)
                call("ALMotion", "setAngles", HEAD, list(angles), HEAD_SPEED)
        for group, colour in (("FaceLeds", order.colour), ("ChestLeds", order.chest)):
            if colour not in (UNTOUCHED, self._colours.get(group)):
                self._colours[group] = colour
                call.attempt("ALLeds", "fadeRGB", group, colour, 0.0)

    def forget_lights(self):
        """Has the colours sent again with the next order. Any thread may call it."""
        self._colours.clear()
