"""Grows one state's unpruned decision tree, by HiTAB's variant of C4.5. See docs/automata.md."""

from collections import Counter, deque
from collections.abc import Sequence
from math import fsum, nan, pi
from operator import itemgetter
from typing import Any

from touchline.ext.automata import on_circle
from touchline.ext.splits import Splitter
from touchline.runtime.automata.bundle import FeatureSpec, Node
from touchline.runtime.automata.offer import ANGLE, CATEGORY, CONTINUOUS
from touchline.tools.learn.edges import arc_test, threshold_test
from touchline.tools.learn.guards import guarded, untaught
from touchline.tools.learn.samples import Sample

ENOUGH_GAIN = 0.9  # share of the features' mean gain that a split must reach


class Column:
    """One feature of all samples, as numbers. Categories are numbered, and a missing value is NaN."""

    def __init__(self, kind: str, values: Sequence[Any]) -> None:
        self.kind, self._values = kind, values
        known = [value for value in values if value is not None]
        self.categories = list(dict.fromkeys(known)) if kind == CATEGORY else []
        self.spread = float(max(known)) - float(min(known)) if kind == CONTINUOUS and known else pi

    def numbers(self, rows: list[int]) -> list[float]:
        codes = {category: code for code, category in enumerate(self.categories)}
        convert = {CATEGORY: codes.__getitem__, ANGLE: on_circle}.get(self.kind, float)
        return [nan if each is None else convert(each) for each in map(self._values.__getitem__, rows)]


def _choose(options: list[tuple[float, float, float, int]]) -> int:
    """Even a split that gains nothing, since a later one may: so every consistent set is reproduced."""
    enough = ENOUGH_GAIN * fsum(gain for gain, *_ in options) / len(options)
    return max((each for each in options if each[0] >= enough), key=itemgetter(1, 2))[-1]


class Grower:
    def __init__(self, features: Sequence[FeatureSpec], samples: Sequence[Sample], sampling: bool) -> None:
        self._features, self._samples, self._sampling = features, samples, sampling
        # Features are tried by name, so that their order never breaks a tie.
        self._by_name = sorted(range(len(features)), key=lambda place: features[place]["name"])
        self._columns = [
            Column(feature["kind"], [sample.values[place] for sample in samples])
            for place, feature in enumerate(features)
        ]
        self.basis = features, sampling, [(column.spread, column.categories) for column in self._columns]

    def grow(self, state: str, rows: list[int]) -> list[Node]:
        """Breadth first, so that no depth of tree can overflow the stack."""
        samples = [self._samples[row] for row in rows]
        classes = {state: 0}
        splitter = Splitter(
            [classes.setdefault(sample.to, len(classes)) for sample in samples],
            [
                (each.kind, each.spread, each.numbers(rows))
                for each in map(self._columns.__getitem__, self._by_name)
            ],
        )
        nodes: list[Node] = [{}]
        waiting = deque([0])
        while waiting:
            place = waiting.popleft()
            if (split := splitter.split(_choose)) is None:
                self._make_leaf(nodes, place, [samples[row].to for row in splitter.rows()])
                continue
            feature, sizes, test = self._by_name[split[0]], *split[1:]
            column = self._columns[feature]
            links = list(range(len(nodes), len(nodes) + sum(map(bool, sizes))))
            waiting += links
            nodes += [{} for _ in links]
            # What no sample here shows, a missing value or a new category, changes nothing.
            if column.kind == CATEGORY or not sizes[-1]:
                unseen = len(nodes)
                nodes.append(untaught(state))
            missing = links.pop() if sizes[-1] else unseen
            if column.kind == CATEGORY:
                cases = [[column.categories[code], link] for code, link in zip(test, links, strict=True)]
                nodes[place] = {"feature": feature, "cases": cases, "no": unseen, "missing": missing}
            else:
                limits = (
                    (arc_test(*test) if column.kind == ANGLE else threshold_test(*test[1])) if test else {}
                )
                answers = dict(zip(("yes", "no"), links, strict=False))
                nodes[place] = {"feature": feature, **limits, **answers, "missing": missing}
        return guarded(nodes, state, self._features, samples)

    def _make_leaf(self, nodes: list[Node], place: int, ends: list[str]) -> None:
        # Counted from the newest, which therefore wins a tie.
        votes, remaining = Counter(reversed(ends)).most_common(), len(ends)
        for to, count in votes[:-1] if self._sampling else ():
            nodes[place] = {"chance": count / remaining, "yes": len(nodes), "no": len(nodes) + 1}
            nodes += [{"to": to}, {}]
            place, remaining = len(nodes) - 1, remaining - count
        nodes[place] = {"to": votes[-1 if self._sampling else 0][0]}
