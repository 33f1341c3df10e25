"""Phrases for the answers that a coach reads."""

from collections.abc import Mapping, Sequence
from typing import Any

from touchline.runtime.errors import TouchlineError, describe
from touchline.tools.learn.rules import Rule
from touchline.tools.library import Library

MOST_ROWS = 200  # samples or rules that are listed


def numbers(what: str, ids: Sequence[int]) -> str:
    """Such as "correction 3" or "40 corrections"."""
    if not 0 < len(ids) <= 4:
        return f"{len(ids)} {what}s"
    return f"{what}{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"


def rule_fields(rule: Rule) -> dict[str, Any]:
    return {"words": str(rule), "samples": [sample.id for sample in rule.samples[-MOST_ROWS:]]}


def warnings(library: Library, name: str) -> str:
    return "".join(f"\nWarning: {finding}." for finding in library.check(name)[:4])


def each_outcome(outcomes: Mapping[str, str | BaseException]) -> str:
    """What became of each robot, by name. It is raised as an error if any of them failed."""
    report = " ".join(
        f"{name} {outcome}." if isinstance(outcome, str) else f"{name} FAILED: {describe(outcome)}."
        for name, outcome in outcomes.items()
    )
    if not all(isinstance(outcome, str) for outcome in outcomes.values()):
        raise TouchlineError(report)
    return report
