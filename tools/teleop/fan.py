"""The free-space fan as text, drawn as the robot sees it: slot 14 on the left."""

from collections.abc import Iterable, Mapping, Sequence

from touchline.runtime.fan import BEHIND_LEFT, BEHIND_RIGHT, MAX_DISTANCE, SLOTS
from touchline.tools.client.describing import SLOT_DEGREES


def _row(label: str, cells: Iterable[str]) -> str:
    return f"{label:>6} " + "".join(f"{cell:^4}" for cell in reversed(list(cells)))


def draw_fan(slots: Sequence[float | None], goal_slots: Sequence[int], marks: Mapping[int, str]) -> list[str]:
    """One bar for each slot, a row for each metre. `marks` go under their slots."""
    lines = [
        _row(f"{metres} m", ("###" if (slot or 0) >= metres - 0.5 else "" for slot in slots))
        for metres in range(int(MAX_DISTANCE), 0, -1)
    ]
    lines.append(_row("free", ("?" if slot is None else f"{slot:.1f}" for slot in slots)))
    lines.append(_row("° left", map(str, SLOT_DEGREES)))
    if BEHIND_LEFT in goal_slots or BEHIND_RIGHT in goal_slots:
        lines.append(f"  goal behind, on the {'left' if BEHIND_LEFT in goal_slots else 'right'}")
    else:
        lines.append(_row("goal", ("G" if slot in goal_slots else "" for slot in range(SLOTS))))
    lines.append(_row("", (marks.get(slot, "") for slot in range(SLOTS))))
    return lines
