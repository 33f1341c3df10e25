from collections import Counter
from random import Random

import pytest

from tests.automata.hierarchies import always, automaton, logging_repertoire, random_hierarchy, random_world
from tests.automata.reference import Reference
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.skills import Status


def started(root, automata, log, world):
    machine = Program(pack_bundle(root, automata), logging_repertoire(log)).root
    machine.enter(world)
    return machine


def deepest_while_agreeing(random):
    log, expected_log, depths = [], [], set()
    automata, world = random_hierarchy(random, depth=10), random_world(random, 0)
    machine = started("a9(red, blue)", automata, log, world)
    by_name = {each["name"]: each for each in automata}
    reference = Reference(by_name, logging_repertoire(expected_log), "a9", ["red", "blue"])
    reference.enter(world)
    for tick in range(1500):
        world = random_world(random, tick)
        assert machine.step(world, None) is reference.step(world, None)
        assert machine.active() == reference.active()
        assert machine.trail("top").split(" > ") == ["top", *(state for _, state in reference.active())]
        depths.add(len(machine.path()))
    machine.exit()
    reference.exit()
    assert log == expected_log
    return max(depths)


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_the_plain_reference_ten_levels_deep(seed):
    random = Random(seed)
    assert any(deepest_while_agreeing(random) == 10 for _ in range(5))  # some never get to the bottom


def test_a_parent_reads_done_on_the_next_tick_and_the_child_starts_again():
    when_done = [
        {"feature": 0, "cases": [[True, 1]], "no": 2, "missing": 2},
        {"to": "touch(red)"},
        {"to": "child"},
    ]
    trees = {"start": [{"to": "child"}], "child": when_done}
    parent = automaton("parent", ["child", "touch(red)"], trees, [("done", "category")])
    world, log = random_world(Random(0), 0), []
    machine = started("parent", [parent, always("child", "done")], log, world)
    assert machine.step(world, None) is Status.RUNNING
    assert machine.active() == [("parent", "child"), ("child", "start")]
    assert (machine.values(world), log) == ([True], [])
    machine.step(world, None)
    assert log == [("enter", "red"), ("step", "red")]


def test_a_wide_and_deep_hierarchy_is_not_unfolded():
    automata = [always("level 0", "touch(X)", "X")]
    for level in range(1, 32):
        states = [f"level {level - 1}(X) #{tag}" for tag in range(20)]
        automata.append(automaton(f"level {level}", states, {"start": [{"to": states[-1]}]}, parameters="X"))
    world, log = random_world(Random(0), 0), []
    started("level 31(green)", automata, log, world).step(world, None)
    assert log[-1] == ("step", "green")


def test_a_chance_node_draws_in_proportion_and_repeats_with_its_seed():
    def draws(seed):
        lots = [{"chance": 0.25, "yes": 1, "no": 2}, {"to": "done"}, {"to": "failed"}]
        coin = automaton("coin", ["done", "failed"], {"start": lots}) | {"seed": seed}
        world = random_world(Random(0), 0)
        machine = started("coin", [coin], [], world)
        return [machine.step(world, None) for _ in range(2000)]

    assert draws(1) == draws(1) != draws(2)
    assert Counter(draws(1))[Status.DONE] == pytest.approx(500, abs=80)
