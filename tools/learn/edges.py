"""Where exactly a test's limit goes, between the two samples that a split parts."""

from collections.abc import Sequence
from math import nextafter, pi, tau

from touchline.runtime.automata.bundle import Node

NARROW_ARC = 0.1  # rad

Edge = tuple[float, float, bool, bool]  # the values before and after it, and whether each has a transition


def _transition_side(edge: Edge) -> int:
    """1 if only the samples above an edge leave the state, -1 if only those below, and otherwise 0."""
    return edge[3] - edge[2]


def threshold_test(edge: Edge) -> Node:
    """The threshold sits at a transition sample, which still transitions. That gives hysteresis."""
    low, high = edge[:2]
    side, middle = _transition_side(edge), (low + high) / 2
    return {"below": high} if side > 0 else {"at_most": middle if side == 0 and middle < high else low}


def arc_test(widest_gap: float, edges: Sequence[Edge]) -> Node:
    (before, first, *_), (last, after, *_) = edges
    gaps, sides = ((first - before) % tau, (after - last) % tau), list(map(_transition_side, edges))
    # Nothing was shown round the back, so that edge goes halfway. On a sample it could leave an arc too
    # narrow ever to be hit.
    leaving = last - first if sides[0] > 0 else (before - after) % tau
    if widest_gap > pi or (sides[0] == -sides[1] != 0 and leaving < NARROW_ARC):
        wider = int(gaps[1] > gaps[0])
        if gaps[wider] > pi or leaving < NARROW_ARC:
            sides[wider] = 0
    return {"arc": [_arc_end(first, before, -1, sides[0]), _arc_end(last, after, 1, -sides[1])]}


def _arc_end(inner: float, outer: float, direction: int, side: int) -> float:
    """The last angle of an arc. With `side` 1 it is the inner sample, with -1 just short of the outer one."""
    gap = (outer - inner) * direction % tau
    if side > 0 or gap < 1e-9:
        return inner
    if side < 0:
        return nextafter(outer, outer - direction) if outer != pi else pi - direction * 1e-12
    return inner + direction * gap / 2
