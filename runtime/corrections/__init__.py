"""Corrective demonstration: a coach's exceptions, laid over a hand-coded controller."""

from touchline.ext.correction_index import CorrectionIndex
from touchline.runtime.corrections.correction import Choice, Correction, MatchSettings, State
from touchline.runtime.corrections.decisions import SLOT_CHOICES, Corrections, Decision, DecisionPoint

__all__ = [
    "SLOT_CHOICES",
    "Choice",
    "Correction",
    "CorrectionIndex",
    "Corrections",
    "Decision",
    "DecisionPoint",
    "MatchSettings",
    "State",
]
