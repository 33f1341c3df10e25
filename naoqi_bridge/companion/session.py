"""Calls to NAOqi, through either of the maker's Python packages, and the names that several files use."""

import sys

QUICK_CALL, BLOCKING_CALL = 3.0, 60.0  # s after which a call is taken to hang
TORSO_FRAME, ROBOT_FRAME = 0, 2
CAMERAS = ("CameraTop", "CameraBottom")
HEAD = ["HeadYaw", "HeadPitch"]


class Trouble(Exception):
    """A failure of NAOqi or the robot, in words for the user."""


def plain(error):
    """One line of ASCII, since NAOqi's errors span several and have no stated encoding."""
    return " ".join("".join(each if " " <= each <= "~" else " " for each in str(error)).split())[:300]


class NaoqiSession(object):
    """One thread's way to NAOqi."""

    def __init__(self, settings, patience=QUICK_CALL):
        self.address, self._patience = (settings["host"], settings["port"]), patience
        self._pending = None  # the call under way, and the seconds that it has been seen to take
        self._services, self._session = {}, None
        self._methods = {}  # ALProxy defines a new class at each look-up

    def __call__(self, service, method, *arguments):
        self._pending = [service + "." + method, 0.0]
        try:
            if (service, method) not in self._methods:
                if service not in self._services:
                    self._services[service] = self._find(service)
                self._methods[service, method] = getattr(self._services[service], method)
            return self._methods[service, method](*arguments)
        except Exception as error:  # each binding has its own kinds
            raise Trouble("%s.%s failed: %s" % (service, method, plain(error)))
        finally:
            self._pending = None

    def attempt(self, *call):
        """Makes a call, and gives None if it fails."""
        try:
            return self(*call)
        except Trouble:
            return None

    def watch(self, seconds):
        """Notes from another thread that time has passed, and raises Trouble if a call hangs."""
        pending = self._pending
        if pending is not None:
            pending[1] += seconds
            if pending[1] > self._patience:
                raise Trouble("%s does not return" % pending[0])

    def _find(self, service):
        if "naoqi" in sys.modules:
            return sys.modules["naoqi"].ALProxy(service, *self.address)
        if self._session is None:
            session = sys.modules["qi"].Session()
            session.connect("tcp://%s:%d" % self.address)
            self._session = session
        return self._session.service(service)
