"""Puts a whole robot together from its settings: bridge, store, behaviour, loop and link."""

import inspect
import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from touchline.runtime import schema
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import Clock, RealClock
from touchline.runtime.commands.correcting import Correcting
from touchline.runtime.commands.driving import Driving
from touchline.runtime.commands.observing import Observing
from touchline.runtime.corrections import Corrections, table
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import handlers_of
from touchline.runtime.link.listener import Listener
from touchline.runtime.link.server import Link
from touchline.runtime.loop import Runtime
from touchline.runtime.settings import Settings
from touchline.runtime.store import Store

BRIDGES = {"sim": "touchline.tools.simulator:SimulatedRobot"}


def _make(path: str, *arguments: object, **options: object) -> Any:
    """An instance of the class that `module:Class` names."""
    try:
        kind = pkgutil.resolve_name(path)
        inspect.signature(kind).bind(*arguments, **options)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise TouchlineError(f"cannot use {path}: {error}") from error
    return kind(*arguments, **options)


def open_bridge(settings: Settings, clock: Clock) -> Bridge:
    if ":" not in settings.robot and settings.robot not in BRIDGES:
        raise schema.unknown("robot", settings.robot, [*BRIDGES, "your own as module:Class"])
    bridge: Bridge = _make(BRIDGES.get(settings.robot, settings.robot), clock, **settings.robot_options)
    return bridge


@contextmanager
def open_runtime(settings: Settings, clock: Clock, bridge: Bridge | None = None) -> Iterator[Runtime]:
    """A runtime that listens and has its stored corrections in force. A given bridge is left open."""
    with ExitStack() as resources:
        # The bridge comes last: a second copy must be turned away before it touches the robot.
        store = resources.enter_context(closing(Store(settings.data_dir.expanduser())))
        listener = resources.enter_context(closing(Listener(settings.listen)))
        corrections = Corrections(
            clock, store.write(lambda db: table.match_settings(db, settings.corrections))
        )
        behaviour = _make(settings.behaviour, corrections)
        store.read(lambda connection: corrections.apply(table.active(connection)))
        colours = settings.colours.read() if settings.colours else None
        if bridge is None:
            bridge = resources.enter_context(closing(open_bridge(settings, clock)))
        runtime = Runtime(bridge, clock, behaviour, corrections, settings.safety)
        runtime.vision.use_colours(colours)
        handlers = handlers_of(
            Observing(runtime.telemetry),
            Driving(runtime.supervisor, runtime.world),
            Correcting(corrections, store),
        )
        # Messages age in real time, even while a simulation runs flat out.
        runtime.link = resources.enter_context(closing(Link(listener, handlers, store.receipt, RealClock())))
        yield runtime
