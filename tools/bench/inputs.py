"""Seeded inputs."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping
from itertools import cycle
from math import pi
from pathlib import Path
from random import Random
from typing import Any, cast

from touchline.runtime.assembly import make_agent
from touchline.runtime.automata.bundle import Automaton, FeatureSpec
from touchline.runtime.bridge import Motion, Senses, Sightings
from touchline.runtime.clock import PERIOD, Clock, SteppedClock
from touchline.runtime.control.agent import NO_READINGS, Agent
from touchline.runtime.corrections import CATEGORY, Correction, Corrections, Feature, FeatureCorrection, angle
from touchline.runtime.corrections.features import Value
from touchline.runtime.corrections.points import FeaturePoint
from touchline.runtime.fan import MAX_DISTANCE, SLOTS
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.runtime.skills import Skill, Status
from touchline.runtime.team.radio import Radio
from touchline.runtime.vision import Sight
from touchline.runtime.world import World
from touchline.tools.library import Library
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.bodies import MODELS

SIZES = (320, 240), (1012, 760)  # of frames
FEATURES = [
    FeatureSpec(name="distance(ball)", kind="continuous"),
    FeatureSpec(name="bearing(ball)", kind="angle"),
    FeatureSpec(name="way clear", kind="category"),
]
STATES = ["stand", "turn left", "turn right", "walk forward"]
KEEPER_FEATURES: dict[str, float | Feature] = {"ball y": 0.2, "ball speed": 0.5}
MIXED_FEATURES: dict[str, float | Feature] = {
    **KEEPER_FEATURES,
    "ball x": 0.3,
    "room": 0.4,
    "heading": angle(0.3),
    "half": CATEGORY,
}
DIVES = ("left", "right", "stay")


def random_fans(count: int, seed: int = 0) -> list[tuple[list[float], int]]:
    random = Random(seed)
    return [
        ([round(random.uniform(0.2, MAX_DISTANCE), 3) for _ in range(SLOTS)], random.randrange(SLOTS))
        for _ in range(count)
    ]


def random_situations(names: Iterable[str], count: int, seed: int = 0) -> list[dict[str, Value]]:
    """Values for some of MIXED_FEATURES. The room is missing in one of ten."""
    random = Random(seed)
    draw: dict[str, Callable[[], Value]] = {
        "ball y": lambda: random.gauss(0, 1),
        "ball speed": lambda: random.expovariate(1),
        "ball x": lambda: random.uniform(0, 4),
        "room": lambda: random.uniform(0, 5) if random.random() < 0.9 else None,
        "heading": lambda: random.uniform(-pi, pi),
        "half": lambda: random.choice(["first", "second"]),
    }
    return [{name: draw[name]() for name in names} for _ in range(count)]


def taught_point(
    features: Mapping[str, float | Feature], size: int
) -> tuple[FeaturePoint, list[dict[str, Value]]]:
    """A point with a correction in each of `random_situations`, and queries of which half are near one."""
    corrections, known = Corrections(SteppedClock()), random_situations(features, size)
    point = corrections.point("dive", DIVES, features)
    corrections.apply(FeatureCorrection("dive", DIVES[n % 3], each, id=n) for n, each in enumerate(known))
    near = [each | {"ball y": cast("float", each["ball y"]) + 0.05} for each in known[:50]]
    return point, near + random_situations(features, 50, seed=1)


def random_corrections(count: int, seed: int = 0) -> list[Correction]:
    return [
        Correction("direction", number % SLOTS, *fan) for number, fan in enumerate(random_fans(count, seed))
    ]


def named_corrections(count: int, seed: int = 0) -> list[FeatureCorrection]:
    situations = random_situations(MIXED_FEATURES, count, seed)
    return [FeatureCorrection("dive", DIVES[number % 3], each) for number, each in enumerate(situations)]


class Keeper(Skill):
    """A behaviour that decides over named features in every tick."""

    def __init__(self, corrections: Corrections) -> None:
        self._point = corrections.point("dive", DIVES, MIXED_FEATURES)
        self._situations = cycle(random_situations(MIXED_FEATURES, 100, seed=1))

    def step(self, world: World, motion: Motion) -> Status:
        self._point.decide(next(self._situations), "stay")
        return Status.RUNNING


def random_samples(count: int) -> list[dict[str, Any]]:
    """Samples of a coach who steers towards the ball, and errs once in twenty times."""
    random, samples = Random(0), []
    for _ in range(count):
        distance, bearing, clear = random.uniform(0, 4), random.uniform(-pi, pi), random.random() < 0.8
        wanted = STATES[
            0 if distance < 0.3 or not clear else 1 if bearing > 0.3 else 2 if bearing < -0.3 else 3
        ]
        to = random.choice(STATES) if random.random() < 0.05 else wanted
        samples.append(
            {"from": random.choice(["start", *STATES]), "values": [distance, bearing, clear], "to": to}
        )
    return samples


def sample_file(folder: Path, size: int, suffix: str = ".json") -> Path:
    path, samples = folder / f"steer{suffix}", random_samples(size)
    with path.open("w", newline="") as file:
        if suffix == ".json":
            json.dump({"features": FEATURES, "samples": samples}, file)
        else:
            header = ["from", *(each["name"] for each in FEATURES), "to"]
            csv.writer(file).writerows(
                [header, *([each["from"], *each["values"], each["to"]] for each in samples)]
            )
    return path


def taught_library(folder: Path, size: int, samples_each: int = 20) -> Library:
    """Saved automata. All but the first use the first."""
    library, samples = Library(folder), random_samples(samples_each)
    with library.together():
        for number in range(size):
            name = f"steer {number}"
            library.define(name, [each["name"] for each in FEATURES], STATES + ["steer 0"] * bool(number))
            for each in samples:
                library.record(name, each["from"], each["values"], each["to"])
            library.save(name)
    return library


def hierarchy(count: int, depth: int) -> list[Automaton]:
    """Each level tests one feature and runs the next; the root comes last. Any beyond `depth` lie unused."""
    automata: list[Automaton] = []
    for number in range(count):
        child = f"level {number - 1}" if number % depth else "walk forward"
        tree: list[dict[str, Any]] = [
            {"feature": 0, "at_most": 0.05, "yes": 1, "no": 2, "missing": 2},
            {"to": "stand"},
            {"to": child},
        ]
        states = ["start", child, "stand"]
        automata.append(
            {
                "name": f"level {number}",
                "parameters": [],
                "features": [{"name": "battery", "kind": "continuous"}],
                "states": states,
                "trees": dict.fromkeys(states, tree),
            }
        )
    return automata


def robot_among(others: int, field: Field, clock: Clock | None = None) -> SimulatedRobot:
    """It faces a goal, with the others in between."""
    robot, random = SimulatedRobot(clock or SteppedClock(), layout="open", field=field), Random(0)
    robot.put(Pose(field.length / 2 - 4, 0.0, 0.0))
    for _ in range(others):
        other = SimulatedRobot(SteppedClock(), beside=robot, jersey="red")
        other.put(Pose(field.length / 2 - random.uniform(0.3, 2.8), random.uniform(-1.2, 1.2), pi))
    return robot


def kept(sight: Sight) -> Sight:
    """A copy that outlasts the next frame."""
    boundary, lines = (memoryview(each.tobytes()).cast("f") for each in (sight.boundary, sight.lines))
    return sight._replace(boundary=boundary, lines=lines)


class Agents:
    """Any number of agents that play in step. It is also their bridge, and always reports the same."""

    body = MODELS["nao"].body

    def __init__(self, sightings: Sightings) -> None:
        self.clock, self._senses = SteppedClock(), NO_READINGS._replace(sightings=sightings)
        self._agents: list[Agent] = []

    def add(self, settings: Settings, radio: Radio | None = None) -> None:
        self._agents.append(make_agent(settings, self.clock, lambda: self, radio=radio))
        self._agents[-1].supervisor.go()

    def tick(self) -> None:
        self.clock.wait_needed(self.clock.now() + PERIOD)
        for agent in self._agents:
            agent.step(self.clock.now())

    def sense(self) -> Senses:
        return self._senses

    def act(self, motion: Motion) -> None:
        pass

    def close(self) -> None:
        pass
