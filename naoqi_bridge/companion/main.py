"""Joins the companion's parts, and hands the orders to them.

Each kind of call has a thread and a connection of its own, so that no other kind can hold up a stop.
"""

import ast
import itertools
import os
import select
import signal
import sys
import time

from .cameras import Cameras
from .claim import Claim
from .face import Face
from .jobs import Jobs
from .levels import Levels
from .orders import HALTED_COLOUR, ORDER, PLAIN_COLOUR, STILL, newest_order
from .poses import measure_mount
from .sensors import BodySensors, HealthSensors
from .session import BLOCKING_CALL, CAMERAS, QUICK_CALL, NaoqiSession, Trouble, plain
from .threads import Threads
from .walker import Walker

SENSING_PERIOD = 0.05  # s
PULSE = 4  # sensing periods between reports of the body
SLOW_PULSE = 0.5  # s between renewals of the claim, and between looks at the health and for calls that hang


class Companion(object):
    """The newest order, and the threads that follow it."""

    def __init__(self, settings):
        self.settings, self.threads, self.claim = settings, Threads(), Claim(settings["name"])
        self.report = self.threads.report
        self.order = None  # until the first one, nothing may move
        self.due = None  # the last order with a job that the walk has made way for
        self.job = 0  # the number of the last one that ended
        self.sessions = []
        self.legs_alarm, self.face_alarm, self.jobs_alarm = [self.threads.alarm() for _ in range(3)]
        self.legs_call = self.session(2 * QUICK_CALL)
        self.legs, self.face = Walker(self.legs_call, lambda: self.order.walk), Face(self.session())

    def session(self, patience=QUICK_CALL):
        """A way to NAOqi whose calls are watched for hanging. It connects at its first call."""
        self.sessions.append(NaoqiSession(self.settings, patience))
        return self.sessions[-1]

    def run(self):
        """Reads orders and does nothing else, so that no call can keep it from noticing their end."""
        self.threads.start(self.begin)
        while True:
            ready = select.select([0, self.threads.failures], [], [], self.settings["lease"])[0]
            if not ready:
                self.halt()
                continue
            data = b"" if self.threads.failures in ready else os.read(0, 2048 * ORDER.size)
            if not data:
                return self.end()
            self.obey(newest_order(data))

    def obey(self, order):
        previous, self.order = self.order, order
        if order.walk in (None, STILL):
            if previous is None or (order.walk, order.job) != (previous.walk, previous.job):
                self.legs_alarm.ring()
        elif self.legs.is_due() or order.job != self.job:
            self.legs_alarm.ring()
        if previous is None or order[1:5] != previous[1:5]:  # the head or a light
            self.face_alarm.ring()

    def halt(self, colour=HALTED_COLOUR):
        if self.order is not None:
            chest = min(self.order.chest, 0)  # off, if it was ours: it must not go on saying Playing
            self.obey(self.order._replace(walk=None, head=None, colour=colour, chest=chest, halted=True))

    def end(self):
        self.halt(PLAIN_COLOUR)
        self.threads.end()
        if self.claim.is_held:
            # On a new connection, in case it is an old one that failed.
            self.threads.start(self.claim.give_up, NaoqiSession(self.settings)).join(QUICK_CALL)

    def begin(self):
        call, version = self.reach_naoqi()
        start = self.threads.start_awaited
        start(QUICK_CALL, self.walk)
        start(1.0, self.look)
        self.report(version=version, mounts=[measure_mount(call, camera) for camera in CAMERAS])
        camera_call = self.session(2 * QUICK_CALL)
        levels = Levels(self.settings, camera_call, self.report)
        start(QUICK_CALL, Cameras(self.settings, camera_call, self.report, levels).run, self.wanted_camera)
        start(20.0, self.work, self.session(BLOCKING_CALL), release_of(version), levels)
        self.sense(call)

    def reach_naoqi(self):
        """Waits until NAOqi has started and the robot is ours. Gives a session, and NAOqi's version."""
        while True:
            call = NaoqiSession(self.settings)
            try:
                call("ALMotion", "ping")
                version = call.attempt("ALSystem", "systemVersion") or call("ALMemory", "version")
                if release_of(version) >= (2, 0):  # among the last services to start
                    call("ALAutonomousLife", "getState")
                if self.claim.take(call):
                    return call, version
                self.report(link="another touchline is connected to this robot: end it first")
            except Trouble as error:
                self.report(
                    link="cannot reach NAOqi at %s:%d: check `host` in [robot_options], or run `nao restart` "
                    "on the robot (%s)" % (call.address + (error,))
                )
            time.sleep(0.5)

    def wanted_camera(self):
        if self.threads.are_ending:
            return None
        return self.settings["cameras"][-1] if self.order is None else self.order.camera

    def walk(self):
        self.legs_call("ALMotion", "ping")  # connect now, not when it matters
        for _ in self.threads.rounds(self.legs_alarm):
            order = self.order
            if order is None:
                continue
            if order.job == (self.due.job if self.due else 0):
                self.legs.follow()
            else:
                self.legs.settle()
                self.due = order
                self.jobs_alarm.ring()

    def look(self):
        for _ in self.threads.rounds(self.face_alarm):
            if self.order is not None:
                self.face.follow(self.order, self.job)

    def work(self, call, release, levels):
        """Runs the jobs, and between them takes the slow readings, which so always follow the last job."""
        jobs = Jobs(self.settings, call, release, lambda: self.order.halted)
        sensors = HealthSensors(call, self.report)
        outcome, has_stood = None, False
        for _ in self.threads.rounds(self.jobs_alarm):
            order = self.due
            if order is not None and order.job != self.job:
                try:
                    outcome = jobs.run(order.kind)
                except Trouble as error:
                    outcome = str(error)
                if outcome is True and not has_stood:
                    has_stood = True
                    levels.meter_again()  # it may have been switched on away from the field
                self.job = order.job
                self.face.forget_lights()  # Autonomous Life sets them as it ends
                self.face_alarm.ring()
            readings = sensors.read()
            self.report(health=[self.job, outcome, jobs.is_stiff(), jobs.is_lively()] + readings)

    def sense(self, call):
        """Takes the quick readings. Their reports are also the sign that NAOqi answers."""
        sensors, previous, pulsed = BodySensors(call), None, time.time()
        for count in itertools.count(1):
            if not self.claim.is_held:
                return
            owner, buttons, tilt = sensors.read()
            self.claim.check(owner)
            if buttons != previous or count % PULSE == 0:
                self.report(body=[time.time()] + buttons + [tilt])
            previous = buttons
            if abs(time.time() - pulsed) >= SLOW_PULSE:  # by the clock, since calls may be slow
                pulsed = time.time()
                self.claim.renew(call)
                self.jobs_alarm.ring()
                for session in self.sessions:
                    session.watch(SLOW_PULSE)
            time.sleep(SENSING_PERIOD)


def release_of(version):
    return tuple(int(part) for part in version.split(".")[:2])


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
