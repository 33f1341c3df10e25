"""Seeded inputs."""

from collections.abc import Callable, Iterable, Mapping
from math import pi
from random import Random
from typing import Any, cast

from touchline.runtime.automata.bundle import Automaton, FeatureSpec
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import CATEGORY, Correction, Corrections, Feature, FeatureCorrection, angle
from touchline.runtime.corrections.features import Value
from touchline.runtime.corrections.points import FeaturePoint
from touchline.runtime.fan import MAX_DISTANCE, SLOTS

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
