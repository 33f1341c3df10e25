"""All that a runtime remembers while no skill runs, as plain data, so that a replay can start there.

Attributes that are not data, such as skills, sockets and callbacks, are left as a new runtime makes them.
Restoring imports nothing, and makes only the classes named here and the runtime's named tuples and enums.
"""

import sys
from contextlib import suppress
from enum import Enum
from functools import cache
from types import FunctionType
from typing import Any

from touchline.ext.automata import Machine
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.player import Player
from touchline.runtime.loop import Runtime
from touchline.runtime.safety import Safety
from touchline.runtime.world.ball import BallMemory, Track
from touchline.runtime.world.goal import GoalMemory

_PACKAGE = "touchline.runtime."
_SCALARS = {type(None), bool, int, float, str, bytes}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set)}
_HOLDERS = (BallMemory, Track, GoalMemory, Safety)
# Corrections are recorded apart, and the next tick replaces the readings.
_LEFT_OUT = {"_unclaimed", "senses", "_senses", "sight"}
_MISFITS = (LookupError, TypeError, ValueError)


class _NotData(Exception):
    pass


def _encode(value: Any) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind in (list, tuple, set):
        return [kind.__name__, *map(_encode, value)]
    if kind is dict:
        return ["dict", *map(_encode, value.items())]
    if kind.__module__.startswith(_PACKAGE):
        name = f"{kind.__module__.removeprefix(_PACKAGE)}:{kind.__name__}"
        if isinstance(value, tuple):
            return [name, *map(_encode, value)]
        if isinstance(value, Enum):
            return [name, value.name]
        if kind in _HOLDERS:
            return [name, _attributes(value)]
    if isinstance(value, float):
        return float(value)  # a user's bridge may report numpy's
    raise _NotData


def _decode(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value
    name, *items = value
    if name == "dict":
        return dict(map(_decode, items))
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](map(_decode, items))
    module, _, class_name = name.partition(":")
    kind = vars(sys.modules[_PACKAGE + module])[class_name]
    if issubclass(kind, tuple):
        return kind(*map(_decode, items))
    if issubclass(kind, Enum):
        return kind[items[0]]
    if kind not in _HOLDERS:
        raise ValueError(f"{name} holds no state")
    holder = object.__new__(kind)
    vars(holder).update({key: _decode(each) for key, each in items[0].items()})
    return holder


@cache
def attribute_names(kind: type) -> list[str]:
    """The names that a class's methods use and that it does not define, among them its instances' attributes.

    `vars` would give an object a real dictionary, and slow every later tick by 30,000 instructions.
    """
    methods = [
        each for base in kind.__mro__ for each in vars(base).values() if isinstance(each, FunctionType)
    ]
    return sorted({name for each in methods for name in each.__code__.co_names} - {*dir(kind)})


def _attributes(holder: object) -> dict[str, Any]:
    found = {}
    kind: type = type(holder)
    for name in attribute_names(kind):
        try:
            if name not in _LEFT_OUT and hasattr(holder, name):
                found[name] = _encode(getattr(holder, name))
        except _NotData:
            continue
    return found


def _holders(runtime: Runtime) -> dict[str, object]:
    assert runtime.telemetry.host is not None
    return {
        "runtime": runtime,
        "world": runtime.world,
        "supervisor": runtime.supervisor,
        "corrections": runtime.corrections,
        "gaze": runtime.telemetry.host.repertoire.gaze,
        "team": runtime.team,
        **({} if runtime.referee is None else {"referee": runtime.referee}),
        **{f"group {level}": group for level, group in enumerate(runtime.team.groups)},
    }


def capture(runtime: Runtime) -> dict[str, Any]:
    world, behaviour = runtime.world, runtime.supervisor.behaviour
    machines = behaviour.program.machines if isinstance(behaviour, Player) else {}
    return {
        "attributes": {name: _attributes(holder) for name, holder in _holders(runtime).items()},
        "busy": world.senses.busy,  # a coach may ask for a kick before the next tick
        "localiser": world.localiser.save(),
        "obstacles": world.obstacles.save(),
        "seeds": {str(call): machine.seed for call, machine in machines.items()},
    }


def restore(runtime: Runtime, saved: dict[str, Any]) -> None:
    """The runtime must be new, with the same settings and bundle.

    A part that another version laid out otherwise starts afresh, and the replay may then differ.
    """
    for name, holder in _holders(runtime).items():
        for key, value in saved["attributes"].get(name, {}).items():
            with suppress(*_MISFITS):
                fresh, decoded = vars(holder)[key], _decode(value)
                if type(fresh) in _HOLDERS:
                    vars(fresh).update(vars(decoded))  # it keeps attributes that are newer than the file
                else:
                    setattr(holder, key, decoded)
    world, behaviour = runtime.world, runtime.supervisor.behaviour
    world.senses = world.senses._replace(busy=saved["busy"])
    for kernel, name in ((world.localiser, "localiser"), (world.obstacles, "obstacles")):
        with suppress(*_MISFITS):
            kernel.load(saved[name])
    if isinstance(behaviour, Player):
        for call, seed in saved["seeds"].items():
            if isinstance(machine := behaviour.program.behaviour(parse_call(call)), Machine):
                machine.seed = seed
