"""Checks the computer that touchline is to run on, and times a tick there. It opens no bridge."""

import os
import re
import tempfile
import time
from array import array
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from math import dist
from pathlib import Path
from typing import Any

import zmq

from touchline.ext.automata import Trees
from touchline.ext.correction_index import CorrectionIndex
from touchline.ext.render import Figure, Renderer, Shape
from touchline.runtime.assembly import bare_runtime
from touchline.runtime.bridge import Body, Camera, Kick, Motion, Senses
from touchline.runtime.checkup.findings import Finding, Verdict, judge
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.corrections import table
from touchline.runtime.data.files import expanded
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.runtime.vision import Vision

OLDEST_SUPPORTED_LINUX = "3.2"  # by the robot bundle's C library
REPEATS = 30
BALL = 1.0, 0.1  # m
SHAPES = [
    (Shape.SPHERE, *BALL, 0.043, 0, 0, 0.086, 135, 66, 199),
    (Shape.PATCH, -4, -3, 4, 3, 0, 0, 94, 108, 95),
    (Shape.PATCH, 1.5, -2, 1.55, 2, 0, 0, 215, 128, 128),
    (Shape.PILLAR, 3, 0.7, 0.05, 0, 0, 0.85, 185, 46, 153),
    (Shape.PILLAR, 3, -0.7, 0.05, 0, 0, 0.85, 185, 46, 153),
    (Shape.PILLAR, 1.8, -0.1, 0.15, 0, 0, 0.45, 215, 128, 128),
]


class FixedScene:
    """A bridge that shows one drawn frame: a ball, a line, a robot and a goal."""

    body = Body("fixed scene", 0.12, 0.05, 0.35, 2.0, (0.18, 0.05), dict.fromkeys(Kick, 1.0))

    def __init__(self) -> None:
        camera = Camera(0.0, 0.0, 0.5, 0.0, 0.35, 0.0, 1.06, 0.83)
        frame = memoryview(bytearray(240 * 320 * 2)).cast("B", (240, 320, 2))
        numbers = memoryview(array("d", [number for shape in SHAPES for number in shape])).cast("B")
        figure = Figure(numbers.cast("d", (len(SHAPES), 10)))
        Renderer(320, 240, 6.0, 0).render(frame, camera, [(figure, Pose())], (140, 128, 128))
        self._senses = Senses(frame, camera, Pose())

    def sense(self) -> Senses:
        return self._senses

    def act(self, motion: Motion) -> None:
        pass

    def close(self) -> None:
        pass


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise TouchlineError(fault)


def _linux() -> Finding:
    release = os.uname().release
    supported = _numbers(release) >= _numbers(OLDEST_SUPPORTED_LINUX)
    cure = f"the C library supports {OLDEST_SUPPORTED_LINUX} or later; if a check below fails, upgrade Linux"
    return judge("linux", supported, release, cure, Verdict.WARNING)


def _numbers(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)[:2]]


def _kernels() -> str:
    frame, camera, *_ = FixedScene().sense()
    sight = Vision().see(frame, camera)
    _require(sight.ball and sight.ball.position and dist(sight.ball.position, BALL) < 0.1, "no ball was seen")
    _require(len(sight.posts) == 2, "no goal was seen")
    index = CorrectionIndex()
    index.add(1, [1.0] * 15, 7)
    index.add(2, [2.0] * 15, 7)
    _require(index.match([2.0] * 15, 8) == (2, 1.0), "the wrong correction was found")
    tree: list[dict[str, Any]] = [
        {"feature": 0, "at_most": 0.5, "yes": 1, "no": 2, "missing": 1},
        {"to": "start"},
        {"to": "done"},
    ]
    _require(Trees(["start", "done"], 1, {"start": tree}).leaf(0, [0.6]) == 2, "an automaton went astray")
    return "vision, correction lookup and automata give the right answers"


def _clock() -> str:
    overshoots = []
    for _ in range(5):
        due = time.monotonic() + PERIOD
        time.sleep(PERIOD)
        overshoots.append(time.monotonic() - due)
    _require(min(overshoots) > -0.001, "sleeps end early by the monotonic clock")
    _require(min(overshoots) < PERIOD, "every sleep ends more than a tick late")
    return f"sleeps end at most {1000 * max(overshoots):.1f} ms late"


def _storage(data_dir: Path) -> str:
    # Beside the real store, which may be in use. A folder made here could belong to the wrong user.
    data_dir = expanded(data_dir).absolute()
    folder = next(each for each in (data_dir, *data_dir.parents) if each.exists())
    with tempfile.TemporaryDirectory(prefix=".self-test-", dir=folder) as scratch:
        with closing(Store(Path(scratch))) as store:
            started = time.monotonic()
            written = store.write(partial(table.match_settings, configured={"scale": 2.5}))
            seconds = time.monotonic() - started
        with closing(Store(Path(scratch))) as store:
            _require(store.read(partial(table.match_settings, configured={})) == written, "a write was lost")
    disk = os.statvfs(folder)
    free = disk.f_bavail * disk.f_frsize / 1e6
    return f"a durable write in {folder} takes {1000 * seconds:.0f} ms; {free:,.0f} MB are free"


def _link() -> str:
    with zmq.Context() as context, context.socket(zmq.PULL) as robot, context.socket(zmq.PUSH) as coach:
        robot.linger = coach.linger = 0
        robot.curve_server = True
        coach.curve_serverkey, robot.curve_secretkey = zmq.curve_keypair()
        coach.curve_publickey, coach.curve_secretkey = zmq.curve_keypair()
        coach.connect(f"tcp://127.0.0.1:{robot.bind_to_random_port('tcp://127.0.0.1')}")
        coach.send(b"go")
        _require(robot.poll(10_000) and robot.recv() == b"go", "no message came through the loopback address")
    return f"ZeroMQ {zmq.zmq_version()} carries an encrypted message"


def _stages() -> dict[str, Callable[[], object]]:
    clock, bridge = SteppedClock(), FixedScene()
    runtime, senses = bare_runtime(bridge, clock), bridge.sense()
    runtime.supervisor.go()
    sight = runtime.agent.vision.see(senses.frame, senses.camera)
    return {
        "vision": lambda: runtime.agent.vision.see(senses.frame, senses.camera),
        "world": lambda: runtime.world.update(clock.now(), senses, sight),
        "behaviour": lambda: runtime.supervisor.step(runtime.world, None),
        "telemetry": runtime.telemetry.packed_status,
    }


def _speed() -> str:
    costs = {}
    for name, stage in _stages().items():
        started = time.thread_time()  # other programs' time does not count
        for _ in range(REPEATS):
            stage()
        costs[name] = (time.thread_time() - started) / REPEATS
    total, parts = sum(costs.values()), ", ".join(f"{name} {1000 * cost:.2f}" for name, cost in costs.items())
    detail = f"{1000 * total:.2f} ms of each {1000 * PERIOD:.1f} at 320x240: {parts}"
    _require(total < PERIOD, detail)
    return detail


def check_computer(settings: Settings, processor: str) -> Generator[Finding, None, None]:
    yield Finding("processor", Verdict.PASSED, processor)
    yield _linux()
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("kernels", _kernels, "build the robot bundle afresh, and copy all of it"),
        ("clock", _clock, "end the programs that load the processor, or boot with another clocksource"),
        ("storage", partial(_storage, settings.data_dir), "name a data folder on a writable disk with room"),
        ("link", _link, "bring up the loopback interface"),
        ("tick", _speed, "set the processor to its full speed"),
    ]
    for name, check, cure in checks:
        try:
            yield Finding(name, Verdict.PASSED, check())
        except Exception as error:
            yield Finding(name, Verdict.FAILED, describe(error), cure)
