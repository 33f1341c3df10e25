"""What a repertoire offers, as plain data. A library or learner needs this, and none of the skills."""

from typing import NotRequired, TypedDict

Value = float | int | bool | str | None  # None is a missing value
KINDS = CONTINUOUS, ANGLE, CATEGORY = ("continuous", "angle", "category")
TRUTH_VALUES = False, True

MAX_DISTANCE = 50.0  # m; no field is as long, so a larger number is in another unit
DISTANCE, OFFSET = (0.0, MAX_DISTANCE), (-MAX_DISTANCE, MAX_DISTANCE)
SHARE, NOT_NEGATIVE = (0.0, 1.0), (0.0, None)


class FeatureOffer(TypedDict):
    kind: str
    unit: str
    targets: int
    shared: bool  # whether it is the same on every robot of a group, so that a controller may use it
    values: NotRequired[list[Value]]  # all that a category can be
    limits: NotRequired[list[float | None]]  # the least and the most that a number can be; None is no limit
    missing: NotRequired[Value]  # what it is while a target is unknown


class SkillOffer(TypedDict):
    one_shot: bool
    targets: int


class Offer(TypedDict):
    """A repertoire as plain data."""

    features: dict[str, FeatureOffer]
    skills: dict[str, SkillOffer]
    targets: list[str]
