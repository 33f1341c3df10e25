"""Sending automata to a robot."""

import gc
from contextlib import ExitStack
from random import Random

import msgpack
import pytest

from tests.automata.hierarchies import always, automaton, logging_repertoire, random_hierarchy, random_world
from tests.support.fuzzing import damaged
from tests.support.rigs import BENCH, WALKER, Rig, RobotProcess, wait_until
from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion
from touchline.runtime.errors import TouchlineError

TURN = pack_bundle("spin", [always("spin", "turn left")])
BACK = pack_bundle("flee", [always("flee", "walk back")])
WAVE = pack_bundle("greet", [always("greet", "wave(ball)")])
EXTENSION = ["tests.support.doubles:extend"]


def walk(rig):
    rig.tick()
    return pytest.approx(rig.client.status()["walk"])


def with_tree(*nodes, features=(("battery", "continuous"),)):
    return pack_bundle("a", [automaton("a", ["stand"], {"start": list(nodes)}, features)])


def chain(depth):
    return [always(f"n{level}", f"n{level + 1}" if level < depth - 1 else "stand") for level in range(depth)]


TEST = {"feature": 0, "at_most": 1.0, "yes": 1, "no": 1, "missing": 1}
REFUSED = {
    "may not contain themselves: . > . > .": pack_bundle("a", [always("a", "b"), always("b", "a")]),
    "unknown behaviour in 'a': 'fly'": pack_bundle("a", [always("a", "fly")]),
    "unknown feature in 'a': 'luck'": with_tree({"to": "stand"}, features=[("luck", "angle")]),
    "kind of 'battery' in 'a' must be continuous": with_tree(
        {"to": "stand"}, features=[("battery", "angle")]
    ),
    "unbound target of 'walk to.X.'": pack_bundle("a", [always("a", "walk to(X)")]),
    "unbound target of 'a.X.' in the bundle's root": pack_bundle("a(X)", [always("a", "stand", "X")]),
    "takes 1 target in brackets": pack_bundle("a", [always("a", "walk to")]),
    "has the name of a skill": pack_bundle("stand", [always("stand", "turn left")]),
    "'a' comes twice": pack_bundle("a", [always("a", "stand")] * 2),
    "must lead to later nodes": with_tree(TEST | {"no": 0}, {"to": "stand"}),
    "must test a feature": with_tree(TEST | {"feature": 1}, {"to": "stand"}),
    "at_most must be a number": with_tree(TEST | {"at_most": float("nan")}, {"to": "stand"}),
    "unknown state in 'a'": with_tree({"to": "turn left"}),
    "nested more than 32 deep": pack_bundle("n0", chain(33)),
    "0 to 256 items": pack_bundle("n0", chain(257)),
    "format version 2": msgpack.packb(msgpack.unpackb(TURN) | {"version": 2}),
    "not readable msgpack": TURN[:-3],
    "the limit is 500,000": bytes(500_001),
}


def test_a_refused_bundle_says_why_and_changes_nothing(opened, tmp_path):
    rig = opened(Rig(tmp_path))
    rig.client.install(TURN)
    rig.client.go()
    for reason, bundle in REFUSED.items():
        with pytest.raises(TouchlineError, match=reason):
            rig.client.install(bundle)
        assert walk(rig) == [0, 0, 0.35]
    assert rig.client.bundle() == TURN
    assert rig.client.install(pack_bundle("n0", chain(32))) == 2


def test_a_bundle_is_swapped_in_and_rolled_back(opened, tmp_path):
    rig = opened(Rig(tmp_path))
    assert rig.client.install(TURN) == rig.client.install(TURN) == 1
    assert walk(rig) == [0, 0, 0]  # a stopped robot stays so
    rig.client.go()
    assert walk(rig) == [0, 0, 0.35]
    assert rig.client.status()["automata"]["path"] == [["spin", "turn left"]]
    assert rig.client.install(BACK) == 2
    assert walk(rig) == [-0.036, 0, 0]
    assert (rig.client.roll_back(), walk(rig)) == (1, [0, 0, 0.35])
    assert (rig.client.roll_back(), walk(rig)) == (0, [0.1, 0, 0])
    with pytest.raises(TouchlineError, match="nothing to roll back"):
        rig.client.roll_back()
    assert (rig.client.roll_back(2), rig.client.status()["bundle"]["root"]) == (2, "flee")


def test_an_acknowledged_bundle_runs_again_after_a_kill(opened, tmp_path):
    arguments = tmp_path, "--robot", BENCH, "--behaviour", WALKER
    robot = opened(RobotProcess(*arguments))
    robot.client.install(TURN)
    robot.kill()
    robot = opened(RobotProcess(*arguments))
    assert robot.client.watch()["driver"] == "safety"
    robot.client.go()
    wait_until(lambda: robot.client.status()["activity"] == "spin > turn left")


def test_a_stored_bundle_that_no_longer_fits_keeps_the_robot_still(opened, tmp_path):
    with Rig(tmp_path, extensions=EXTENSION) as rig:
        assert rig.client.offer()["skills"]["wave"] == {"one_shot": False, "targets": 1}
        rig.client.install(WAVE)
    rig = opened(Rig(tmp_path))
    rig.client.go()
    assert walk(rig) == [0, 0, 0]
    assert "bundle 1 cannot run: unknown behaviour in 'greet': 'wave'" in rig.client.status()["reason"]
    assert rig.client.roll_back() == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_bundle_is_refused_or_runs(seed):
    random, accepted = Random(seed), 0
    automata = random_hierarchy(random, depth=2)
    for each in automata:
        each["trees"] = dict(list(each["trees"].items())[:2])
        each["shown"] = {"values": [[0.5, 1, "calm", False, None, 0, 1]], "scales": [1] * 7, "reach": 1}
    whole = pack_bundle("a1(red, blue)", automata)
    for _ in range(500):
        data = bytearray(msgpack.packb(damaged(random, msgpack.unpackb(whole))))
        if random.random() < 0.2:
            data[random.randrange(len(data))] = random.randrange(256)
        try:
            player = TaughtBehaviour(Program(bytes(data), logging_repertoire([])))
        except TouchlineError:
            continue
        accepted += 1
        player.enter(random_world(random, 0))
        for tick in range(12):
            player.step(random_world(random, tick), Motion())
    assert 0 < accepted < 250


def test_bundles_and_lessons_are_freed_as_they_go_out_of_force(opened, tmp_path):
    def programs():
        return sum(type(each) is Program for each in gc.get_objects())

    rig = opened(Rig(tmp_path))
    gc.collect(), gc.disable(), opened(ExitStack()).callback(gc.enable)
    before = programs()
    rig.client.go()
    for bundle in (TURN, BACK, BACK):
        rig.client.install(bundle)
        rig.client.change("open_lesson", bundle=bundle, keep=True)
        rig.tick()
    rig.client.roll_back(0)
    rig.client.change("open_lesson", bundle=None)
    rig.tick()
    wait_until(lambda: programs() == before)
