"""Means, shares and their differences, with their 95% intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

Z = 1.959964
_STUDENT = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469)  # for 1 to 6 degrees of freedom


class Estimate(NamedTuple):
    value: float
    low: float | None  # None where a single trial gives no interval
    high: float | None

    @property
    def margin(self) -> float | None:
        return None if self.low is None or self.high is None else (self.high - self.low) / 2

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t. Beyond the table, Fisher's expansion is within 0.002 of it."""
    if freedom <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def mean_of(values: Sequence[float]) -> Estimate:
    """By Student's t."""
    mean = fmean(values)
    if len(values) < 2:
        return Estimate(mean, None, None)
    margin = _student(len(values) - 1) * stdev(values) / sqrt(len(values))
    return Estimate(mean, mean - margin, mean + margin)


def share_of(hits: int, count: int) -> Estimate:
    """By Wilson's method, which also holds when all or none are hits."""
    middle = (hits + Z**2 / 2) / (count + Z**2)
    margin = Z * sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return Estimate(hits / count, max(0.0, middle - margin), min(1.0, middle + margin))


def change_in_share(gained: int, lost: int, count: int) -> Estimate:
    """Of `count` pairs, in which only the second or only the first was a hit.

    By Bonett and Price's method, which also holds when few pairs differ, or all do.
    """
    up, down = (gained + 1) / (count + 2), (lost + 1) / (count + 2)
    margin = Z * sqrt((up + down - (up - down) ** 2) / (count + 2))
    return Estimate((gained - lost) / count, max(-1.0, up - down - margin), min(1.0, up - down + margin))
