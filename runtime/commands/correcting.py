"""Commands that give, list and change corrections. Each is acknowledged only once it is on the disk."""

import time
from collections.abc import Callable
from functools import partial
from sqlite3 import Connection
from typing import Any

from touchline.runtime.corrections import Choice, Correction, Corrections, State, table
from touchline.runtime.corrections.correction import check_choice, check_correction, check_offered
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.link.handlers import Effect, Result, Steps, command
from touchline.runtime.link.protocol import MAX_LIST_ITEMS, PAGE, Request, ids_in, ids_result

APPLIED_AT_ONCE = 32  # corrections; a Geode takes about as long over them as over a tick

_ids = schema.or_none(schema.list_of(schema.integer(), MAX_LIST_ITEMS))


class Correcting:
    def __init__(self, corrections: Corrections, store: Store) -> None:
        self._corrections, self._store = corrections, store
        self._known_to_fit = 0  # an id; only the store's thread uses it

    @command(Effect.CHANGES, {"lease": schema.number(0, 3600)}, wait=schema.number(0, 600))
    def attend(self, request: Request, wait: float, lease: float = 2.0) -> Result:
        self._corrections.attend(wait, lease)
        return {}

    @command(Effect.CHANGES, tick=schema.integer())
    def accept(self, request: Request, tick: int) -> Result:
        self._corrections.seen_at(tick).settle()
        return {}

    @command(Effect.READS)
    def decision_points(self, request: Request) -> Result:
        return {"choices": self._corrections.choices, "settings": self._corrections.settings._asdict()}

    @command(Effect.READS)
    def decisions(self, request: Request) -> Result:
        return {"decisions": [decision.report() for decision in self._corrections.recent]}

    @command(Effect.CHANGES, point=schema.name, choice=check_choice, tick=schema.integer())
    def correct(self, request: Request, point: str, choice: Choice, tick: int) -> Steps:
        check_offered(point, choice, self._corrections.choices, "correct")
        seen = self._corrections.seen_at(tick, point)
        correction = Correction(point, choice, seen.fan.slots, seen.fan.goal_slot, time.time())
        # The coach's word counts at once: the wait could run out while the disk is busy.
        overruled = seen.point == point and not seen.settled
        if overruled:
            seen.overrule(choice)

        def add(connection: Connection) -> dict[str, Any]:
            added = table.add(connection, correction, table.latest_change(connection) + 1)
            self._known_to_fit = table.require_room(connection, self._known_to_fit)
            return {"id": added, "overruled": overruled}

        result = yield lambda: self._store.write(add, request.key)
        self._corrections.apply([correction._replace(id=result["id"])])
        if overruled:
            seen.correction, seen.similarity = result["id"], 1.0
        return dict(result)

    @command(Effect.READS, {"after": schema.integer()})
    def list_corrections(self, request: Request, after: int = 0) -> Steps:
        page = yield lambda: self._store.read(partial(table.page, after=after, count=PAGE))
        fired = self._corrections.fired
        return {"corrections": [{**each._asdict(), "fired": fired[each.id]} for each in page]}

    @command(Effect.CHANGES, ids=_ids)
    def disable(self, request: Request, ids: list[int] | None) -> Steps:
        return self._change(request, lambda db: ids_result(table.set_state(db, ids, State.DISABLED)))

    @command(Effect.CHANGES, ids=_ids)
    def enable(self, request: Request, ids: list[int] | None) -> Steps:
        def enable(connection: Connection) -> dict[str, Any]:
            changed = table.set_state(connection, ids, State.ACTIVE)
            self._known_to_fit = table.require_room(connection)
            return ids_result(changed)

        return self._change(request, enable)

    @command(Effect.CHANGES)
    def undo(self, request: Request) -> Steps:
        return self._change(request, lambda connection: ids_result(table.undo(connection)))

    @command(
        Effect.CHANGES,
        {"change": schema.or_none(schema.integer(1))},
        corrections=schema.list_of(schema.anything, PAGE),
    )
    def import_corrections(
        self, request: Request, corrections: list[Any], change: int | None = None
    ) -> Steps:
        choices = self._corrections.choices

        def add(connection: Connection) -> dict[str, Any]:
            latest = table.latest_change(connection)
            number = change if change == latest else latest + 1
            table.prepare_import(connection)
            added = []
            for place, fields in enumerate(corrections):
                correction = check_correction(fields, f"corrections[{place}]", choices)
                if not table.holds(connection, correction):
                    added.append(table.add(connection, correction, number))
            self._known_to_fit = table.require_room(connection, self._known_to_fit)
            return {"ids": added, "change": number if added else change}

        return self._change(request, add)

    def _change(self, request: Request, change: Callable[[Connection], dict[str, Any]]) -> Steps:
        """Store a change, then put it in force a few at a time, so that no tick waits for a large one."""

        def write() -> tuple[dict[str, Any], list[int]]:
            result = self._store.write(change, request.key)
            return result, ids_in(result)

        result, ids = yield write
        for start in range(0, len(ids), APPLIED_AT_ONCE):
            page = yield partial(self._read, ids[start : start + APPLIED_AT_ONCE])
            self._corrections.apply(page)
        return dict(result)

    def _read(self, ids: list[int]) -> list[Correction]:
        return self._store.read(lambda connection: list(table.by_id(connection, ids)))
