"""The best way to split a node's samples on one feature."""

from functools import cache
from math import log2, nextafter, pi, tau
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

MOST_ARC_EDGES = 96  # tried in pairs; of more, an even selection is tried, and later splits refine it
NARROW_ARC = 0.1  # rad
DIGITS = 9  # gains that agree this far are a tie, however a CPU rounds its logarithms


class Split(NamedTuple):
    gain: float
    ratio: float
    margin: float  # how far apart it finds the two sides, as a share of the feature's spread
    test: dict[str, Any]  # the node's own keys
    branches: list[Indexes]  # places among the node's samples; the missing ones come last


def _disorder(counts: NDArray[Any]) -> Any:
    """The entropy of each row of class counts, times its total."""
    total = counts.sum(axis=-1)
    return total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)


def _one_disorder(counts: list[int]) -> float:
    """For a single row, where numpy costs more than it saves."""
    return sum(counts) * log2(sum(counts)) - sum(count * log2(count) for count in counts if count)


@cache
def _pairs(count: int) -> tuple[Indexes, Indexes]:
    return np.triu_indices(count, 1)


class Splitter:
    """For one node. `labels` are its samples' classes, and `stay` is the class that keeps the state."""

    def __init__(self, labels: Indexes, class_count: int, stay: int) -> None:
        self._labels, self._class_count, self._stay = labels, class_count, stay
        self._disorder = _one_disorder(np.bincount(labels).tolist())

    def _split(self, test: dict[str, Any], margin: float, branches: list[Indexes]) -> Split | None:
        counts = [np.bincount(self._labels[branch]).tolist() for branch in branches if len(branch)]
        if len(counts) < 2:
            return None
        saved = self._disorder - sum(map(_one_disorder, counts))
        gain, ratio = saved / len(self._labels), saved / _one_disorder(list(map(sum, counts)))
        return Split(round(gain, DIGITS), round(ratio, DIGITS), margin, test, branches)

    def category(self, codes: Floats) -> Split | None:
        """One branch for each value."""
        order = np.argsort(codes, kind="stable")
        known = order[: np.count_nonzero(~np.isnan(codes))]
        values, starts = np.unique(codes[known], return_index=True)
        branches = np.split(known, starts[1:]) if len(known) else []
        return self._split({"cases": values.astype(int).tolist()}, 1.0, [*branches, order[len(known) :]])

    def number(self, numbers: Floats, spread: float, circular: bool) -> Split | None:
        order = np.argsort(numbers, kind="stable")
        known = order[: np.count_nonzero(~np.isnan(numbers))]
        missing = order[len(known) :]
        by_presence = self._split({}, 1.0, [known, missing]) if len(missing) else None
        ordered, is_new = numbers[known], np.ones(len(known), bool)
        is_new[1:] = ordered[1:] != ordered[:-1]
        values, starts = ordered[is_new], is_new.nonzero()[0]
        if len(values) < 2:
            return by_presence
        cells = (is_new.cumsum() - 1) * self._class_count + self._labels[known]
        counts = np.bincount(cells, minlength=len(values) * self._class_count).reshape(len(values), -1)
        test, first, end, gap = self._arc(values, counts) if circular else self._threshold(values, counts)
        low, high = starts[first], starts[end]
        inside, outside = known[low:high], np.concatenate([known[:low], known[high:]])
        by_value = self._split(test, gap / spread, [inside, outside, missing])
        return by_presence if by_presence and by_value and by_presence.gain >= by_value.gain else by_value

    def _transition_side(self, below: NDArray[Any], above: NDArray[Any]) -> int:
        """1 if only the samples above an edge leave the state, -1 if only those below, and otherwise 0."""
        return int(above.sum() > above[self._stay]) - int(below.sum() > below[self._stay])

    def _threshold(self, values: Floats, counts: NDArray[Any]) -> tuple[dict[str, Any], int, int, float]:
        below = counts.cumsum(axis=0)[:-1]
        left = np.round(_disorder(below) + _disorder(counts.sum(axis=0) - below), DIGITS)
        gaps = np.diff(values)
        cut = int(np.argmax(np.where(left == left.min(), gaps, -1)))
        low, high = float(values[cut]), float(values[cut + 1])
        side, middle = self._transition_side(counts[cut], counts[cut + 1]), (low + high) / 2
        # The threshold sits at a transition sample, which still transitions. That gives hysteresis.
        test = {"below": high} if side > 0 else {"at_most": middle if side == 0 and middle < high else low}
        return test, 0, cut + 1, float(gaps[cut])

    def _arc(self, values: Floats, counts: NDArray[Any]) -> tuple[dict[str, Any], int, int, float]:
        """Edge k lies just before value k, so edge 0 is the one across pi."""
        previous = np.arange(-1, len(values) - 1)
        gaps = (values - values[previous]) % tau
        classes = counts > 0
        edges = np.flatnonzero((classes | classes[previous]).sum(axis=1) > 1)
        if len(edges) < 2:
            edges = np.array([0, 1])
        edges = edges[:: -(-len(edges) // MOST_ARC_EDGES)]
        before = (counts.cumsum(axis=0) - counts)[edges]
        firsts, ends = _pairs(len(edges))
        inside = before[ends] - before[firsts]
        left = np.round(_disorder(inside) + _disorder(counts.sum(axis=0) - inside), DIGITS)
        margins = np.minimum(gaps[edges[firsts]], gaps[edges[ends]])
        best = int(np.argmax(np.where(left == left.min(), margins, -1)))
        first, end = int(edges[firsts[best]]), int(edges[ends[best]])

        sides = [self._transition_side(counts[edge - 1], counts[edge]) for edge in (first, end)]
        # Nothing was shown round the back, so that edge goes halfway. On a sample it could leave an arc too
        # narrow ever to be hit.
        leaving = values[end - 1] - values[first] if sides[0] > 0 else (values[first - 1] - values[end]) % tau
        if gaps.max() > pi or (sides[0] == -sides[1] != 0 and leaving < NARROW_ARC):
            wider = int(gaps[end] > gaps[first])
            if gaps[(first, end)[wider]] > pi or leaving < NARROW_ARC:
                sides[wider] = 0
        start = _edge(float(values[first]), float(values[first - 1]), -1, sides[0])
        stop = _edge(float(values[end - 1]), float(values[end]), 1, -sides[1])
        return {"arc": [start, stop]}, first, end, float(margins[best])


def _edge(inner: float, outer: float, direction: int, side: int) -> float:
    """The last angle of an arc. With `side` 1 it is the inner sample, with -1 just short of the outer one."""
    gap = (outer - inner) * direction % tau
    if side > 0 or gap < 1e-9:
        return inner
    if side < 0:
        return nextafter(outer, outer - direction) if outer != pi else pi - direction * 1e-12
    return inner + direction * gap / 2
