"""Grows one state's unpruned decision tree, by HiTAB's variant of C4.5. See docs/automata.md."""

from collections import Counter, deque
from collections.abc import Sequence
from math import fsum, pi
from typing import Any

import numpy as np

from touchline.ext.automata import on_circle
from touchline.runtime.automata.bundle import FeatureSpec, Node
from touchline.runtime.automata.offer import ANGLE, CATEGORY
from touchline.tools.learn.guards import guarded, untaught
from touchline.tools.learn.samples import Sample
from touchline.tools.learn.splits import Floats, Indexes, Split, Splitter

ENOUGH_GAIN = 0.9  # share of the features' mean gain that a split must reach


class Column:
    """One feature of all samples, as numbers. Categories are numbered, and a missing value is NaN."""

    def __init__(self, kind: str, values: Sequence[Any]) -> None:
        self.kind = kind
        self.categories = list(
            dict.fromkeys(value for value in values if value is not None and kind == CATEGORY)
        )
        codes = {category: code for code, category in enumerate(self.categories)}
        convert = {CATEGORY: codes.__getitem__, ANGLE: on_circle}.get(kind, float)
        self.numbers: Floats = np.array([np.nan if each is None else convert(each) for each in values], float)
        known = self.numbers[~np.isnan(self.numbers)]
        self.spread = pi if kind == ANGLE or not len(known) else float(np.ptp(known))

    def split(self, splitter: Splitter, rows: Indexes) -> Split | None:
        if self.kind == CATEGORY:
            return splitter.category(self.numbers[rows])
        return splitter.number(self.numbers[rows], self.spread, circular=self.kind == ANGLE)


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
        classes = {
            to: code
            for code, to in enumerate(dict.fromkeys([state, *(self._samples[row].to for row in rows)]))
        }
        labels = np.zeros(len(self._samples), np.intp)
        labels[rows] = [classes[self._samples[row].to] for row in rows]
        nodes: list[Node] = [{}]
        waiting = deque([(0, np.array(rows))])
        while waiting:
            place, here = waiting.popleft()
            chosen = self._best_split(labels[here], len(classes), here)
            if chosen is None:
                self._make_leaf(nodes, place, here)
                continue
            feature, split = chosen
            links = []
            for branch in split.branches:
                if len(branch):
                    links.append(len(nodes))
                    waiting.append((len(nodes), here[branch]))
                    nodes.append({})
            # What no sample here shows, a missing value or a new category, changes nothing.
            if "cases" in split.test or not len(split.branches[-1]):
                unseen = len(nodes)
                nodes.append(untaught(state))
            missing = links.pop() if len(split.branches[-1]) else unseen
            if "cases" in split.test:
                categories = self._columns[feature].categories
                cases = [
                    [categories[code], link] for code, link in zip(split.test["cases"], links, strict=True)
                ]
                nodes[place] = {"feature": feature, "cases": cases, "no": unseen, "missing": missing}
            else:
                answers = dict(zip(("yes", "no"), links, strict=False))
                nodes[place] = {"feature": feature, **split.test, **answers, "missing": missing}
        return guarded(nodes, state, self._features, [self._samples[row] for row in rows])

    def _best_split(self, labels: Indexes, class_count: int, rows: Indexes) -> tuple[int, Split] | None:
        """Even one that gains nothing, since a later one may: so every consistent set is reproduced."""
        if labels.min() == labels.max():
            return None
        splitter = Splitter(labels, class_count, stay=0)
        tried = ((feature, self._columns[feature].split(splitter, rows)) for feature in self._by_name)
        splits = [(feature, split) for feature, split in tried if split is not None]
        if not splits:
            return None
        enough = ENOUGH_GAIN * fsum(split.gain for _, split in splits) / len(splits)
        good = (each for each in splits if each[1].gain >= enough)
        return max(good, key=lambda each: (each[1].ratio, each[1].margin))

    def _make_leaf(self, nodes: list[Node], place: int, rows: Indexes) -> None:
        # Counted from the newest, which therefore wins a tie.
        votes = Counter(self._samples[row].to for row in sorted(rows.tolist(), reverse=True)).most_common()
        remaining = len(rows)
        for to, count in votes[:-1] if self._sampling else ():
            nodes[place] = {"chance": count / remaining, "yes": len(nodes), "no": len(nodes) + 1}
            nodes += [{"to": to}, {}]
            place, remaining = len(nodes) - 1, remaining - count
        nodes[place] = {"to": votes[-1 if self._sampling else 0][0]}
