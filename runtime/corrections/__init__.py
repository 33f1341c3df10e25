"""Corrective demonstration: a coach's exceptions, laid over a hand-coded controller."""

from touchline.ext.correction_index import CorrectionIndex
from touchline.ext.decisions import Decision
from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Choice,
    Correction,
    FeatureCorrection,
    MatchSettings,
    State,
)
from touchline.runtime.corrections.decisions import Corrections
from touchline.runtime.corrections.features import CATEGORY, Feature, angle
from touchline.runtime.corrections.points import SLOT_CHOICES, DecisionPoint

__all__ = [
    "CATEGORY",
    "SLOT_CHOICES",
    "AnyCorrection",
    "Choice",
    "Correction",
    "CorrectionIndex",
    "Corrections",
    "Decision",
    "DecisionPoint",
    "Feature",
    "FeatureCorrection",
    "MatchSettings",
    "State",
    "angle",
]
