"""The kernel that splits a node, against a plain search of every split."""

from collections import Counter
from hashlib import sha256
from itertools import combinations
from math import isnan, log2, nan
from random import Random

import msgpack
import pytest

from tests.automata.test_learner import learn, random_value
from touchline.ext.splits import Splitter


def entropy(things):
    return -sum(count * log2(count / len(things)) for count in Counter(things).values()) / len(things)


def gain_and_ratio(branches, labels):
    left = sum(
        entropy([label for label, its in zip(labels, branches, strict=True) if its == branch]) * size
        for branch, size in Counter(branches).items()
    )
    gain = entropy(labels) - left / len(labels)
    return gain, gain / entropy(branches)


def every_split(kind, values):
    """Each as the branch of every sample."""
    known = sorted({each for each in values if not isnan(each)})
    if kind == "category":
        ways = [lambda each: each]
    else:
        spans = combinations(known, 2) if kind == "angle" else ((known[0], end) for end in known[1:])
        ways = [lambda each: True, *(lambda each, span=span: span[0] <= each < span[1] for span in spans)]
    splits = [[None if isnan(each) else way(each) for each in values] for way in ways]
    return [each for each in splits if len(set(each)) > 1]


@pytest.mark.parametrize("kind", ["continuous", "angle", "category"])
def test_each_node_gets_the_split_with_the_most_gain(kind):
    checked = 0
    for seed in range(40):
        random = Random(seed)
        labels = [random.randrange(3) for _ in range(random.randint(2, 24))]
        values = [nan if random.random() < seed % 3 / 8 else random.randrange(-6, 7) / 2 for _ in labels]
        values = [each * 2 for each in values] if kind == "category" else values
        splitter, waiting = Splitter(labels, [(kind, 6.0, values)]), [list(range(len(labels)))]
        for rows in waiting:
            own, options = [labels[row] for row in rows], []
            split = splitter.split(lambda offered, options=options: options.extend(offered) or 0)
            possible = every_split(kind, [values[row] for row in rows]) if len(set(own)) > 1 else []
            assert bool(split) == bool(possible)
            if split is None:
                assert splitter.rows() == rows
                continue
            _, sizes, test = split
            branches = [branch(kind, test, len(sizes), values[row]) for row in rows]
            assert [branches.count(each) for each in range(len(sizes))] == sizes
            assert options[0][:2] == pytest.approx(gain_and_ratio(branches, own), abs=1e-8)
            best = max(gain_and_ratio(each, own)[0] for each in possible)
            assert options[0][0] == pytest.approx(best, abs=1e-8)
            for each in sorted(set(branches)):
                waiting.append([row for row, its in zip(rows, branches, strict=True) if its == each])
            checked += 1
    assert checked > 30


def branch(kind, test, count, value):
    if isnan(value):
        return count - 1
    if kind == "category":
        return test.index(value)
    if test is None:
        return 0
    edges = test[1]
    return int(value > edges[-1][0] or (kind == "angle" and value < edges[0][1]))


def test_the_same_samples_give_the_trees_that_they_always_did():
    """Libraries are shared, so ties must go the same way in every release."""
    checksum = sha256()
    for seed in range(60):
        random = Random(seed)
        kinds = random.choices(["continuous", "angle", "category"], k=random.randint(1, 4))
        samples = [
            (random.choice("ab"), *(random_value(random, kind) for kind in kinds), random.choice("abc"))
            for _ in range(random.choice([3, 10, 40, 600]))
        ]
        checksum.update(msgpack.packb(learn(" ".join(kinds), *samples).trees))
    assert checksum.hexdigest()[:16] == "872c6c38feac102a"
