"""The world model, from our own vision and from a bridge's sightings."""

from collections.abc import Iterator
from contextlib import closing
from math import sin
from pathlib import Path
from random import Random
from time import sleep

import msgpack
import zmq

from touchline.runtime.bridge import Motion, Sightings
from touchline.runtime.clock import PERIOD, RealClock, SteppedClock
from touchline.runtime.control.agent import NO_READINGS
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.runtime.socket_bridge import VERSION, SocketBridge
from touchline.runtime.vision import Vision
from touchline.runtime.vision.sightings import MAX_POSTS, MAX_ROBOTS, MAX_SECTORS
from touchline.runtime.world import World
from touchline.tools.bench import inputs
from touchline.tools.bench.timing import Case

TICKS = 120  # of a walk
BODY = {
    "max_forward": 0.2,
    "max_sideways": 0.05,
    "max_turn": 0.4,
    "max_look_yaw": 1.5,
    "kick_spot": [0.2, 0.05],
}


def _localising(name: str, others: int) -> Case:
    """Each run starts lost, and takes in the same walk with a sweeping head."""
    clock, field, walk = SteppedClock(), Field.named(name), []
    robot, eyes = inputs.robot_among(others, field, clock), Vision(field=field)
    for tick in range(TICKS):
        clock.wait_needed(tick * PERIOD)
        senses = robot.sense()
        walk.append(
            (clock.now(), senses._replace(frame=None), inputs.kept(eyes.see(senses.frame, senses.camera)))
        )
        robot.act(Motion(forward=0.1, look=(sin(tick / 15), 0.3)))

    def follow() -> None:
        world = World(robot.body, field=field)
        for each in walk:
            world.update(*each)

    return Case("localise and track", "python", f"{name}, {others} others", follow, TICKS)


def _sightings(posts: int, robots: int, sectors: int) -> Sightings:
    random = Random(0)

    def place() -> tuple[float, float]:
        return random.uniform(0.5, 4), random.uniform(-2, 2)

    seen = [(*place(), "white") for _ in range(posts)], [(*place(), "red") for _ in range(robots)]
    return Sightings(place(), *seen, [random.uniform(1, 6) for _ in range(sectors)], Pose(-2.0, 0.0, 0.0))


def _through_a_socket(folder: Path, what: str, sightings: Sightings) -> Iterator[Case]:
    clock, endpoint = RealClock(), f"ipc://{folder}/bridge"
    report = {"version": VERSION, "heard": 0, "camera": NO_READINGS.camera, "odometry": Pose()}
    report["sightings"] = sightings._asdict()
    with (
        closing(SocketBridge(clock, BODY, endpoint)) as bridge,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as program,
    ):
        program.linger, program.rcvtimeo = 0, 60_000
        program.connect(endpoint)

        def exchange() -> None:
            program.send(msgpack.packb(report | {"time": (sent := clock.now())}))
            while (senses := bridge.sense()).sightings is None and clock.now() < sent + 1:
                sleep(0)
            bridge.act(Motion())
            if senses.sightings is not None:  # or else the computer was too busy, and it came late
                program.recv()

        yield Case("a report and its motion", "socket", what, exchange)


def cases(folder: Path) -> Iterator[Case]:
    for name, others in (("spl-2010", 0), ("spl", 0), ("spl", 9)):
        yield _localising(name, others)
    for size in ((2, 2, 15), (MAX_POSTS, MAX_ROBOTS, MAX_SECTORS)):
        sightings, what = _sightings(*size), f"{size[1]} robots, {size[2]} sectors"
        agents = inputs.Agents(sightings)
        agents.add(Settings(field=Field.named("spl")))
        yield Case("tick on sightings", "python", what, agents.tick)
        yield from _through_a_socket(folder, what, sightings)
