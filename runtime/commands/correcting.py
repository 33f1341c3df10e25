"""Commands that give, list and change corrections. Each is acknowledged only once it is on the disk."""

import time
from collections.abc import Callable, Generator
from functools import partial
from sqlite3 import Connection
from typing import Any

from touchline.runtime.corrections import AnyCorrection, Choice, Corrections, Decision, State, table
from touchline.runtime.corrections.correction import (
    check_choice,
    check_correction,
    correction_from,
    situation_of,
)
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Effect, Result, Steps, command
from touchline.runtime.link.protocol import MAX_LIST_ITEMS, PAGE, Request, ids_result

APPLIED_AT_ONCE = 32  # corrections; a Geode takes about as long over them as over a tick
LONGEST_TURN = 0.001  # s of processor time, after which switching corrections lets a tick pass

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
        choices, settings, features = self._corrections.offer
        described = {
            point: {name: each._asdict() for name, each in own.items()} for point, own in features.items()
        }
        return {"choices": choices, "settings": settings._asdict(), "features": described}

    @command(Effect.READS)
    def decisions(self, request: Request) -> Result:
        return {"decisions": [decision.report() for decision in self._corrections.recent]}

    def _correction(self, point: str, choice: Choice, tick: int) -> tuple[Decision, AnyCorrection]:
        """The decision that the coach saw, and the correction of `point` in its situation."""
        offer = self._corrections.offer
        offer.check_offered(point, choice, "correct")
        seen = self._corrections.seen_at(tick, point)
        fields = {"point": point, "choice": choice, "created": time.time()}
        correction = correction_from(fields | situation_of(seen.report()))
        if offer.misfit(correction):
            raise TouchlineError(
                f"the decision at tick {seen.tick} is of '{seen.point}', which decides on other things than "
                f"'{point}'; nothing was stored"
            )
        return seen, correction

    @command(Effect.READS, point=schema.name, choice=check_choice, tick=schema.integer())
    def preview(self, request: Request, point: str, choice: Choice, tick: int) -> Steps:
        seen, correction = self._correction(point, choice, tick)
        others = [each for each in self._corrections.recent if each.point == point and each is not seen]
        changes = []
        for start in range(0, len(others), APPLIED_AT_ONCE):
            yield lambda: None  # lets a tick pass
            changed = self._corrections.changed_by(correction, others[start : start + APPLIED_AT_ONCE])
            changes += [decision.report() | {"would_be": would_be} for decision, would_be in changed]
        return {"changes": changes, "compared": len(others)}

    @command(Effect.CHANGES, point=schema.name, choice=check_choice, tick=schema.integer())
    def correct(self, request: Request, point: str, choice: Choice, tick: int) -> Steps:
        seen, correction = self._correction(point, choice, tick)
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
        page, total = yield lambda: self._store.read(
            lambda db: (table.page(db, after, PAGE), table.newest_id(db))
        )
        fired = self._corrections.fired
        records = [{**each._asdict(), "fired": fired[each.id]} for each in page]
        # Apart, since the first release's client takes no other keys in a record.
        return {"corrections": records, "ways": [each.pop("way", None) for each in records], "total": total}

    @command(Effect.CHANGES, ids=_ids)
    def disable(self, request: Request, ids: list[int] | None) -> Steps:
        return self._change_states(request, partial(table.set_state, ids=ids, state=State.DISABLED))

    @command(Effect.CHANGES, ids=_ids)
    def enable(self, request: Request, ids: list[int] | None) -> Steps:
        def enable(connection: Connection) -> dict[int, str]:
            changed = table.set_state(connection, ids, State.ACTIVE)
            self._known_to_fit = table.require_room(connection)
            return changed

        return self._change_states(request, enable)

    @command(Effect.CHANGES)
    def undo(self, request: Request) -> Steps:
        return self._change_states(request, table.undo)

    @command(
        Effect.CHANGES,
        {"change": schema.or_none(schema.integer(1)), "any_features": schema.boolean},
        corrections=schema.list_of(schema.anything, PAGE),
    )
    def import_corrections(
        self, request: Request, corrections: list[Any], change: int | None = None, any_features: bool = False
    ) -> Steps:
        offer = self._corrections.offer

        def add(connection: Connection) -> dict[str, Any]:
            latest = table.latest_change(connection)
            number = change if change == latest else latest + 1
            table.prepare_import(connection)
            added = []
            for place, fields in enumerate(corrections):
                correction = check_correction(fields, where := f"corrections[{place}]")
                offer.check_usable(correction, where, any_features)
                if not table.holds(connection, correction):
                    added.append(table.add(connection, correction, number))
            self._known_to_fit = table.require_room(connection, self._known_to_fit)
            return {"ids": added, "change": number if added else change}

        result = yield lambda: self._store.write(add, request.key)
        yield from self._apply(result["ids"])
        return dict(result)

    def _change_states(self, request: Request, change: Callable[[Connection], dict[int, str]]) -> Steps:
        """Store a change, then put it in force a part at a time, so that no tick waits for a large one."""
        by_state: dict[str, list[int]] = {state: [] for state in State}

        def write(connection: Connection) -> dict[str, Any]:
            changed = change(connection)
            for correction_id, state in changed.items():
                by_state[state].append(correction_id)
            return ids_result(list(changed))

        result = yield lambda: self._store.write(write, request.key)
        yield from self._apply(by_state.pop(State.UNDONE))
        for state, ids in by_state.items():
            yield from self._switch(ids, state == State.ACTIVE)
        return dict(result)

    def _switch(self, ids: list[int], active: bool) -> Generator[Callable[[], Any], Any, None]:
        unread, started = [], time.thread_time()
        for start in range(0, len(ids), APPLIED_AT_ONCE):
            if time.thread_time() - started > LONGEST_TURN:
                yield lambda: None
                started = time.thread_time()
            unread += self._corrections.switch(ids[start : start + APPLIED_AT_ONCE], active)
        yield from self._apply(unread)

    def _apply(self, ids: list[int]) -> Generator[Callable[[], Any], Any, None]:
        for start in range(0, len(ids), APPLIED_AT_ONCE):
            self._corrections.apply((yield partial(self._read, ids[start : start + APPLIED_AT_ONCE])))

    def _read(self, ids: list[int]) -> list[AnyCorrection]:
        return self._store.read(lambda connection: list(table.by_id(connection, ids)))
