"""Calming NAOqi's own behaviour, standing up, resting and kicking."""

from .orders import FIRST_KICK, REST, STAND
from .session import Trouble

POSTURE_SPEED = 0.6
KICK_KEY = "Touchline/Kick"  # the kind of job of a kick that has not been ended, or 0


class Jobs(object):
    """The motions made of blocking calls. A halt skips what has not begun, but never leaves a foot up."""

    def __init__(self, settings, call, version, is_halted):
        self._settings, self._call, self._version, self._is_halted = settings, call, version, is_halted

    def run(self, kind):
        """Carries out a job, and says whether the robot stands afterwards."""
        if kind >= FIRST_KICK:
            return self._kick(kind)
        unfinished = self._call.attempt("ALMemory", "getData", KICK_KEY)
        if unfinished:  # by a companion that was killed or cut off
            self._end_kick(unfinished)
        self._calm()
        self._call.attempt("ALMotion", "wbEnable", False)  # another program may have left it on
        if kind == REST:
            self._call("ALMotion", "rest")
            if self.is_stiff():
                raise Trouble("the motors stay on after ALMotion.rest: hold the robot, and run `nao restart`")
        return kind == STAND and self._stand()

    def is_stiff(self):
        return min(self._call("ALMotion", "getStiffnesses", ["LKneePitch", "RKneePitch", "HeadYaw"])) > 0.05

    def is_lively(self):
        """Whether NAOqi may move the robot of its own accord."""
        return self._has_life() or self._is_aware()

    def _has_life(self):
        return self._version >= (2, 0) and self._call("ALAutonomousLife", "getState") != "disabled"

    def _is_aware(self):
        question = "isEnabled" if self._version >= (2, 4) else "isAwarenessRunning"
        return self._version >= (2, 0) and bool(self._call("ALBasicAwareness", question))

    def _calm(self):
        if self._has_life():
            self._call("ALAutonomousLife", "setState", "disabled")
        if self._is_aware():
            call = ("setEnabled", False) if self._version >= (2, 4) else ("stopAwareness",)
            self._call("ALBasicAwareness", *call)
        if self.is_lively():
            raise Trouble(
                "Autonomous Life or its awareness stays on, and would turn the head: switch it off on the "
                "robot's web page, and end the apps that use it"
            )

    def _stand(self):
        call = self._call
        if self._is_halted():
            return False
        if call("ALMotion", "wakeUp") is False or not self.is_stiff():
            raise Trouble(
                "the motors do not start: finish the set-up wizard and read the diagnosis on the robot's web "
                "page, let hot joints cool, and charge the battery"
            )
        if self._version >= (2, 0):
            call.attempt("ALMotion", "setBreathEnabled", "Body", False)
            if not self._settings["collision_protection"]:
                call("ALMotion", "setExternalCollisionProtectionEnabled", "Move", False)
        if self._is_halted():
            return False
        if not call("ALRobotPosture", "goToPosture", "StandInit", POSTURE_SPEED):
            raise Trouble("the robot could not stand up: put it on its feet, on carpet")
        return True

    def _kick(self, kind):
        self._call("ALMemory", "insertData", KICK_KEY, kind)
        try:
            for step in self._settings["kicks"][kind - FIRST_KICK][0]:
                if self._is_halted():
                    break
                self._call("ALMotion", *step)
        finally:
            self._end_kick(kind)
        return True

    def _end_kick(self, kind):
        for step in self._settings["kicks"][kind - FIRST_KICK][1]:
            self._call.attempt("ALMotion", *step)
        self._call("ALMemory", "insertData", KICK_KEY, 0)
