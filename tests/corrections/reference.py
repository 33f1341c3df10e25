"""Algorithm 3 of Meriçli et al. as plain loops, and a lookup that tries every correction."""

import math
from fractions import Fraction

SLOTS = 15
BEHIND = (-1, SLOTS)


def millimetres(slots):
    return [round(min(float(metres), 5.0) * 1000) for metres in slots]


def mean_difference(current, current_goal, stored, stored_goal, min_overlap):
    """The exact mean in millimetres, or None when the two states cannot be compared."""
    total = terms = 0
    if current_goal in BEHIND or stored_goal in BEHIND:
        if current_goal != stored_goal:
            return None
        for slot in range(SLOTS):
            total += abs(current[slot] - stored[slot])
        return Fraction(total, SLOTS)
    for step in (1, -1):
        one, other = current_goal, stored_goal
        while 0 <= one < SLOTS and 0 <= other < SLOTS:
            total += abs(current[one] - stored[other])
            terms += 1
            one += step
            other += step
    overlap = terms - 1  # Both loops counted the goal slot.
    return Fraction(total, terms) if overlap >= min_overlap else None


class ReferenceIndex:
    def __init__(self, scale=3.0, k=5.0, threshold=0.9, min_overlap=8):
        self.scale, self.k, self.threshold, self.min_overlap = scale, k, threshold, min_overlap
        self.corrections = {}
        self.highest_order = 0

    def add(self, correction_id, slots, goal_slot, *, order=None):
        if order is None:
            order = self.highest_order + 1
        self.highest_order = max(self.highest_order, order)
        self.corrections[correction_id] = (millimetres(slots), goal_slot, order)

    def remove(self, correction_id):
        del self.corrections[correction_id]

    def match(self, slots, goal_slot):
        current = millimetres(slots)
        best = best_id = None
        for correction_id, (stored, stored_goal, order) in self.corrections.items():
            mean = mean_difference(current, goal_slot, stored, stored_goal, self.min_overlap)
            if mean is not None and (best is None or (mean, -order) <= best):
                best, best_id = (mean, -order), correction_id
        if best is None:
            return None
        similarity = math.exp(-self.k * (float(best[0] / 1000) / self.scale) ** 2)
        return (best_id, similarity) if similarity > self.threshold else None
