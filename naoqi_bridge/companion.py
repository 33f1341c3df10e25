"""The process that makes every NAOqi call, under the robot's Python 2.7 or under Python 3 with `qi`.

Its one argument is its settings, as a Python literal. Orders arrive on standard input, reports leave
as lines of JSON on standard error, and frames cross in shared memory. It ends when its input does. It never
reconnects: after an error it ends, and is started again.

NAOqi gets one footstep at a time, and only in answer to an order, so the walk ends by itself whatever dies.
Each kind of call has a thread and a connection of its own, so that no other kind can hold up a stop.
"""

from __future__ import division

import ast
import collections
import fcntl
import json
import math
import mmap
import os
import select
import signal
import struct
import sys
import threading
import time

# Forward, sideways, turn (NaN: stop); head yaw, pitch (NaN: hold); camera; the colours of eyes and chest;
# job number, kind; halted.
ORDER = struct.Struct("<5d5i?")
# Shared memory holds the newest slot's number, then the slots. Whoever uses slot n locks the file's byte n.
SLOTS, NO_SLOT = 3, 255
SLOTS_START, PIXELS_START = 64, 192  # bytes into the memory, and into a slot
HEADER = struct.Struct("<i17d")  # camera; field of view; three rows of the camera's transform; odometry
CALM, STAND, REST, FIRST_KICK = range(4)  # the kinds of job

LEASE = 0.3  # s without an order after which the robot stops
STEP_TIME = 0.5  # s; a little over the gait's shortest
RENEWAL = 0.09  # s between plans of the next step, which is every third tick
HALF_STANCE = 0.05  # m from between the feet to either
SENSING_PERIOD = 0.05  # s
PULSE, SLOW_PULSE = 4, 10  # sensing periods between reports of the body, and between looks at its health
QUICK_CALL, BLOCKING_CALL = 3.0, 60.0  # s after which a call is taken to hang
METERING_TIME = 1.0  # s
CAMERA_PATIENCE = 1.0  # s without a frame before subscribing afresh
FRAME_DELAY = 1 / 30  # s from a frame's stamp until it can be fetched, where that cannot be measured
HEAD_SPEED = 0.2  # of the fastest: about 1.5 rad/s
POSTURE_SPEED = 0.6
HALTED_COLOUR, PLAIN_COLOUR = 0xFF0000, 0xFFFFFF
UNTOUCHED = -1  # in place of a colour

TORSO_FRAME, ROBOT_FRAME = 0, 2
YUV422 = 9
CAMERAS = ("CameraTop", "CameraBottom")
AUTOMATICS = {"automatic exposure": 11, "automatic white balance": 12}
LEVELS = {"exposure": 17, "gain": 6, "white_balance": 33}
HEAD = ["HeadYaw", "HeadPitch"]
LIMBS = ["ShoulderPitch", "ShoulderRoll", "ElbowYaw", "ElbowRoll", "WristYaw", "Hand"]
LIMBS += ["HipYawPitch", "HipRoll", "HipPitch", "KneePitch", "AnklePitch", "AnkleRoll"]
JOINTS = HEAD + [side + joint for side in "LR" for joint in LIMBS]
KEY = "Device/SubDeviceList/%s/Sensor/Value"
BODY_KEYS = [KEY % item for item in ("ChestBoard/Button", "InertialSensor/AngleX", "InertialSensor/AngleY")]
TOUCH_KEYS = [KEY % ("Head/Touch/" + part) for part in ("Front", "Middle", "Rear")]
BATTERY_KEY = KEY % "Battery/Charge"
OWNER_KEY = "Touchline/Owner"  # whose companion is connected, with a count that shows it to be alive
KICK_KEY = "Touchline/Kick"  # the kind of job of a kick that has not been ended, or 0
SUBSCRIBER = "touchline"
STILL = (0.0, 0.0, 0.0)

Order = collections.namedtuple("Order", "walk head camera colour chest job kind halted")


class Trouble(Exception):
    """A failure of NAOqi or the robot, in words for the user."""


def plain(error):
    """One line of ASCII, since NAOqi's errors span several and have no stated encoding."""
    return " ".join("".join(each if " " <= each <= "~" else " " for each in str(error)).split())[:300]


class NaoqiSession(object):
    """One thread's way to NAOqi."""

    def __init__(self, settings, patience=QUICK_CALL):
        self.address, self.patience = (settings["host"], settings["port"]), patience
        self.pending = None  # the call under way, and the seconds that it has been seen to take
        self._services, self._session = {}, None

    def __call__(self, service, method, *arguments):
        self.pending = [service + "." + method, 0.0]
        try:
            if service not in self._services:
                self._services[service] = self._find(service)
            return getattr(self._services[service], method)(*arguments)
        except Exception as error:  # each binding has its own kinds
            raise Trouble("%s.%s failed: %s" % (service, method, plain(error)))
        finally:
            self.pending = None

    def attempt(self, *call):
        """Makes a call, and gives None if it fails."""
        try:
            return self(*call)
        except Trouble:
            return None

    def _find(self, service):
        if "naoqi" in sys.modules:
            return sys.modules["naoqi"].ALProxy(service, *self.address)
        if self._session is None:
            session = sys.modules["qi"].Session()
            session.connect("tcp://%s:%d" % self.address)
            self._session = session
        return self._session.service(service)


class FrameClock(object):
    """Turns a frame's stamp into our time. NAOqi 2.8 stamps by qi's clock, and older ones by the date."""

    def __init__(self, is_local):
        qi_clock = getattr(sys.modules.get("qi"), "clockNow", None)
        clocks = [time.time] + ([lambda: qi_clock() / 1e9] if qi_clock else [])
        self._clocks = clocks if is_local else []
        self._lags, self._fetches = collections.deque(maxlen=60), collections.deque(maxlen=60)

    def taken(self, stamp, asked, arrived):
        for clock in self._clocks:
            age = clock() - stamp
            if 0 <= age < 1:
                return time.time() - age
        # Another machine's clock: the freshest recent frame, less the quickest fetch, gives the offset.
        if self._lags and abs(arrived - stamp - self._lags[-1]) > 1:
            self._lags.clear()  # one of the clocks was set
        self._lags.append(arrived - stamp)
        self._fetches.append(abs(arrived - asked))
        return stamp + min(self._lags) - min(self._fetches) - FRAME_DELAY


class Poses(object):
    """The recent poses of one camera, each a transform followed by odometry."""

    def __init__(self):
        self._samples = collections.deque(maxlen=30)

    def add(self, moment, pose):
        if self._samples and moment <= self._samples[0][0]:
            self._samples.clear()  # the date was set back
        self._samples.appendleft((moment, pose))

    def at(self, moment):
        """The pose at a moment, or None before the first sample."""
        later, after = self._samples[0]
        for earlier, before in self._samples:
            if earlier <= moment:
                if earlier == later:
                    return before
                share = (moment - earlier) / (later - earlier)
                pose = [old + share * (new - old) for old, new in zip(before, after)]
                pose[-1] = before[-1] + share * ((after[-1] - before[-1] + math.pi) % (2 * math.pi) - math.pi)
                return pose
            later, after = earlier, before
        return None


class Cameras(object):
    """Subscribes to the cameras, and shares each frame with the pose that it was taken from."""

    def __init__(self, settings, call, report):
        self._settings, self._call, self._report = settings, call, report
        self._file = settings["memory"]
        self._memory = mmap.mmap(self._file, 0)
        self._slot_size = (len(self._memory) - SLOTS_START) // SLOTS
        self._clock = FrameClock(settings["is_local"])
        self._handles = {}
        self._is_metering_due = False
        self._metered = None  # when the automatics were switched on
        self._camera = self._stamp = self._newest = None
        self._poses = Poses()

    def run(self, wanted_camera):
        """Streams frames until `wanted_camera()` is None."""
        self.unsubscribe()
        while wanted_camera() is not None:
            try:
                self._subscribe()
                self._stream(wanted_camera)
            except ValueError as problem:
                self._report(camera=str(problem))
                self.unsubscribe()
                time.sleep(CAMERA_PATIENCE)
        self.unsubscribe()

    def meter_again(self):
        """Asks for the light to be metered again, from any thread. Frames keep coming meanwhile."""
        self._is_metering_due = True

    def unsubscribe(self):
        """Ends our subscriptions, also a killed companion's: NAOqi keeps them, and refuses a seventh."""
        for handle in self._call("ALVideoDevice", "getSubscribers") or ():
            if handle.startswith(SUBSCRIBER):
                self._call("ALVideoDevice", "unsubscribe", handle)

    def _subscribe(self):
        settings = self._settings
        mode = settings["resolution"], YUV422, settings["frame_rate"]
        for camera in settings["cameras"]:
            name = SUBSCRIBER + CAMERAS[camera]
            self._handles[camera] = self._call.attempt(
                "ALVideoDevice", "subscribeCamera", name, camera, *mode
            )
            if not self._handles[camera]:
                raise ValueError(
                    "NAOqi refuses a subscription to %s: run `nao restart` on the robot. If that camera is "
                    "broken, choose the other with `camera` in [robot_options]" % CAMERAS[camera]
                )
        if self._start_metering():
            time.sleep(METERING_TIME)
        self._fix_levels()

    def _put(self, camera, number, value):
        return self._call.attempt("ALVideoDevice", "setParameter", camera, number, value)

    def _start_metering(self):
        """Whether the settings leave any level for the camera to find."""
        if len(self._settings["levels"]) == len(LEVELS):
            return False
        for camera in self._settings["cameras"]:
            for number in AUTOMATICS.values():
                self._put(camera, number, 1)
        return True

    def _fix_levels(self):
        """Fixes exposure, gain and white balance, and reports those that a camera refuses."""
        cameras, given, put = self._settings["cameras"], self._settings["levels"], self._put
        levels, refused = {}, set()
        for name, number in LEVELS.items():
            # The lowest camera sees the most carpet.
            found = given.get(name, self._call.attempt("ALVideoDevice", "getParameter", max(cameras), number))
            if found is not None and found >= 0:
                levels[name] = found
        for camera in cameras:
            refused.update([name for name, number in AUTOMATICS.items() if not put(camera, number, 0)])
            refused.update([name for name, value in levels.items() if not put(camera, LEVELS[name], value)])
        self._report(levels=levels, refused=sorted(refused))

    def _stream(self, wanted_camera):
        period = 1 / self._settings["frame_rate"]
        due, misses, is_reported = time.time(), 0, False
        for camera in iter(wanted_camera, None):
            if self._is_metering_due:
                self._is_metering_due, self._metered = False, self._start_metering() and time.time()
            elif self._metered and abs(time.time() - self._metered) > METERING_TIME:
                self._metered = None
                self._fix_levels()
            if self._fetch(camera):
                # A little early, so that fetching creeps up to the moment at which frames appear.
                due, misses = due + 0.985 * period, 0
                if not is_reported:
                    self._report(camera=None)
                    is_reported = True
            else:
                due, misses = time.time() + period / 4, misses + 1
                if misses * period / 4 > CAMERA_PATIENCE:
                    raise ValueError(
                        "%s delivers no frames: run `nao restart` on the robot" % CAMERAS[camera]
                    )
            wait = due - time.time()
            if 0 < wait <= period:
                time.sleep(wait)
            else:
                due = time.time()

    def _fetch(self, camera):
        """Fetches and shares a frame, and says whether there was a new one."""
        if camera != self._camera:
            self._camera, self._poses = camera, Poses()
            self._sample_pose()
        asked = time.time()
        image = self._call("ALVideoDevice", "getImageRemote", self._handles[camera])
        if not image or not image[6] or (image[4], image[5]) == self._stamp:
            return False
        self._stamp, pixels = (image[4], image[5]), image[6]
        if not isinstance(pixels, (bytes, bytearray)) or len(pixels) != self._slot_size - PIXELS_START:
            raise ValueError(
                "%s sends %dx%d pixels in colour space %d as a %s of %d, which is not what was asked for: "
                "try another `resolution` in [robot_options]"
                % (CAMERAS[camera], image[0], image[1], image[3], type(pixels).__name__, len(pixels))
            )
        taken = self._clock.taken(image[4] + image[5] / 1e6, asked, time.time())
        self._sample_pose()
        pose = self._poses.at(taken)
        if pose is not None:
            self._share(
                pixels, HEADER.pack(camera, abs(image[8] - image[10]), abs(image[9] - image[11]), *pose)
            )
        return True

    def _sample_pose(self):
        asked = time.time()
        transform = self._call("ALMotion", "getTransform", CAMERAS[self._camera], ROBOT_FRAME, True)
        moment = (asked + time.time()) / 2
        self._poses.add(moment, list(transform[:12]) + list(self._call("ALMotion", "getRobotPosition", True)))

    def _share(self, pixels, header):
        for slot in range(SLOTS):
            if slot != self._newest and try_lock(self._file, slot):
                start = SLOTS_START + slot * self._slot_size
                self._memory[start : start + HEADER.size] = header
                self._memory[start + PIXELS_START : start + self._slot_size] = bytes(pixels)
                unlock(self._file, slot)
                self._memory[0:1], self._newest = struct.pack("B", slot), slot
                return


def try_lock(file, slot):
    # type: (int, int) -> bool
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
    except EnvironmentError:
        return False
    return True


def unlock(file, slot):
    # type: (int, int) -> None
    fcntl.lockf(file, fcntl.LOCK_UN, 1, slot)


def footstep(side, walk):
    """Where the left (1) or the right (-1) foot goes, as seen from the other, for a walk's three speeds."""
    forward, sideways, turn = [speed * STEP_TIME for speed in walk]
    # Feet cannot cross, so the one on that side goes sideways or turns for both, and the other follows.
    sideways, turn = [2 * each if each * side > 0 else 0.0 for each in (sideways, turn)]
    offset = side * HALF_STANCE
    return [forward - offset * math.sin(turn), sideways + offset * (1 + math.cos(turn)), turn]


class Walker(object):
    """Walks, by keeping one step planned beyond those that NAOqi has fixed, which begin within 0.8 s."""

    def __init__(self, call, wanted_walk):
        self._call, self._wanted_walk = call, wanted_walk
        self._walk = STILL  # of the last step, or None after a stop; another program may have left a walk
        self._planned, self._is_refused = 0.0, False

    def follow(self):
        walk = self._wanted_walk()
        if walk is None:
            if self._walk is not None:
                self._call("ALMotion", "stopMove")
                self._walk = None
        elif walk == STILL:
            while self._walk not in (None, STILL) and self._wanted_walk() == STILL:
                self._step()  # the last one, which brings the feet together
        elif abs(time.time() - self._planned) >= RENEWAL:
            self._step()

    def settle(self):
        self.follow()
        self._call("ALMotion", "waitUntilMoveIsFinished")
        self._walk = None

    def _step(self):
        plan = self._call("ALMotion", "getFootSteps") or ()
        walk = self._wanted_walk()  # only now, since that call may have taken long
        if walk is None:
            return
        fixed = plan[1] if len(plan) > 1 else None
        is_left = fixed[-1][0] == "RLeg" if fixed else (walk[1] or walk[2]) >= 0
        leg, place = "LLeg" if is_left else "RLeg", footstep(1 if is_left else -1, walk)
        try:
            self._call("ALMotion", "setFootSteps", [leg], [place], [STEP_TIME], True)
        except Trouble:
            if self._is_refused:
                raise
            self._is_refused = True  # that leg's step may have become fixed between the two calls
        else:
            self._walk, self._planned, self._is_refused = walk, time.time(), False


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


class Companion(object):
    def __init__(self, settings):
        self.settings = settings
        self.order = None  # until the first one, nothing may move
        self.ending = False
        self.connections = []
        self.is_owner = False
        # Python 2 polls in a wait with a timeout, so threads wait without one and are woken.
        self.wake_legs, self.wake_head, self.wake_jobs = [threading.Event() for _ in range(3)]
        self.report_lock = threading.Lock()
        self.due = None  # the last order with a job that the walk has made way for
        self.job = 0  # the number of the last one that ended
        self.sent = {}  # the head's angles and the colours that NAOqi has
        self.failures, self.failure_alarm = os.pipe()
        self.finishers = []

    def report(self, **news):
        line = (json.dumps(news) + "\n").encode("ascii")
        with self.report_lock:
            try:
                os.write(2, line)
            except OSError:
                pass  # the runtime has died, and there is still a walk to stop

    def connect(self, patience=QUICK_CALL):
        self.connections.append(NaoqiSession(self.settings, patience))
        return self.connections[-1]

    def start(self, work, *arguments):
        def guarded():
            try:
                work(*arguments)
            except Exception as error:
                if not self.ending:
                    self.report(link="NAOqi was lost (%s)" % plain(error))
                os.write(self.failure_alarm, b"!")

        thread = threading.Thread(target=guarded)
        thread.daemon = True
        thread.start()
        return thread

    def run(self):
        """Reads orders and does nothing else, so that no call can keep it from noticing their end."""
        self.start(self.begin)
        while True:
            ready = select.select([0, self.failures], [], [], LEASE)[0]
            if not ready:
                self.halt()
                continue
            # Orders are written whole, and only the newest counts.
            data = b"" if self.failures in ready else os.read(0, 2048 * ORDER.size)
            if not data:
                return self.end()
            fields = ORDER.unpack(data[-ORDER.size :])
            walk, head = [None if math.isnan(part[0]) else part for part in (fields[:3], fields[3:5])]
            self.obey(Order(walk, head, *fields[5:]))

    def obey(self, order):
        previous, self.order = self.order, order
        if order != previous or order.walk not in (None, STILL):
            self.wake_legs.set()
        if previous is None or order[1:5] != previous[1:5]:  # the head or a light
            self.wake_head.set()

    def halt(self, colour=HALTED_COLOUR):
        if self.order is not None:
            chest = min(self.order.chest, 0)  # off, if it was ours: it must not go on saying Playing
            self.obey(self.order._replace(walk=None, head=None, colour=colour, chest=chest, halted=True))

    def end(self):
        self.halt(PLAIN_COLOUR)
        self.ending = True
        for event in (self.wake_legs, self.wake_head, self.wake_jobs):
            event.set()
        for thread, patience in self.finishers:
            thread.join(patience)
        if self.is_owner:
            self.start(self.leave).join(QUICK_CALL)

    def leave(self):
        """Gives up the claim to the robot, on a new connection, in case it is an old one that failed."""
        self.is_owner = False
        time.sleep(SENSING_PERIOD)  # for a last pulse to pass
        NaoqiSession(self.settings)("ALMemory", "insertData", OWNER_KEY, "")

    def begin(self):
        while True:
            call = NaoqiSession(self.settings)
            try:
                call("ALMotion", "ping")
                text = call.attempt("ALSystem", "systemVersion") or call("ALMemory", "version")
                version = tuple(int(part) for part in text.split(".")[:2])
                if version >= (2, 0):  # among the last services to start
                    call("ALAutonomousLife", "getState")
                if self.claim(call):
                    break
                self.report(link="another touchline is connected to this robot: end it first")
            except Trouble as error:
                self.report(
                    link="cannot reach NAOqi at %s:%d: check `host` in [robot_options], or run `nao restart` "
                    "on the robot (%s)" % (call.address + (error,))
                )
            time.sleep(0.5)
        self.finishers.append((self.start(self.walk, self.connect(2 * QUICK_CALL)), QUICK_CALL))
        self.finishers.append((self.start(self.look, self.connect()), 1.0))
        self.report(version=text, mounts=[self.measure_mount(call, camera) for camera in CAMERAS])
        cameras = Cameras(self.settings, self.connect(2 * QUICK_CALL), self.report)
        self.finishers.append((self.start(cameras.run, self.wanted_camera), QUICK_CALL))
        self.finishers.append((self.start(self.work, self.connect(BLOCKING_CALL), version, cameras), 20.0))
        self.sense(call)

    def claim(self, call):
        """Whether the robot is ours. The claim is kept in NAOqi, so it holds between machines too."""
        owner = call.attempt("ALMemory", "getData", OWNER_KEY)
        if owner and owner.split()[0] != self.settings["name"]:
            time.sleep(2 * SLOW_PULSE * SENSING_PERIOD)
            if call("ALMemory", "getData", OWNER_KEY) not in (owner, ""):
                return False
        call("ALMemory", "insertData", OWNER_KEY, self.settings["name"])
        self.is_owner = True
        return True

    def measure_mount(self, call, camera):
        """How far a camera points below the head's own pitch. Heads differ, and this one may be moving."""
        before = call("ALMotion", "getAngles", "HeadPitch", True)[0]
        transform = call("ALMotion", "getTransform", camera, TORSO_FRAME, True)
        return math.asin(-transform[8]) - (before + call("ALMotion", "getAngles", "HeadPitch", True)[0]) / 2

    def wanted_camera(self):
        if self.ending:
            return None
        return self.settings["cameras"][-1] if self.order is None else self.order.camera

    def rounds(self, event):
        """Yields once at first, whenever woken, and once more after the end has begun."""
        while True:
            event.clear()
            is_last = self.ending
            yield
            if is_last:
                return
            event.wait()

    def walk(self, call):
        call("ALMotion", "ping")  # connect now, not when it matters
        legs = Walker(call, lambda: self.order.walk)
        for _ in self.rounds(self.wake_legs):
            order = self.order
            if order is None:
                continue
            if order.job == (self.due.job if self.due else 0):
                legs.follow()
            else:
                legs.settle()
                self.due = order
                self.wake_jobs.set()

    def look(self, call):
        """Keeps the head and the lights as ordered."""
        sent = self.sent
        for _ in self.rounds(self.wake_head):
            order = self.order
            if order is None:
                continue
            if order.head != sent.get("head"):
                sent["head"] = order.head
                if order.head is not None or order.kind >= FIRST_KICK or order.job == self.job:
                    angles = order.head or call("ALMotion", "getAngles", HEAD, False)
                    call("ALMotion", "setAngles", HEAD, list(angles), HEAD_SPEED)
            for group, colour in (("FaceLeds", order.colour), ("ChestLeds", order.chest)):
                if colour not in (UNTOUCHED, sent.get(group)):
                    sent[group] = colour
                    call.attempt("ALLeds", "fadeRGB", group, colour, 0.0)

    def work(self, call, version, cameras):
        """Runs the jobs, and between them takes the slow readings, which so always follow the last job."""
        jobs = Jobs(self.settings, call, version, lambda: self.order.halted)
        heat_keys = known_keys(call, [KEY % (joint + "/Temperature") for joint in JOINTS])
        battery_keys = known_keys(call, [BATTERY_KEY])
        self.report(thermometers=len(heat_keys), has_battery=bool(battery_keys))
        outcome, has_stood = None, False
        for _ in self.rounds(self.wake_jobs):
            order = self.due
            if order is not None and order.job != self.job:
                try:
                    outcome = jobs.run(order.kind)
                except Trouble as error:
                    outcome = str(error)
                if outcome is True and not has_stood:
                    has_stood = True
                    cameras.meter_again()  # it may have been switched on away from the field
                self.job = order.job
                for group in ("FaceLeds", "ChestLeds"):
                    self.sent.pop(group, None)  # Autonomous Life sets the lights as it ends
                self.wake_head.set()
            values = call("ALMemory", "getListData", heat_keys + battery_keys)
            lean = math.asin(-call("ALMotion", "getTransform", "Torso", ROBOT_FRAME, True)[8])
            # ALMemory's charge is a share by users' reports and a percentage by the manual, so 1 could be
            # full or flat. It serves only where ALBattery does not answer, as it may not in 1.14.
            percent = call.attempt("ALBattery", "getBatteryCharge") if battery_keys else 100
            battery = values[-1] if percent is None else percent / 100
            heat = max([0.0] + list(values[: len(heat_keys)]))
            self.report(health=[self.job, outcome, jobs.is_stiff(), jobs.is_lively(), lean, battery, heat])

    def sense(self, call):
        """Takes the quick readings. Their reports are also the sign that NAOqi answers."""
        keys = [OWNER_KEY] + BODY_KEYS + known_keys(call, TOUCH_KEYS)
        name, count, previous = self.settings["name"], 0, None
        while self.is_owner:
            values = call("ALMemory", "getListData", keys)
            if values[0] and values[0].split()[0] != name:
                self.is_owner = False
                raise Trouble("another touchline took the robot")
            buttons = values[1] > 0.5, len(values) > 4 and min(values[4:]) > 0.5
            if buttons != previous or count % PULSE == 0:
                self.report(body=[time.time(), buttons[0], buttons[1], max(abs(values[2]), abs(values[3]))])
            previous, count = buttons, count + 1
            if count % SLOW_PULSE == 0 and self.is_owner:
                call("ALMemory", "insertData", OWNER_KEY, "%s %d" % (name, count))
                self.pulse()
            time.sleep(SENSING_PERIOD)

    def pulse(self):
        self.wake_jobs.set()
        for connection in self.connections:
            pending = connection.pending
            if pending is not None:
                pending[1] += SLOW_PULSE * SENSING_PERIOD
                if pending[1] > connection.patience:
                    raise Trouble("%s does not return" % pending[0])


def known_keys(call, keys):
    """Those of the keys that this robot has. Asking for another is an error, so each is tried once."""
    return [key for key in keys if isinstance(call.attempt("ALMemory", "getData", key), (int, float))]


def main():
    # A service manager signals every process at once, its watchdog too, and this one must still stop the
    # walk, end a kick or sit down. A crash of our own ends it all the same, since abort() insists.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT):
        signal.signal(number, signal.SIG_IGN)
    companion = Companion(ast.literal_eval(sys.argv[1]))
    try:
        __import__("naoqi" if sys.version_info[0] == 2 else "qi")
    except ImportError as error:
        companion.report(
            link="%s cannot load NAOqi's Python package (%s): name its folder as PYTHONPATH under "
            "[robot_options.environment]" % (sys.executable, plain(error))
        )
    else:
        companion.run()
    os._exit(0)  # an orderly exit aborts if a thread is in a call


if __name__ == "__main__":
    main()
