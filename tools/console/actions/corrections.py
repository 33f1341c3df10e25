"""Looking after a robot's stored corrections."""

from typing import Annotated, Any

from msgspec import Meta

from touchline.tools.client import Client
from touchline.tools.coaching.wording import numbers
from touchline.tools.console.tabs import PageRequest

PAGE = 100  # corrections in the list at a time


async def corrections(request: PageRequest, page: Annotated[int, Meta(ge=0)]) -> dict[str, Any]:
    """One page of the robot's corrections, newest first."""
    stored, fired = await request.read(Client.corrections)
    points = await request.read(Client.decision_points)
    shown = stored[::-1][page * PAGE : (page + 1) * PAGE]
    return {
        "page": page,
        "total": len(stored),
        "more": len(stored) > (page + 1) * PAGE,
        "corrections": [
            each._asdict() | {"fired": fired[each.id], "misfit": points.misfit(each)} for each in shown
        ],
    }


async def disable(request: PageRequest, ids: list[int] | None) -> str:
    changed = request.robot.ledger.note(await request.change(lambda client: client.disable(ids)))
    return f"Disabled {numbers('correction', changed)}."


async def enable(request: PageRequest, ids: list[int] | None) -> str:
    changed = request.robot.ledger.note(await request.change(lambda client: client.enable(ids)))
    return f"Enabled {numbers('correction', changed)}."
