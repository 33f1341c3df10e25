"""The stand-in as a process, and a bridge in this process that is ticked against it."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.rigs import PATIENCE, ROOT, wait_until
from touchline.naoqi_bridge import Nao
from touchline.naoqi_bridge.process import SCRIPT
from touchline.runtime.bridge import Driver, Motion, Posture
from touchline.runtime.clock import PERIOD, RealClock

PYTHON2_HOME = Path(sys.prefix) / "python2"  # .ci/needs/nao makes it
PYTHONS = {
    "python3": {},
    "python2": {
        "python": str(PYTHON2_HOME / "bin/python2.7"),
        "environment": {
            "PYTHONPATH": f"{Path(__file__).with_name('robot_python')}:{PYTHON2_HOME / 'maker'}",
            "LD_LIBRARY_PATH": str(PYTHON2_HOME / "lib"),
        },
    },
}
LEVELS = {"exposure": 100, "gain": 50, "white_balance": 4000}  # given, they save a second of metering
STOPPED = Motion(posture=Posture.HOLD)


def playing(**motion):
    return Motion(**motion, driver=Driver.BEHAVIOUR)


class StandIn(ExitStack):
    """`stand_in["body.stiff"]` reads, and assigning writes, an attribute of its Stage."""

    def __init__(self, port=0, settings=None, **options):
        super().__init__()
        described = json.dumps({"port": port, "settings": settings or {}, "layout": "open", **options})
        command = [sys.executable, "-m", "tests.nao.stand_in", described]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self.process = self.enter_context(subprocess.Popen(command, cwd=ROOT, **pipes))
        self.callback(self.process.kill)
        self.callback(self._check_refusals)
        self.port = int(self.process.stdout.readline())

    def _ask(self, *request):
        print(json.dumps(request), file=self.process.stdin)
        return json.loads(self.process.stdout.readline())

    def __getitem__(self, path):
        return self._ask("get", path)

    def __setitem__(self, path, value):
        self._ask("set", path, value)

    def do(self, path, *arguments):
        return self._ask("do", path, *arguments)

    def calls(self, *names):
        """Those that change something, as their time, name and arguments."""
        return [call for call in self["calls"] if not names or call[1] in names]

    @property
    def walks(self):
        return self["body.walks"]

    def wait_for_stride(self):
        start = self["body.robot.pose"][0]
        wait_until(lambda: self["body.robot.pose"][0] > start + 0.03)

    def seconds_to_stand(self, since):
        wait_until(lambda: not self.walks)
        return self["body.gait.landing"] - since

    def check_that_the_walk_ends(self, since):
        """Within two seconds. One step may have been on its way, and a busy stand-in may take that late."""
        wait_until(lambda: not self.walks)
        assert len([call for call in self.calls("setFootSteps") if call[0] > since]) <= 1
        assert self.seconds_to_stand(max(since, self["body.gait.planned"])) < 2

    def press_button(self):
        """A short press. It lasts for three readings, so that no delay can hide it."""
        self["press_readings"] = 3

    def kill(self):
        """Ends it, and keeps other sockets off its port. Another stand-in can still listen there."""
        self._check_refusals()
        self.process.kill()
        self.process.wait()
        keeper = self.enter_context(socket.socket())
        keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        keeper.bind(("127.0.0.1", self.port))

    def _check_refusals(self):
        if self.process.poll() is None:
            assert self["refusals"] == []


class Driven(ExitStack):
    """The real bridge and its companion."""

    def __init__(self, stand_in, **options):
        super().__init__()
        self.bridge = Nao(RealClock(), port=stand_in.port, **options)
        self.callback(self.bridge.close)
        self.senses = self.bridge.sense()

    def until(self, condition, motion=None):
        """Tick, acting only if there is a motion, until the readings meet the condition."""
        give_up = time.monotonic() + PATIENCE
        while True:
            self.senses = self.bridge.sense()
            if motion is not None:
                self.bridge.act(motion)
            if condition(self.senses):
                return self.senses
            assert time.monotonic() < give_up, f"it never came true; the fault is {self.senses.fault}"
            time.sleep(PERIOD)

    def during(self, seconds, motion=None):
        end, seen = time.monotonic() + seconds, []
        self.until(lambda senses: seen.append(senses) or time.monotonic() > end, motion)
        return seen

    def ready(self, motion=None):
        return self.until(lambda senses: senses.fault is None and not senses.busy, motion)

    def fault(self, text, motion=None):
        return self.until(lambda senses: text in (senses.fault or ""), motion).fault

    def perform(self, motion, then=None):
        """Start a job, and wait for its end."""
        self.ready()
        self.bridge.act(motion)
        return self.ready(then or playing())

    def stand(self):
        self.perform(playing())
        return self

    def findings(self):
        return {finding.check: finding for finding in self.bridge.diagnose()}


def children(process_id):
    tasks = Path(f"/proc/{process_id}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def companion_of(process_id):
    """None between two of them."""
    for child in children(process_id):
        if bytes(SCRIPT) in Path(f"/proc/{child}/cmdline").read_bytes():
            return child
    return None


def write_settings(path, stand_in, python):
    options = {"port": stand_in.port, **LEVELS, **python}
    tables = {"robot_options.environment": options.pop("environment", {}), "robot_options": options}
    lines = ['robot = "nao"']
    for name, table in tables.items():
        lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    path.write_text("\n".join(lines))
    return path
