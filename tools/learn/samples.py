"""Samples as the learner takes them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple

from touchline.runtime.automata.bundle import FeatureSpec
from touchline.runtime.automata.offer import CATEGORY, Value
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

MAX_SAMPLES = 50_000  # of one automaton


class Sample(NamedTuple):
    id: int
    state: str
    values: list[Value]
    to: str  # the same as `state` in a stay sample

    def fields(self) -> dict[str, Any]:
        return {"id": self.id, "from": self.state, "values": self.values, "to": self.to}


def require_room(samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise TouchlineError(f"an automaton may have at most {MAX_SAMPLES:,} samples", "limit")


def _clean_value(value: Any, feature: FeatureSpec, where: str) -> Value:
    if hasattr(value, "item"):
        value = value.item()  # one of numpy's
    if value is None or (isinstance(value, float) and not isfinite(value)):
        return None
    if feature["kind"] == CATEGORY and isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (int, float)) and abs(value) <= 1e300:
        return float(value)
    expected = "a text, number or truth value" if feature["kind"] == CATEGORY else "a number"
    raise schema.invalid(f"'{feature['name']}' in {where}", f"{expected}, or missing", value)


def clean_values(values: Any, features: Sequence[FeatureSpec], where: str) -> list[Value]:
    """NaN and infinity are missing values, as None is."""
    if isinstance(values, (str, Mapping)) or not hasattr(values, "__len__") or len(values) != len(features):
        raise schema.invalid(
            f"the values of {where}", f"a list of {len(features)}, one for each feature", values
        )
    return [_clean_value(value, feature, where) for value, feature in zip(values, features, strict=True)]


def clean_samples(samples: Iterable[Mapping[str, Any]], features: Sequence[FeatureSpec]) -> list[Sample]:
    cleaned = []
    for place, sample in enumerate(samples):
        where = f"samples[{place}]"
        require_room(place + 1)
        if not isinstance(sample, Mapping) or not sample.keys() >= {"from", "values", "to"}:
            raise schema.invalid(where, "a table with 'from', 'values' and 'to'", sample)
        for key in ("from", "to"):
            if sample[key] is None or not isinstance(sample[key], Hashable):
                raise schema.invalid(f"{where}.{key}", "the name of a state", sample[key])
        values = clean_values(sample["values"], features, where)
        cleaned.append(Sample(sample.get("id", place), sample["from"], values, sample["to"]))
    return cleaned
