"""A ten-level pulse beside the equivalent py_trees tree. Run as `python -m benchmarks.pulse`.

At each level both read a feature of their own, compare it, and descend. At the bottom is the same skill.
"""

from timeit import repeat

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector

from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Corrections
from touchline.runtime.world import World
from touchline.tools.bench.inputs import hierarchy
from touchline.tools.simulator import SimulatedRobot

DEPTH = 10


class StandIfLow(Behaviour):
    """The condition and its action in one node, which is the smallest tree that does the job."""

    def __init__(self, world, feature):
        super().__init__("stand if low")
        self.world, self.feature = world, feature

    def update(self):
        return Status.RUNNING if self.feature(self.world) <= 0.05 else Status.FAILURE


class Act(Behaviour):
    def __init__(self, world, motion, skill):
        super().__init__("act")
        self.world, self.motion, self.skill = world, motion, skill

    def update(self):
        self.skill.step(self.world, self.motion)
        return Status.RUNNING


def main():
    robot, repertoire = SimulatedRobot(SteppedClock()), make_repertoire(Corrections(SteppedClock()))
    world, motions, automata = World(robot.body), (Motion(), Motion()), hierarchy(DEPTH, DEPTH)
    world.update(0.0, robot.sense(), None)
    tree = Act(world, motions[1], repertoire.skills["walk forward"]())
    for level, automaton in enumerate(automata):
        # One feature for all levels would be read only once in a pulse.
        automaton["features"][0]["name"] = name = f"battery {level}"
        feature = repertoire.feature(name)(lambda world: world.senses.battery)
        tree = Selector(name, memory=False, children=[StandIfLow(world, feature), tree])
    root = Program(pack_bundle(automata[-1]["name"], automata), repertoire).root
    root.enter(world)
    rounds = [
        [
            min(repeat(step, number=200, repeat=3)) / 200
            for step in (lambda: root.step(world, motions[0]), tree.tick_once)
        ]
        for _ in range(20)
    ]
    assert len(root.path()) == DEPTH
    assert motions[0] == motions[1] != Motion()
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"touchline {ours * 1e6:.2f} us, py_trees {theirs * 1e6:.1f} us: {theirs / ours:.0f} times faster")


if __name__ == "__main__":
    main()
