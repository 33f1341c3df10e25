"""Odd sizes, odd strides and non-finite numbers for every kernel. Each may refuse, but not crash."""

import hashlib
from math import inf, nan
from pathlib import Path
from pkgutil import iter_modules
from random import Random
from tempfile import TemporaryDirectory, TemporaryFile
from types import SimpleNamespace

import numpy as np

from tests.automata.hierarchies import logging_repertoire, random_hierarchy, random_world
from tests.darwin.rigs import Bench, write_motions
from tests.vision.exercise import digest
from tests.vision.scenes import Scene, camera, patchwork
from touchline import ext
from touchline.darwin_bridge.config import read_config
from touchline.ext import (
    automata,
    ball,
    correction_index,
    darwin_cycle,
    decisions,
    file_dates,
    free_space,
    localisation,
    plane,
    render,
    splits,
    thumbnail,
    tracking,
    v4l2,
    vision,
    walk_delay,
)
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.field import FIELDS
from touchline.runtime.vision import Post
from touchline.runtime.vision.ball_weights import numbers, shipped
from touchline.runtime.world import Field

NUMBERS = [nan, inf, -inf, 0.0, -0.0, 5e-324, 1e-30, -1.0, 9e5, -9e5, 3e9, -3e9, 1e19, 3e38, 1e308, -1e308]
INTEGERS = [-(2**31), -1, 0, 1, 2, 3, 15, 16, 2**31 - 1, 2**63]


class Tester(Random):
    def __init__(self):
        super().__init__(0)
        self.answers, self.refusals = [], 0

    def attempt(self, function, *arguments):
        try:
            return function(*arguments)
        except (ValueError, TypeError, OverflowError, KeyError, BufferError, OSError):
            self.refusals += 1
            return None

    def call(self, function, *arguments):
        self.answers.append(self.attempt(function, *arguments))

    def spoil(self, values, chance=0.1):
        make = getattr(values, "_make", tuple)  # kernels read a named tuple by its names
        return make(self.choice(NUMBERS) if self.random() < chance else value for value in values)

    def numbers(self, count, low=-2.0, high=2.0, chance=0.1):
        return self.spoil([self.uniform(low, high) for _ in range(count)], chance)

    def floats(self, values, kind=np.float32):
        """Sometimes cut short, strided or reversed."""
        with np.errstate(over="ignore"):
            array = np.array(values, kind)
        return self.choice([array] * 8 + [array[:-1].copy(), array[:0], array[::-1], array.repeat(2)[::2]])

    def frame(self):
        width, height = self.choice([(2, 1), (2, 33), (4, 3), (6, 7), (66, 1), (130, 91)])
        frame = patchwork(self.randrange(100), (width, height))
        odd = frame[::-1], frame[::2], frame[:, ::-1], frame[:, 1:], frame[..., ::-1], frame[:0]
        return self.choice([frame, np.asfortranarray(frame), *odd])


def _ball(test):
    frames = [Scene(camera()).patterned_ball(1, 0).frame(), patchwork(0, (832, 832)), patchwork(1, (900, 40))]
    for weights in (numbers(shipped()), test.randbytes(ball.WEIGHT_BYTES)):
        finder = ball.BallFinder(weights, 0.05)
        for _ in range(60):
            frame = test.choice([test.frame(), *frames])
            view = test.choice(
                [None, camera(), test.spoil(camera(test.uniform(-1, 2), roll=test.uniform(-3, 3)))]
            )
            for function, *arguments in ((finder.find, view),) * 2 + ((finder.blobs, test.choice(INTEGERS)),):
                test.call(function, frame, *arguments)
            test.call(finder.judge, frame, test.numbers(3, -20, 200))


def _vision(test):
    scanner = vision.Scanner(Field())
    for _ in range(400):
        test.call(scanner.__init__, test.spoil(Field()))
        view = test.spoil(camera(test.uniform(-1, 2), roll=test.uniform(-3, 3)))
        test.call(lambda frame, view: scanner.scan(frame, view)[2].tolist(), test.frame(), view)
        test.call(scanner.free_rows, test.frame(), view)
        for function in (vision.to_ground, vision.to_pixel):
            test.call(function, view, test.choice(INTEGERS), 240, *test.numbers(3))
    test.answers.append(digest(vision.Scanner))


def _splits(test):
    def samples_in_leaves(labels, columns):
        splitter, waiting, rows = splits.Splitter(labels, columns), 1, []
        while waiting:
            split = splitter.split(lambda options: options[-1][-1])
            waiting += sum(map(bool, split[1])) - 1 if split else -1
            rows += [] if split else splitter.rows()
        return sorted(rows)

    for _ in range(200):
        size = test.choice([0, 1, 2, 5, 300])
        labels = [test.choice(INTEGERS) if test.random() < 0.002 else test.randrange(2) for _ in range(size)]
        columns = [
            (kind, test.choice(NUMBERS), [each for each in test.numbers(size + 9) if abs(each) != inf][:size])
            for kind in test.choices(["continuous", "angle", "category"], k=test.randrange(4))
        ]
        test.call(samples_in_leaves, labels, columns)


def _file_dates(test):
    for paths in ((), (b"", b"/", b"x" * 5000, b"a\0b"), ("/",), (None,), None):
        test.call(lambda paths: len(file_dates.dates_of(paths)), paths)


def _thumbnail(test):
    for _ in range(600):
        test.call(thumbnail.shrink, test.frame(), test.choice([*INTEGERS, 7, 64]))
    test.call(thumbnail.shrink, None, 16)


def _free_space(test):
    sweep, obstacles = free_space.Sweep(), free_space.Obstacles()
    for tick in range(1500):
        points = [(*test.numbers(2), *test.spoil([test.randrange(3)])) for _ in range(test.randrange(20))]
        boundary = test.floats([value for point in points for value in point])
        test.call(sweep.add, boundary, *test.numbers(3))
        test.call(obstacles.update, *test.spoil([tick / 30]), test.numbers(3), boundary)
        test.call(obstacles.free_bearing, *test.numbers(3, 0, 1.5))
    test.call(sweep.add, None, 0, 0, 0)
    test.call(sweep.slots)
    test.call(obstacles.load, obstacles.save())


def _walk_delay(test):
    for _ in range(10):
        delay = walk_delay.WalkDelay(*test.numbers(3, 0, 1))
        for tick in range(150):
            odometry = test.numbers(3, 0, 0.01, 0.01)
            test.call(delay.update, *test.spoil([tick / 30], 0.01), odometry, test.random() < 0.99)
            test.call(delay.order, *test.numbers(3))
            test.call(delay.ahead)
        test.call(delay.load, delay.save() | {"best": test.choice(INTEGERS)})
        test.call(delay.update, 0.0, None, True)


def _localisation(test):
    for _ in range(40):
        localiser = test.attempt(localisation.Localiser, test.spoil(test.choice(list(FIELDS.values())), 0.05))
        chance = test.choice([0.002, 0.05])
        for tick in range(120 if localiser else 0):
            if test.random() < 0.02:
                test.call(localiser.place, test.numbers(3), *test.numbers(2, 0, 1))
                test.call(
                    localiser.expect, [test.numbers(3, chance=0.01) for _ in range(tick % 26)], 0.5, tick % 2
                )
                test.call(localiser.mirror)
            posts = [
                Post(
                    test.choice(["yellow", "blue", "white"]),
                    0,
                    0,
                    side,
                    test.numbers(2, -4, 4, chance),
                    0,
                    side is None,
                )
                for side in test.choices(["left", "right", None], k=test.randrange(7))
            ]
            sight = SimpleNamespace(
                posts=posts, lines=test.floats(test.numbers(test.randrange(70), 0, 3, chance))
            )
            now, *odometry = test.spoil([tick / 4, tick / 100, 0, tick / 20], chance)
            test.call(
                localiser.update,
                now,
                odometry,
                test.spoil(camera(), chance),
                sight,
                {"yellow": 1, "blue": -1},
                test.numbers(2),
            )
            test.call(localiser.estimate)
            if tick % 40 == 0:
                test.call(localiser.load, localiser.save())


def _tracking(test):
    trail, memory = tracking.Trail(), tracking.RobotMemory(["red", "blue"])
    for tick in range(1500):
        now, *odometry = test.spoil([tick / 30, tick / 100, 0, tick / 200], 0.01)
        seen = [
            SimpleNamespace(
                position=test.numbers(2, -4, 4), jersey=test.choice([None, "red", "blue"] * 9 + [7])
            )
            for _ in range(test.randrange(9))
        ]
        test.call(memory.update, now, SimpleNamespace(odometry=odometry, camera=test.spoil(camera())), seen)
        test.call(memory.recall, now, odometry)
        test.call(trail.add, now, test.spoil([tick / 30, 0], 0.02))
        test.call(trail.velocity, now, odometry[2])
        for part in (trail, memory) if tick % 100 == 0 else ():
            test.call(part.load, part.save() * test.choice([1, 1, 3]))


def _render(test):
    pattern = render.Pattern(np.full((128, 128, 3), 200, np.uint8))
    for width, height in [(2, 2), (6, 3), (66, 17), (3, 3), (0, 0), (-2, 4), (4098, 2)]:
        renderer = test.attempt(render.Renderer, width, height, 6.0, 0)
        for _ in range(300 if renderer else 0):
            frame = np.zeros((height, width, 2), np.uint8)
            rows = [
                test.spoil([test.randrange(6), *test.numbers(4, 0, 3, 0), 0, 0.5, 90, 100, 110], 0.03)
                for _ in range(test.randrange(8))
            ]
            view, given = test.spoil(camera(0.4), 0.05), test.choice([frame] * 9 + [frame[:, ::-1]])
            figure = test.attempt(render.Figure, np.array(rows).reshape(-1, 10))
            figures = [(figure, test.numbers(3, -0.5, 0.5, 0.03))]
            test.call(pattern.roll_to, *test.numbers(3, 0.1, 2))
            test.call(renderer.render, given, view, figures, (0, 128, 255), pattern)
            test.call(frame.tobytes)


def _correction_index(test):
    for _ in range(50):
        test.call(
            lambda *settings: len(correction_index.CorrectionIndex(*settings)), *test.numbers(3, 0, 1, 0.3)
        )
    index = correction_index.CorrectionIndex()
    for number in range(6000):
        slots = test.choice([test.numbers(15, 0, 6, 0.01), test.numbers(15, 1, 1.01, 0), (2.0,) * 15])
        slots = test.choice([slots, test.floats(slots), test.floats(slots, np.float64)])
        goal_slot = test.choice([7] * 20 + INTEGERS)
        test.call(index.match, slots, goal_slot)
        test.call(index.add, test.choice([number] * 50 + INTEGERS), slots, goal_slot)
    for number in test.sample(range(6000), 6000):
        test.call(index.remove, number)


def _decisions(test):
    features = {"y": ("continuous", 0.2), "heading": ("angle", 0.5), "side": ("category", 0)}
    index = decisions.FeatureIndex(decisions.DecisionLog(None, 4), "dive", ["stay"], features, ValueError)
    entries = []
    for number in range(4000):
        values = dict(
            zip(features, [*test.numbers(2, -4, 4), test.choice([None, "a", *INTEGERS])], strict=True)
        )
        test.call(lambda values: index.decide(values, "stay").correction, values)
        entries.append(test.attempt(index.entry, test.choice([number] * 50 + INTEGERS), values, "stay"))
        test.call(index.add, entries[-1])
    for entry in test.choices(entries, k=12000):
        test.call(index.remove, entry)


def _automata(test):
    program = Program(pack_bundle("a2(red, blue)", random_hierarchy(test, 3)), logging_repertoire([]))
    program.root.enter(random_world(test, 0))
    for tick in range(1000):
        world = random_world(test, *test.spoil([tick]))
        test.call(program.root.step, world, None)
        test.call(program.root.switch, test.choice(INTEGERS), world)
        test.call(
            automata.any_within, bytes(test.randrange(50)), [*test.numbers(test.choice([0, 1, 3, 129]))], 1
        )
        test.call(automata.on_circle, *test.numbers(1))
    for _ in range(2000):
        limit = test.choice([{"at_most": test.choice(NUMBERS)}, {"arc": test.numbers(2, chance=0.5)}])
        links = {key: test.choice([1] * 40 + INTEGERS) for key in ("yes", "no", "missing")}
        tree = [{"feature": test.choice([0] * 40 + INTEGERS), **limit, **links}, {"to": "start"}]
        if trees := test.attempt(automata.Trees, ["start"], 1, {"start": tree}):
            test.call(
                trees.leaf, test.choice([0] * 9 + INTEGERS), test.numbers(test.randrange(3), chance=0.5)
            )
            test.call(trees.branch, 0, test.choice(INTEGERS), test.choice(NUMBERS))


def _plane(test):
    for function in (plane.to_local, plane.to_outer) * 300:
        kind = test.choice([tuple, list, np.array, repr])
        test.call(
            function, kind(test.numbers(test.choice([0, 2, 3, 3, 8]))), test.numbers(test.choice([1, 2, 2]))
        )
    for _ in range(100):
        test.call(plane.clamp, *test.numbers(2))
        test.call(plane.within, [test.numbers(test.choice([1, 2, 3]))], test.numbers(2), *test.numbers(1))
    for function in (plane.direction_from, plane.in_plain_view) * 300:
        test.call(function, test.spoil(camera()), test.numbers(test.choice([1, 2, 2])))


def _darwin_cycle(test):
    gait = read_config(None).gait
    for _ in range(60):
        spoiled = dict(zip(gait, test.spoil(gait.values(), 0.02), strict=True))
        test.call(darwin_cycle.trace_gait, spoiled, test.numbers(3, -0.02, 0.02), test.choice([-1, 0, 90]))
        test.call(darwin_cycle.top_speeds, spoiled)
        frame = test.choices(INTEGERS[:-1], k=20), [32] * 20, *test.choices([-1, 0, 1, 2, 9, 40], k=3)
        test.call(darwin_cycle.trace_script, [frame], test.numbers(20, 0, 4095))
    with TemporaryDirectory() as folder, Bench(Path(folder), write_motions(Path(folder, "motions"))) as bench:
        bench.open().stand()
        for _ in range(100):
            forward, sideways, turn, *look = test.numbers(5)
            bench.run(0.05, forward=forward, sideways=sideways, turn=turn, look=tuple(look))
            test.attempt(bench.motor.camera_at, *test.numbers(1, chance=0.8))


def _v4l2(test):
    """No camera answers, so this reaches each request and its refusal."""
    with TemporaryFile() as file:
        for number in INTEGERS:
            for function in (v4l2.start, v4l2.take):
                test.call(function, file.fileno())
            for function in (v4l2.set_rate, v4l2.control_range, v4l2.request_buffers, v4l2.give_back):
                test.call(function, file.fileno(), number)
            for function in (v4l2.set_format, v4l2.set_control):
                test.call(function, file.fileno(), number, number)
    for _ in range(60):
        test.call(lambda frame: v4l2.turn(frame).hex(), test.frame())
        test.call(v4l2.mean_luma, test.frame())


EXERCISES = [
    _darwin_cycle,
    _v4l2,
    _automata,
    _ball,
    _correction_index,
    _decisions,
    _file_dates,
    _free_space,
    _localisation,
    _plane,
    _render,
    _splits,
    _thumbnail,
    _tracking,
    _vision,
    _walk_delay,
]


def exercise_all():
    """A digest of the answers."""
    # A source tree can hold the module of a kernel that has since been deleted. A bundle has no sources.
    sources = {path.stem for path in Path(ext.__path__[0]).iterdir() if path.suffix in (".pyx", ".cpp")}
    kernels = sources or {module.name for module in iter_modules(ext.__path__)}
    unmatched = kernels ^ {exercise.__name__[1:] for exercise in EXERCISES}
    assert not unmatched, f"each kernel needs an exercise: {unmatched}"
    results = hashlib.sha256()
    for exercise in EXERCISES:
        test = Tester()
        exercise(test)
        assert test.answers and test.refusals, exercise
        results.update(repr((test.answers, test.refusals)).encode())
    return results.hexdigest()
