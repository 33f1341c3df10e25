"""Looking after a robot's stored corrections."""

from typing import Annotated, Any

from msgspec import Meta

from touchline.tools.client import Client
from touchline.tools.coaching.wording import numbers
from touchline.tools.console.tabs import PageRequest

PAGE = 100  # corrections in the list at a time


async def corrections(request: PageRequest, page: Annotated[int, Meta(ge=0)]) -> dict[str, Any]:
    """One page of the robot's corrections, newest first."""
    total = await request.read(Client.count_corrections)
    last = total - page * PAGE  # the id at its top
    after = max(last - PAGE, 0)
    shown, fired = await request.read(lambda client: client.corrections(after, last - after))
    points = await request.read(Client.decision_points)
    return {
        "page": page,
        "total": total,
        "more": after > 0,
        "corrections": [
            each._asdict() | {"fired": fired[each.id], "misfit": points.misfit(each)}
            for each in shown[::-1]
            if each.id <= last
        ],
    }


async def disable(request: PageRequest, ids: list[int] | None) -> str:
    changed = request.robot.ledger.note(await request.change(lambda client: client.disable(ids)))
    return f"Disabled {numbers('correction', changed)}."


async def enable(request: PageRequest, ids: list[int] | None) -> str:
    changed = request.robot.ledger.note(await request.change(lambda client: client.enable(ids)))
    return f"Enabled {numbers('correction', changed)}."
