"""NAOqi's services. libqi refuses unknown names and wrong types; the methods, wrong values and order."""

import functools
import time
from itertools import pairwise
from math import dist, isfinite

import qi

from tests.nao.stand_in.body import LEAN, pitch_range, transform
from tests.nao.stand_in.legs import JOINT_SPEED, swing_speeds
from touchline.runtime.bridge import Foot, Motion, Posture

FULL_VERSIONS = {"1.14": "1.14.5", "2.1": "2.1.4.13", "2.8": "2.8.7.4"}
HEAD = ["HeadYaw", "HeadPitch"]
ARM = ["ShoulderPitch", "ShoulderRoll", "ElbowYaw", "ElbowRoll"]
LEG = ["HipYawPitch", "HipRoll", "HipPitch", "KneePitch", "AnklePitch", "AnkleRoll"]
WIDTHS = {0: 160, 1: 320, 2: 640, 3: 1280}
CAMERA_RANGES = {  # by parameter; 1.14 stands for a V3.2
    "1.14": {11: (0, 1), 6: (0, 255), 17: (0, 510)},
    "2.1": {11: (0, 1), 12: (0, 1), 6: (32, 255), 17: (1, 2500), 33: (2700, 6500)},
    "2.8": {11: (0, 1), 12: (0, 1), 6: (0, 1023), 17: (0, 65535)},
}
AUTOMATIC_OF = {6: 11, 17: 11, 33: 12}
METERED = {6: 64, 17: 120, 33: 4100}
NULL_IMAGE = (0, 0, 0, 0, 0, 0, bytearray(), 0, 0.0, 0.0, 0.0, 0.0)  # a typed method cannot return None


class Refusal(Exception):
    """A call that the manuals forbid. Any one fails the test."""


def require(condition, message):
    if not condition:
        raise Refusal(message)


def offers(result, *parameters, only=FULL_VERSIONS):
    """Declares a method's signature and the versions that have it; logs its calls, and can hold them up."""

    def declare(method):
        @functools.wraps(method)
        def logged(self, *arguments):
            stage, name = self.stage, method.__name__
            stage.counts[name] += 1
            if not name.startswith(("get", "is")) and name not in (
                "ping",
                "version",
                "systemVersion",
                "insertData",
            ):
                stage.calls.append((time.monotonic(), name, arguments))
            while name in stage.hanging:
                time.sleep(0.02)
            try:
                return method(self, *arguments)
            except Refusal as refusal:
                stage.refusals.append(f"{name}{arguments}: {refusal}")
                raise

        logged.signature = result, list(parameters), only
        return logged

    return declare


class Service:
    def __init__(self, stage):
        self.stage, self.body = stage, stage.body

    @offers("s")
    def version(self):
        return FULL_VERSIONS[self.stage.version]

    @offers("b")
    def ping(self):
        return True

    def published(self):
        """An object with just the methods of this version of NAOqi."""

        def bound(method, result, parameters):
            return qi.bind(result, parameters)(lambda _, *arguments: method(*arguments))

        methods = {}
        for name in dir(self):
            result, parameters, only = getattr(getattr(self, name), "signature", (None, None, ()))
            if self.stage.version in only:
                methods[name] = bound(getattr(self, name), result, parameters)
        return qi.multiThreaded()(type(type(self).__name__, (), methods))()


class ALMemory(Service):
    def __init__(self, stage):
        super().__init__(stage)
        self._inserted = {}

    def _values(self):
        stage, robot = self.stage, self.body.robot
        items = {f"{joint}/Temperature": 30.0 for joint in stage.joints}
        items |= {f"Head/Touch/{part}": float(stage.head_touched) for part in ("Front", "Middle", "Rear")}
        items |= {
            "RKneePitch/Temperature": float(robot.temperature),
            # Users report a share, and the manuals of 2.1 and 2.8 a percentage.
            "Battery/Charge": robot.battery * (1.0 if stage.version == "1.14" else 100.0),
            "ChestBoard/Button": float(stage.chest_pressed or stage.press_readings > 0),
            "InertialSensor/AngleX": 0.0,
            "InertialSensor/AngleY": -1.5 if self.body.senses.fallen else LEAN,
        }
        return self._inserted | {
            f"Device/SubDeviceList/{item}/Sensor/Value": value
            for item, value in items.items()
            if item not in stage.missing
        }

    @offers("m", "s")
    def getData(self, key):
        values = self._values()
        if key not in values:
            raise RuntimeError(f"ALMemory::getData\n\tData not found: {key}")
        return values[key]

    @offers("m", "m")
    def getListData(self, keys):
        presses, values = self.stage.press_readings, self._values()
        require(set(keys) <= set(values), "a key does not exist")
        if presses and any("ChestBoard/Button" in key for key in keys):
            self.stage.press_readings -= 1
        return [values[key] for key in keys]

    @offers("v", "s", "m")
    def insertData(self, key, value):
        self._inserted[key] = value

    @offers("m", "s")
    def subscriber(self, key):
        raise Refusal("qi 3 cannot subscribe to an older ALMemory")


class ALVideoDevice(Service):
    def _changed(self):
        with self.body.lock:
            self.body.streaming = set(self.stage.subscriptions.values())

    @offers("s", "s", "i", "i", "i", "i")
    def subscribeCamera(self, name, camera, resolution, colour_space, rate):
        stage = self.stage
        require(camera in (0, 1) and 1 <= rate <= 30, "no such camera or rate")
        require(WIDTHS.get(resolution) == stage.width, "the simulator renders another resolution")
        require(colour_space == 9, "the stand-in has only YUV422")
        free = [handle for count in range(6) if (handle := f"{name}_{count}") not in stage.subscriptions]
        if not free or camera in stage.broken_cameras:
            return ""
        stage.subscriptions[free[0]] = camera
        self._changed()
        return free[0]

    @offers("b", "s")
    def unsubscribe(self, handle):
        known = self.stage.subscriptions.pop(handle, None) is not None
        self._changed()
        return known

    @offers("m")
    def getSubscribers(self):
        return list(self.stage.subscriptions)

    @offers("(iiiiiiriffff)", "s")
    def getImageRemote(self, handle):
        camera = self.stage.subscriptions.get(handle)
        image = None if self.stage.null_images else self.body.image(camera)
        if image is None:
            return NULL_IMAGE
        stamp, pixels, view, (height, width, _) = image
        self.stage.last_camera = camera
        left, top = view.horizontal_view / 2, view.vertical_view / 2
        pixels = pixels[: len(pixels) // 2] if self.stage.short_images else pixels
        return width, height, 2, 9, int(stamp), int(stamp % 1 * 1e6), pixels, camera, left, top, -left, -top

    def _range(self, parameter):
        if parameter not in CAMERA_RANGES[self.stage.version]:
            raise RuntimeError("this camera has no such parameter")
        return CAMERA_RANGES[self.stage.version][parameter]

    @offers("i", "i", "i")
    def getParameter(self, camera, parameter):
        self._range(parameter)
        settings = self.stage.camera_settings[camera]
        metered = METERED[parameter] * (self.stage.dimness if parameter == 17 else 1)
        return metered if settings.get(AUTOMATIC_OF[parameter], 1) else settings.get(parameter, 40)

    @offers("b", "i", "i", "i")
    def setParameter(self, camera, parameter, value):
        least, greatest = self._range(parameter)
        settings = self.stage.camera_settings[camera]
        if parameter in AUTOMATIC_OF:
            require(settings.get(AUTOMATIC_OF[parameter], 1) == 0, "the automatic is still on")
        if least <= value <= greatest:
            settings[parameter] = value
        return least <= value <= greatest


class ALMotion(Service):
    def __init__(self, stage):
        super().__init__(stage)
        self._feet = {"LLeg": "Free", "RLeg": "Free"}
        self._support = "Legs"

    @offers("m")
    def wakeUp(self):
        self.body.stiff = not self.stage.dead_motors
        return self.body.stiff if self.stage.version == "2.8" else None

    @offers("v")
    def rest(self):
        require(not self.stage.balancing, "the balancer is on")
        self.stage.rest()

    @offers("[f]", "m")
    def getStiffnesses(self, names):
        require(set(names) <= set(self.stage.joints), "no such joint")
        return [float(self.body.stiff)] * len(names)

    @offers("v", "s", "b", only=("2.1", "2.8"))
    def setBreathEnabled(self, chain, enabled):
        require(chain in ("Body", "Legs", "Arms", "LArm", "RArm", "Head"), "no such chain")

    @offers("v", "s", "b", only=("2.1", "2.8"))
    def setExternalCollisionProtectionEnabled(self, name, enabled):
        require(name in ("All", "Move", "Arms", "LArm", "RArm"), "no such name")

    @offers("v", "m", "m", "m", "b")
    def setFootSteps(self, legs, places, times, clear):
        require(not self.stage.balancing, "the balancer works only while standing")
        require(set(legs) <= {"LLeg", "RLeg"} and len(legs) == len(places) == len(times), "wrong lists")
        require(all(len(place) == 3 and isfinite(sum(place)) for place in places), "not a place")
        periods = [later - earlier for earlier, later in pairwise([0.0, *times])]
        require(all(0.42 <= period <= 0.6 for period in periods), "too quick or too slow")
        self.body.plan(list(zip(legs, places, periods, strict=True)), clear)

    @offers("m")
    def getFootSteps(self):
        with self.body.lock:
            return self.body.gait.listed(time.monotonic())

    @offers("v")
    def stopMove(self):
        self.body.plan([], clear=True)
        self._wait_for_walk()

    @offers("v")
    def waitUntilMoveIsFinished(self):
        self._wait_for_walk()

    def _wait_for_walk(self):
        while not self.body.settled:
            time.sleep(0.02)

    @offers("v")
    def moveInit(self):
        require(not self.stage.balancing, "the balancer is on")
        self.body.wait_until_idle()

    @offers("[f]", "b")
    def getRobotPosition(self, use_sensors):
        return self.body.position()

    @offers("[f]", "m", "b")
    def getAngles(self, names, use_sensors):
        names = [names] if isinstance(names, str) else names
        require(set(names) <= set(HEAD), "the stand-in has only the head's angles")
        self.body.update()
        return [self.body.head[HEAD.index(name)] for name in names]

    @offers("v", "m", "m", "f")
    def setAngles(self, names, angles, speed):
        require(list(names) == HEAD and len(angles) == 2, "the stand-in moves only the whole head")
        require(all(type(angle) is float for angle in angles) and 0 < speed <= 1, "wrong types or speed")
        least, greatest = pitch_range(angles[0])
        require(abs(angles[0]) <= 2.0857 and least - 1e-3 <= angles[1] <= greatest + 1e-3, "out of range")
        if not self.stage.aware:
            self.body.turn_head(angles, 8.27 * speed)

    @offers("[f]", "s", "i", "b")
    def getTransform(self, name, frame, use_sensors):
        require(frame in (0, 2), "the stand-in has only the torso's frame and the robot's")
        if name == "Torso":
            return transform(0.0, 0.0, 0.31, 0.0, LEAN * (frame == 2))
        require(name in ("CameraTop", "CameraBottom"), "no such sensor")
        return self.body.camera_transform(int(name == "CameraBottom"), from_torso=frame == 0)

    @offers("v", "b")
    def wbEnable(self, enabled):
        require(self.body.settled or not enabled, "the balancer works only while standing")
        require(enabled or self._support == "Legs" or not self.body.stiff, "it would be left on one foot")
        self.stage.balancing, self._support = enabled, "Legs"

    def _legs(self, name):
        require(name in ("LLeg", "RLeg", "Legs"), "no such leg")
        return ["LLeg", "RLeg"] if name == "Legs" else [name]

    @offers("v", "s", "s")
    def wbFootState(self, state, legs):
        require(state in ("Fixed", "Plane", "Free"), "no such state")
        require(state != "Free" or self._support not in ("Legs", legs), "that foot carries weight")
        self._feet |= dict.fromkeys(self._legs(legs), state)

    @offers("v", "b", "s")
    def wbEnableBalanceConstraint(self, enabled, legs):
        self._legs(legs)

    @offers("v", "s", "b")
    def wbEnableEffectorOptimization(self, effector, active):
        require(
            effector in ("All", "Arms", "Legs", "Head", "LArm", "RArm", "LLeg", "RLeg"), "no such effector"
        )

    @offers("v", "s", "f")
    def wbGoToBalance(self, legs, seconds):
        require(seconds >= 0.5, "too quick")
        require(all(self._feet[leg] == "Fixed" for leg in self._legs(legs)), "that foot is not fixed")
        self._support = legs
        time.sleep(seconds)

    @offers("v", "s", "i", "m", "i", "m", "b")
    def positionInterpolation(self, leg, frame, path, axes, times, absolute):
        require(self.stage.balancing and self._feet.get(leg) == "Free", "that foot is not free")
        require(frame == 2 and not absolute and 0 < axes < 64, "the stand-in has only relative paths")
        require(len(path) == len(times) and all(len(point) == 6 for point in path), "wrong lengths")
        require(list(times) == sorted(set(times)) and times[0] > 0, "times must rise")
        require(all(dist(point[:3], (0, 0, 0)) <= 0.1 for point in path), "out of the leg's reach")
        require(not any(path[-1]), "the foot does not return")
        points = pairwise([(0.0, [0.0] * 6), *zip(times, path, strict=True)])
        swings = [(*swing_speeds(a, b, end - start), (start + end) / 2) for (start, a), (end, b) in points]
        require(max(joint for _, joint, _ in swings) <= JOINT_SPEED, "faster than the joints can turn")
        speed, _, contact = max(swings)
        foot = Foot.LEFT if leg == "LLeg" else Foot.RIGHT
        time.sleep(contact)
        self.stage.kicks.append((self.body.strike(foot, speed), foot))
        time.sleep(times[-1] - contact)


class ALRobotPosture(Service):
    @offers("b", "s", "f")
    def goToPosture(self, name, speed):
        require(name == "StandInit" and 0 <= speed <= 1, "the stand-in has only StandInit")
        require(not self.stage.balancing, "the balancer is on")
        if not self.body.stiff or self.stage.slippery:
            return False
        self.body.turn_head((0.0, 0.0), 1.0)
        self.body.perform(Motion(posture=Posture.GET_UP))
        self.body.sitting = False
        return not self.body.senses.fallen


class ALBattery(Service):
    @offers("i", only=("2.1", "2.8"))
    def getBatteryCharge(self):
        return round(100 * self.body.robot.battery)


class ALSystem(Service):
    @offers("s")
    def systemVersion(self):
        return self.version()


class ALLeds(Service):
    @offers("v", "s", "i", "f")
    def fadeRGB(self, group, colour, seconds):
        require(group in ("FaceLeds", "ChestLeds", "FeetLeds") and 0 <= colour <= 0xFFFFFF, "no such light")
        if group != "FeetLeds":
            setattr(self.stage, "eyes" if group == "FaceLeds" else "chest", colour)


class ALAutonomousLife(Service):
    @offers("s")
    def getState(self):
        return self.stage.life

    @offers("v", "s")
    def setState(self, state):
        require(state in ("disabled", "solitary", "safeguard"), "no such state")
        if state == "disabled" and self.stage.life != state:
            self.stage.rest()
        self.stage.life = state  # awareness that an app started stays on


class ALBasicAwareness(Service):
    @offers("b", only=["2.1"])
    def isAwarenessRunning(self):
        return self.stage.aware

    @offers("v", only=["2.1"])
    def stopAwareness(self):
        self.stage.aware = self.stage.stubborn

    @offers("b", only=["2.8"])
    def isEnabled(self):
        return self.stage.aware

    @offers("v", "b", only=["2.8"])
    def setEnabled(self, enabled):
        self.stage.aware = enabled or self.stage.stubborn


def services(version):
    always = [ALMemory, ALVideoDevice, ALMotion, ALRobotPosture, ALLeds, ALBattery]
    return always if version == "1.14" else [*always, ALSystem, ALBasicAwareness, ALAutonomousLife]
