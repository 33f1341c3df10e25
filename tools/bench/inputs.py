"""Seeded inputs."""

from math import pi
from random import Random
from typing import Any

from touchline.runtime.automata.bundle import Automaton, FeatureSpec
from touchline.runtime.corrections import Correction
from touchline.runtime.fan import MAX_DISTANCE, SLOTS

FEATURES = [
    FeatureSpec(name="distance(ball)", kind="continuous"),
    FeatureSpec(name="bearing(ball)", kind="angle"),
    FeatureSpec(name="way clear", kind="category"),
]
STATES = ["stand", "turn left", "turn right", "walk forward"]


def random_fans(count: int, seed: int = 0) -> list[tuple[list[float], int]]:
    random = Random(seed)
    return [
        ([round(random.uniform(0.2, MAX_DISTANCE), 3) for _ in range(SLOTS)], random.randrange(SLOTS))
        for _ in range(count)
    ]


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
