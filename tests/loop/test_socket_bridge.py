"""The bridge over a socket, as docs/sightings.md describes it."""

import json
import re
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import ExitStack, closing, suppress
from inspect import signature
from math import dist, nan

import msgpack
import pytest
import zmq

from tests.support.rigs import ANY_PORT, ROOT, WALKER, RobotProcess, wait_until
from tests.support.sighted import Sighted
from touchline.runtime.assembly import bare_runtime
from touchline.runtime.bridge import Foot, Kick, Motion, Posture
from touchline.runtime.clock import PERIOD, RealClock, SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.settings import Settings
from touchline.runtime.socket_bridge import SocketBridge
from touchline.tools.commands import coach

PAGE = (ROOT / "docs/sightings.md").read_text()
SETTINGS = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]
REPORT, MOTION = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL))
BODY = tomllib.loads(SETTINGS)["robot_options"]["body"]


class Bench(ExitStack):
    """A robot that wants to walk, under a clock that the test moves, and the program's end of its socket."""

    def __init__(self):
        super().__init__()
        self.clock = SteppedClock()
        self.bridge = self.enter_context(closing(SocketBridge(self.clock, BODY, ANY_PORT)))
        self.runtime = bare_runtime(self.bridge, self.clock, Settings(behaviour=WALKER))
        self.runtime.supervisor.go()
        self.socket = self.connect()

    def connect(self):
        socket = self.enter_context(zmq.Context.instance().socket(zmq.DEALER))
        socket.linger, socket.rcvtimeo = 0, 30_000
        socket.connect(self.bridge.endpoint)
        return socket

    def report(self, raw=None, **changes):
        self.socket.send(raw or msgpack.packb(REPORT | {"time": self.clock.now(), "heard": 10**6} | changes))
        assert self.bridge._socket.poll(30_000)  # so that the next tick has it
        return self.tick()

    def tick(self):
        self.runtime.tick()
        self.runtime.wait()
        return msgpack.unpackb(self.socket.recv())

    @property
    def fault(self):
        return self.runtime.telemetry.status()["fault"]


@pytest.fixture
def bench(opened):
    return opened(Bench())


def test_the_messages_are_those_on_the_page(bench):
    bench.runtime.tick()
    assert "no program has reported" in bench.fault
    motion = bench.report()
    assert (motion.keys(), motion["walk"], motion["until"]) == (MOTION.keys(), [0.1, 0, 0], 0.25)
    assert bench.runtime.world.location.pose == pytest.approx(REPORT["sightings"]["pose"])


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"raw": b"\xc1"}, "not readable msgpack"),
        ({"raw": b"\x01"}, "report must be a table"),
        ({"raw": bytes(20_000)}, "at most 16384 bytes"),
        ({"version": 2}, "report.version"),
        ({"time": -0.3}, "stale"),
        ({"time": 1.7e9}, "CLOCK_MONOTONIC"),
        ({"odometry": [0, nan, 0]}, "report.odometry[1]"),
        ({"camera": [0] * 8}, "report.camera"),
        ({"sightings": {"bal": [1, 0]}}, "Did you mean 'ball'"),
        ({"sightings": {"ball": [1, "0"]}}, "sightings.ball[1]"),
        ({"fault": "left knee"}, "left knee"),
    ],
)
def test_a_bad_report_is_named_and_nothing_moves_until_a_good_one(bench, changes, named):
    assert bench.report()["walk"][0]
    for motion in (bench.report(**changes), bench.tick()):
        assert named in bench.fault
        assert (motion["walk"], motion["posture"], motion["halts"]) == ([0, 0, 0], "hold", True)
    assert bench.report()["walk"][0]


def test_silence_stops_the_robot_within_300_ms(bench):
    bench.report()
    walks = [bench.tick()["walk"][0] for _ in range(10)]
    assert 0.2 < (walks.index(0) + 1) * PERIOD < 0.3
    assert "stale" in bench.fault


def test_a_kick_counts_as_under_way_until_the_program_has_heard_of_it(bench):
    bench.report()
    bench.bridge.act(Motion(kick=Kick.SHOT))
    number = msgpack.unpackb(bench.socket.recv())["number"]
    for heard, busy in ((number - 1, True), (number, False)):
        bench.report(heard=heard)
        assert bench.runtime.world.senses.busy == busy


def test_two_programs_cannot_share_a_robot(bench):
    bench.report()
    bench.socket = bench.connect()
    assert bench.report()["walk"] == [0, 0, 0]
    assert "two programs" in bench.fault
    assert [bench.report() for _ in range(9)][-1]["walk"][0]


def test_a_press_from_before_touchline_ran_starts_nothing(bench):
    bench.runtime.supervisor.stop("waiting for go")
    bench.report(time=-60.0, button=True)  # ZeroMQ keeps what a program sends while nobody listens
    assert bench.report()["walk"] == [0, 0, 0]
    assert bench.report(button=True)["walk"][0]


def test_a_press_stops_the_robot_though_its_report_has_bad_sightings(bench):
    assert bench.report()["walk"][0]
    bench.report(button=True, sightings={"ball": [nan, 0]})
    assert bench.report()["walk"] == [0, 0, 0]


def test_it_refuses_to_listen_beyond_this_computer():
    with pytest.raises(TouchlineError, match="must be on loopback"):
        SocketBridge(SteppedClock(), BODY, "tcp://no-such-interface:5770")


def test_by_default_it_leaves_the_ports_of_the_link_the_team_and_the_console_free():
    endpoint = signature(SocketBridge).parameters["endpoint"].default
    console = next(option.default for option in coach.command.params if option.name == "port")
    assert endpoint in SETTINGS
    assert endpoint not in (DEFAULT_ENDPOINT, f"tcp://127.0.0.1:{console}")


class Field(ExitStack):
    """Three processes: touchline, the plain bridge, and our simulator in this one."""

    def __init__(self, folder):
        super().__init__()
        endpoint = f"ipc://{folder}/b"
        (config := folder / "robot.toml").write_text(SETTINGS.replace("tcp://127.0.0.1:5770", endpoint))
        self.touchline = self.enter_context(RobotProcess(folder / "robot", "--config", config))
        command = [sys.executable, ROOT / "examples/plain_bridge.py", endpoint]
        self.bridge = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.enter_context(self.bridge)
        self.sighted, self.orders, self._open = Sighted(RealClock(), body="darwin", layout="open"), [], True
        for job in (self._listen, self._simulate):
            (thread := threading.Thread(target=job)).start()
            self.callback(thread.join)
        self.callback(self.bridge.kill)
        self.callback(setattr, self, "_open", False)

    def _listen(self):
        for line in self.bridge.stdout:
            self.orders.append(json.loads(line))

    def _simulate(self):
        while self._open:
            now, motion = time.monotonic(), Motion(posture=Posture.HOLD)
            if self.orders and now < (order := self.orders[-1])["until"]:
                kick = order["kick"] and Kick(order["kick"])
                motion = Motion(
                    *order["walk"], order["look"], kick, Foot(order["foot"]), Posture(order["posture"])
                )
            self.sighted.act(motion)
            senses = self.sighted.sense()
            report = {name: getattr(senses, name) for name in ("camera", "odometry", "busy", "fallen")}
            report |= {"time": now, "sightings": senses.sightings._asdict()}
            with suppress(BrokenPipeError):
                self.bridge.stdin.write(json.dumps(report).encode() + b"\n")
            time.sleep(PERIOD)


@pytest.mark.parametrize("killed", ["touchline", "bridge"])
def test_a_plain_bridge_drives_our_simulator_until_either_side_is_killed(opened, tmp_path_factory, killed):
    assert not re.search(r"(import|from) touchline", (ROOT / "examples/plain_bridge.py").read_text())
    field = opened(Field(tmp_path_factory.mktemp("socket")))
    robot, client = field.sighted.robot, field.touchline.client
    wait_until(lambda: client.status()["ball"])
    client.go()
    wait_until(lambda: dist(robot.pose[:2], robot.truth.ball) < 0.7 and robot.velocity[0] > 0.1)
    victim = field.bridge if killed == "bridge" else field.touchline.process
    victim.kill()
    victim.wait()
    dead = time.monotonic()
    time.sleep(0.3)
    if killed == "bridge":
        client.watch()
        status = client.watch()
        assert "stale" in status["fault"]
        assert list(status["walk"]) == [0, 0, 0]
    wait_until(lambda: not any(robot.velocity))
    # By the orders' own times, which a busy machine cannot stretch.
    assert max(order["until"] for order in field.orders) < dead + 0.3 - PERIOD
