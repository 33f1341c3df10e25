"""Commands that install bundles of automata, and that teach one."""

from collections.abc import Callable
from sqlite3 import Connection

from touchline.runtime.automata import table
from touchline.runtime.automata.host import Host
from touchline.runtime.automata.lesson import Lesson, Mode
from touchline.runtime.automata.program import Program
from touchline.runtime.control.supervisor import Supervisor
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Effect, Result, Steps, command
from touchline.runtime.link.protocol import Request


class Teaching:
    def __init__(self, host: Host, supervisor: Supervisor, store: Store, tick: Callable[[], int]) -> None:
        self._host, self._supervisor, self._store, self._tick = host, supervisor, store, tick

    @command(Effect.READS)
    def offer(self, request: Request) -> Result:
        return self._host.repertoire.offer

    @command(Effect.READS)
    def outline(self, request: Request) -> Result:
        return {"states": getattr(self._supervisor.behaviour, "outline", {})}

    @command(Effect.READS)
    def get_bundle(self, request: Request) -> Steps:
        installed = yield lambda: self._store.read(table.current)
        return {"version": installed.version, "bundle": installed.data or None}

    @command(Effect.CHANGES, bundle=schema.binary)
    def install(self, request: Request, bundle: bytes) -> Steps:
        if not bundle:
            raise TouchlineError("the bundle is empty", "invalid")
        behaviour = yield lambda: self._host.prepare(bundle)
        result = yield lambda: self._store.write(lambda db: {"version": table.add(db, bundle)}, request.key)
        self._host.swap(table.Installed(result["version"], bundle), behaviour)
        return dict(result)

    @command(Effect.CHANGES, {"version": schema.or_none(schema.integer())})
    def roll_back(self, request: Request, version: int | None = None) -> Steps:
        def find(connection: Connection) -> table.Installed:
            current = table.current(connection)
            if version is None and current.version == 0:
                raise TouchlineError("no bundle is installed, so there is nothing to roll back")
            return table.by_version(connection, current.previous if version is None else version)

        def choose(connection: Connection) -> Result:
            table.make_current(connection, wanted.version)
            return {"version": wanted.version}

        wanted = yield lambda: self._store.read(find)
        behaviour = yield lambda: self._host.prepare(wanted.data)
        result = yield lambda: self._store.write(choose, request.key)
        self._host.swap(wanted, behaviour)
        return dict(result)

    @command(
        Effect.CHANGES,
        {"level": schema.integer(), "keep": schema.boolean},
        bundle=schema.or_none(schema.binary),
    )
    def open_lesson(
        self, request: Request, bundle: bytes | None, level: int = 0, keep: bool = False
    ) -> Steps:
        program = None if bundle is None else (yield lambda: Program(bundle, self._host.repertoire, level))
        before = self._host.lesson
        if before is not None and before.client != request.client and self._supervisor.obeys(before):
            raise TouchlineError("another coach is teaching this robot; stop it first")
        if (
            keep
            and program
            and before
            and before.client == request.client
            and before.program.retrain(program)
        ):
            return {"kept": True}
        self._host.open_lesson(None if program is None else Lesson(program, request.client))
        return {"kept": False}

    @command(
        Effect.MOVES,
        {
            "mode": schema.or_none(schema.one_of(list(Mode))),
            "state": schema.or_none(schema.text()),
            "rewind": schema.or_none(schema.integer()),
            "resume": schema.boolean,
        },
    )
    def lesson(
        self,
        request: Request,
        mode: Mode | None = None,
        state: str | None = None,
        rewind: int | None = None,
        resume: bool = False,
    ) -> Result:
        lesson = self._host.lesson
        if lesson is None or lesson.client != request.client:
            raise TouchlineError("open a lesson first")
        # A pick that was cut off before its tick must not come back with a later order.
        if not self._supervisor.would_step(lesson):
            lesson.forget_orders()
        self._supervisor.order(request.client, lesson)
        lesson.direct(mode or lesson.mode, state, rewind, resume)
        return {"tick": self._tick(), "mode": lesson.mode.value, "state": lesson.next_state}
