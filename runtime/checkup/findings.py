"""What a check found."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from math import isfinite
from types import MappingProxyType
from typing import NamedTuple, Protocol, runtime_checkable


class Verdict(StrEnum):
    PASSED = "passed"
    WARNING = "warning"  # the robot can play, but not at its best
    FAILED = "failed"
    SKIPPED = "skipped"


class Finding(NamedTuple):
    check: str
    verdict: Verdict
    detail: str
    cure: str = ""
    figures: Mapping[str, float] = MappingProxyType({})  # the last part of a name is its unit


def judge(
    check: str, good: bool, detail: str, cure: str, otherwise: Verdict = Verdict.FAILED, **figures: float
) -> Finding:
    rounded = {name: round(value, 6) for name, value in figures.items() if isfinite(value)}
    return Finding(check, Verdict.PASSED if good else otherwise, detail, "" if good else cure, rounded)


@runtime_checkable
class Diagnosable(Protocol):
    """A bridge with checks of its own devices. They come first, and must move nothing."""

    def diagnose(self) -> Iterable[Finding]: ...
