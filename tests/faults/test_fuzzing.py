"""Damaged messages, bundles, settings and keys are refused with a message, and never move the robot."""

import json
from collections import Counter
from random import Random

import msgpack
import pytest

from tests.automata.hierarchies import automaton
from tests.support.fuzzing import NUMBERS, TEXTS, damaged, scrambled
from tests.support.rigs import CHOOSER, Rig, Wire, wait_until
from touchline.runtime.assembly import open_bridge
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Correction
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import KeyPair, Peer, parse_peer
from touchline.runtime.settings import read_settings

pytestmark = pytest.mark.faults

BAD_MESSAGES = 100_000
WINDOW = 25  # messages under way at once; with many more the robot would drop replies
TREE = [
    {"feature": 0, "at_most": 0.5, "yes": 1, "no": 2, "missing": 1},
    {"to": "stand"},
    {"feature": 1, "cases": [[True, 3]], "no": 4, "missing": 4},
    {"to": "done"},
    {"chance": 0.5, "yes": 5, "no": 6},
    {"to": "walk to(X)"},
    {"to": "turn left"},
]
STATES, FEATURES = (
    ["stand", "done", "walk to(X)", "turn left"],
    [("battery", "continuous"), ("done", "category")],
)
BUNDLE = pack_bundle(
    "top",
    [
        automaton("top", ["inner(ball)"], {"start": [{"to": "inner(ball)"}]}),
        automaton("inner", STATES, dict.fromkeys(["start", *STATES], TREE), FEATURES, "X"),
    ],
)
SEEDS = {
    "go": {},
    "take_over": {},
    "drive": {"forward": 0.1, "sideways": 0.05, "turn": 0.3, "look": [0.5, 0.5]},
    "kick": {"strength": "shot", "foot": "left"},
    "lesson": {"mode": "try", "state": "stand"},
    "attend": {"wait": 1, "lease": 1},
    "accept": {"tick": 1},
    "correct": {"point": "action", "choice": "shoot", "tick": 1},
    "disable": {"ids": [1, 2]},
    "roll_back": {"version": 7},
    "import_corrections": {"corrections": [Correction("action", "shoot", [1.0] * 15, 7)._asdict()]},
    "open_lesson": {"bundle": BUNDLE[:200]},
}
MOVES = "go", "take_over", "drive", "kick", "lesson"
NOT_A_SPEED_OR_KICK = [True, b"x", [], {}, "", "0.1", 11, -1e308, float("inf"), float("nan")]


def bad_message(random, envelope):
    """Damage can leave a message valid, so only those that are surely invalid get a stamp that counts."""
    if random.random() < 0.2:
        command = random.choice(["drive", "kick"])
        arguments = SEEDS[command] | {
            random.choice([*SEEDS[command], "x"]): random.choice(NOT_A_SPEED_OR_KICK)
        }
        return msgpack.packb(envelope | {"command": command, "arguments": arguments})
    command = random.choice(list(SEEDS))
    request = envelope | {"stamp": -5.0, "command": command, "arguments": SEEDS[command]}
    if command not in MOVES:  # a damaged id must not pass for a retry, which shares one reply
        request["client"] = random.randbytes(6).hex()
    if random.random() < 0.5:
        return scrambled(random, msgpack.packb(request))
    if SEEDS[command] and random.random() < 0.5:
        return msgpack.packb(request | {"arguments": damaged(random, SEEDS[command])})
    return msgpack.packb(damaged(random, request))


@pytest.mark.timeout(600)
def test_100000_bad_messages_cause_no_crash_and_no_motion(opened, tmp_path):
    rig, random, codes = opened(Rig(tmp_path, CHOOSER)), Random(7), Counter()
    rig.behaviour.step = lambda world, motion: setattr(motion, "forward", 0.1)  # a stray go would show
    while codes.total() < BAD_MESSAGES:
        # The sender has taken over, so the checks of each message are all that stands before the legs.
        with Wire(rig.endpoint, name=f"fuzzer {codes.total()}") as wire:
            wire.ask("stop")
            wait_until(lambda wire=wire: "result" in wire.ask("take_over"))
            for _ in range(32):  # stays under the rate limit, which would spare the robot the rest
                envelope = wire.request("go")
                for number in range(WINDOW):
                    wire.socket.send(bad_message(random, envelope | {"id": wire.last_id + number}))
                wire.last_id += WINDOW
                errors = [reply["error"] for _ in range(WINDOW) if "error" in (reply := wire.receive())]
                assert [error for error in errors if error["code"] in ("internal", "store", "busy")] == []
                codes.update(error["code"] for error in errors)
                rig.tick()
                assert not rig.bridge.moving
    print(dict(codes))
    rig.client.stop()
    rig.client.take_over()
    rig.client.drive(forward=0.1)
    rig.tick()
    assert rig.bridge.moving


def test_a_damaged_bundle_is_refused_or_plays(opened, tmp_path):
    rig, random, codes = opened(Rig(tmp_path)), Random(8), Counter()
    rig.client.install(BUNDLE)
    for _ in range(2000):
        data = msgpack.packb(damaged(random, msgpack.unpackb(BUNDLE)))
        try:
            rig.client.install(scrambled(random, BUNDLE) if random.random() < 0.5 else data)
        except TouchlineError as error:
            codes[error.code] += 1
            continue
        codes["accepted"] += 1
        rig.client.go()
        rig.tick(5)
        assert "failed" not in (rig.client.status()["reason"] or "")
    assert codes["accepted"] > 10 and codes["invalid"] > 1000 and "internal" not in codes


SETTINGS = {
    "robot": "sim",
    "player": 2,
    "attacked": "blue",
    "extensions": ["a:b"],
    "listen": "tcp://127.0.0.1:5750",
    "data_dir": "data",
    "keys": "keys",
    "robot_options": {"body": "nao", "layout": "2", "seed": 1, "width": 64, "height": 48},
    "field": {"length": 6.0, "width": 4.0},
    "safety": {"max_temperature": 70, "min_battery": 0.1},
    "corrections": {"scale": 3.0, "k": 5, "threshold": 0.9, "min_overlap": 8},
    "colours": {"file": "venue.raw", "use": "everything", "classes": {"1": "orange"}, "swap_uv": True},
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return str(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def as_file(document):
    return "".join(f"{key} = {toml(value)}\n" for key, value in document.items()).encode()


def test_damaged_settings_are_refused_or_usable(tmp_path):
    path, random, accepted = tmp_path / "robot.toml", Random(9), 0
    path.write_bytes(as_file(SETTINGS))
    assert read_settings(path).player == 2
    for _ in range(3000):
        content = as_file(damaged(random, SETTINGS, [True, [], {}, 10**400, *NUMBERS, *TEXTS]))
        path.write_bytes(scrambled(random, content) if random.random() < 0.5 else content)
        try:
            settings = read_settings(path)
            if settings.robot_options != SETTINGS["robot_options"]:  # opening it is slow
                open_bridge(settings._replace(robot="sim"), SteppedClock()).close()
            accepted += 1
            if settings.colours:
                settings.colours.read()
        except TouchlineError:
            pass
    assert 100 < accepted < 1500


def test_a_damaged_key_file_is_refused_without_showing_the_secret():
    random, pair = Random(10), KeyPair(bytes(range(32)), bytes(range(100, 132)))
    refused = 0
    for text in [pair.file_text, Peer("a", pair.public, "tcp://127.0.0.1:5750").file_text] * 2500:
        try:
            assert len(parse_peer("a", scrambled(random, text.encode()).decode("latin-1"), "file").key) == 32
        except TouchlineError as error:
            refused += 1
            assert pair.secret.hex()[8:40] not in str(error)
    assert refused > 2500
