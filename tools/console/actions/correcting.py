"""Accepting and overruling decisions, and looking after the stored corrections."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from touchline.runtime import schema
from touchline.runtime.corrections import Choice
from touchline.runtime.corrections.correction import check_choice
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call

T = TypeVar("T")

PAGE = 100  # corrections in the list at a time
ATTEND_LEASE = 2.0  # s after the page last asked
_ids = schema.or_none(schema.list_of(schema.integer(), PAGE))


def numbers(what: str, ids: Sequence[int]) -> str:
    """Such as "correction 3" or "40 corrections"."""
    if not 0 < len(ids) <= 4:
        return f"{len(ids)} {what}s"
    return f"{what}{'s' * (len(ids) > 1)} {', '.join(map(str, ids))}"


async def _in_run(call: Call, run: str, job: Callable[[Client], T]) -> T:
    """Ticks start again with each run."""

    def checked(client: Client) -> T:
        if client.run != run:
            raise TouchlineError("the robot has restarted since that decision; nothing was stored")
        return job(client)

    return await call.change(checked)


@action()
async def decision_points(call: Call) -> list[tuple[str, list[Choice]]]:
    return list((await call.robot.desk.run(Client.decision_points)).choices.items())


@action(waiting=schema.boolean)
async def attend(call: Call, waiting: bool) -> None:
    """Have the robot hold its decisions."""
    await call.change(lambda client: client.attend(call.console.setup.wait, ATTEND_LEASE if waiting else 0.0))


@action(run=schema.text(), tick=schema.integer())
async def accept(call: Call, run: str, tick: int) -> None:
    await _in_run(call, run, lambda client: client.accept(tick))


@action(run=schema.text(), tick=schema.integer(), point=schema.name, choice=check_choice)
async def correct(call: Call, run: str, tick: int, point: str, choice: Choice) -> str:
    stored = await _in_run(call, run, lambda client: client.correct(point, choice, tick))
    return f"Stored correction {stored}: {point} {choice}."


@action(page=schema.integer())
async def corrections(call: Call, page: int) -> dict[str, Any]:
    """Newest first."""
    stored, fired = await call.robot.desk.run(Client.corrections)
    shown = stored[::-1][page * PAGE : (page + 1) * PAGE]
    return {
        "total": len(stored),
        "more": len(stored) > (page + 1) * PAGE,
        "corrections": [each._asdict() | {"fired": fired[each.id]} for each in shown],
    }


@action(ids=_ids)
async def disable(call: Call, ids: list[int] | None) -> str:
    return f"Disabled {numbers('correction', await call.change(lambda client: client.disable(ids)))}."


@action(ids=_ids)
async def enable(call: Call, ids: list[int] | None) -> str:
    return f"Enabled {numbers('correction', await call.change(lambda client: client.enable(ids)))}."


@action()
async def undo(call: Call) -> str:
    return f"Undid the latest change, to {numbers('correction', await call.change(Client.undo))}."
