"""The readings of the body: buttons and tilt, which are quick, and its health, which is slow."""

from __future__ import division

import math
import time

from .claim import OWNER_KEY
from .session import HEAD, ROBOT_FRAME

LIMBS = ["ShoulderPitch", "ShoulderRoll", "ElbowYaw", "ElbowRoll", "WristYaw", "Hand"]
LIMBS += ["HipYawPitch", "HipRoll", "HipPitch", "KneePitch", "AnklePitch", "AnkleRoll"]
JOINTS = HEAD + [side + joint for side in "LR" for joint in LIMBS]
KEY = "Device/SubDeviceList/%s/Sensor/Value"
BODY_KEYS = [KEY % item for item in ("ChestBoard/Button", "InertialSensor/AngleX", "InertialSensor/AngleY")]
TOUCH_KEYS = [KEY % ("Head/Touch/" + part) for part in ("Front", "Middle", "Rear")]
BATTERY_KEY = KEY % "Battery/Charge"
GAUGE_PERIOD = 2.0  # s between readings of charge and heat, which change over minutes


def known_keys(call, keys):
    """Those of the keys that this robot has. Asking for another is an error, so each is tried once."""
    return [key for key in keys if isinstance(call.attempt("ALMemory", "getData", key), (int, float))]


class BodySensors(object):
    """Reads the buttons, the tilt and the robot's owner in one call."""

    def __init__(self, call):
        self._call, self._keys = call, [OWNER_KEY] + BODY_KEYS + known_keys(call, TOUCH_KEYS)

    def read(self):
        """The owner; whether the chest is pressed, and whether a hand is on the head; the tilt in radians."""
        values = self._call("ALMemory", "getListData", self._keys)
        buttons = [values[1] > 0.5, len(values) > 4 and min(values[4:]) > 0.5]
        return values[0], buttons, max(abs(values[2]), abs(values[3]))


class HealthSensors(object):
    """Reads the torso's lean, the battery and the joints' heat."""

    def __init__(self, call, report):
        self._call = call
        self._heat_keys = known_keys(call, [KEY % (joint + "/Temperature") for joint in JOINTS])
        self._battery_keys = known_keys(call, [BATTERY_KEY])
        self._gauges, self._gauged = None, float("-inf")
        report(thermometers=len(self._heat_keys), has_battery=bool(self._battery_keys))

    def read(self):
        """The lean in radians, the share of charge, and the hottest joint's degrees Celsius."""
        if abs(time.time() - self._gauged) >= GAUGE_PERIOD:
            self._gauges, self._gauged = self._read_gauges(), time.time()
        lean = math.asin(-self._call("ALMotion", "getTransform", "Torso", ROBOT_FRAME, True)[8])
        return [lean] + self._gauges

    def _read_gauges(self):
        values = self._call("ALMemory", "getListData", self._heat_keys + self._battery_keys)
        # ALMemory's charge is a share by users' reports and a percentage by the manual, so 1 could be
        # full or flat. It serves only where ALBattery does not answer, as it may not in 1.14.
        percent = self._call.attempt("ALBattery", "getBatteryCharge") if self._battery_keys else 100
        battery = values[-1] if percent is None else percent / 100
        return [battery, max([0.0] + list(values[: len(self._heat_keys)]))]
