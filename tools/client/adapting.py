"""Carries corrections over to a decision point whose features have changed."""

from collections.abc import Collection, Mapping

from touchline.runtime.corrections.correction import FeatureCorrection, State
from touchline.runtime.corrections.features import Value
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.robot import Client


def adapt_corrections(
    robot: Client,
    point: str,
    rename: Mapping[str, str] | None = None,
    add: Mapping[str, Value] | None = None,
    drop: Collection[str] = (),
) -> list[int]:
    """Copy those corrections of `point` that fit it only after these changes. Returns the copies' ids.

    The originals stay, for a controller that goes back to its earlier features.
    """
    points = robot.decision_points()
    if point not in points.features:
        raise schema.unknown("decision point with named features:", point, points.features)
    copies, reason = [], "every one fits it already"
    for each in robot.corrections().corrections:
        if not isinstance(each, FeatureCorrection) or each.point != point or each.state == State.UNDONE:
            continue
        if each.choice not in points.choices[point] or not points.misfit(each):
            continue
        kept = [
            ((rename or {}).get(old, old), value) for old, value in each.features.items() if old not in drop
        ]
        if len(dict(kept)) < len(kept):
            raise TouchlineError(f"that would give two features of correction {each.id} the same name")
        copy = each._replace(features={**(add or {}), **dict(kept)})
        if misfit := points.misfit(copy):
            reason = misfit
        else:
            copies.append(copy)
    if not copies:
        raise TouchlineError(f"no correction of '{point}' was adapted: {reason}")
    return robot.import_corrections(copies)
