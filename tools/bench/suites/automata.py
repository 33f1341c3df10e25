"""Running a hierarchy, and sending one."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Corrections
from touchline.runtime.world import World
from touchline.tools.bench import inputs
from touchline.tools.bench.processes import on_link, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.client import Client
from touchline.tools.simulator import SimulatedRobot


def cases(folder: Path) -> Iterator[Case]:
    robot = SimulatedRobot(SteppedClock())
    world, motion = World(robot.body), Motion()
    world.update(0.0, robot.sense(), None)
    for depth in (3, 30):
        data = pack_bundle(f"level {depth - 1}", inputs.hierarchy(depth, depth))
        root = Program(data, make_repertoire(Corrections(SteppedClock()))).root
        root.enter(world)
        yield Case("pulse", "python", f"{depth} levels", partial(root.step, world, motion))
    with running_robot(folder) as client:
        for size in (20, 200):
            bundles = cycle([pack_bundle(f"level {top}", inputs.hierarchy(size, 10)) for top in (9, 19)])
            yield on_link(client, "send a bundle", f"{size} automata", partial(_send, client, bundles))


def _send(robot: Client, bundles: Iterator[bytes]) -> None:
    robot.install(next(bundles))
