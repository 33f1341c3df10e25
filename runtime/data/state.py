"""How each part of the runtime saves and loads what it remembers, so that a replay can start from there."""

from collections.abc import Mapping, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints


class Stateful:
    """A part that remembers something from tick to tick.

    It declares each such attribute as `name: Annotated[type, "key"]`, and is saved as a map with those keys.
    The type is plain data, a named tuple, an enum, or another part with `save` and `load`.
    """

    _declared: ClassVar[dict[str, tuple[str, Any]]] = {}  # by key: the attribute and its type

    def __init_subclass__(cls) -> None:
        cls._declared = cls._declared | {
            hint.__metadata__[0]: (name, hint.__origin__)
            for name, hint in cls.__annotations__.items()
            if hasattr(hint, "__metadata__")
        }

    def save(self) -> dict[str, Any]:
        """Data for msgpack. It shares lists and maps with the part, so pack it before the next tick."""
        return {key: _saved(getattr(self, name)) for key, (name, _) in self._declared.items()}

    def load(self, saved: Mapping[str, Any]) -> None:
        """Raises LookupError, TypeError or ValueError on what other code has saved."""
        for key, (name, kind) in self._declared.items():
            setattr(self, name, _loaded(kind, saved[key], getattr(self, name, None)))


def _saved(value: Any) -> Any:
    if hasattr(value, "save"):
        return value.save()
    if type(value) is list:
        return list(map(_saved, value))
    return sorted(value) if type(value) is set else value


def _loaded(kind: Any, value: Any, present: Any = None) -> Any:
    """Gives back the types that msgpack lost. A part that is `present` is loaded in place."""
    origin, inner = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin in (Union, UnionType):
        return _loaded(next(each for each in inner if each is not NoneType), value, present)
    if hasattr(kind, "load"):
        part = object.__new__(kind) if present is None else present
        part.load(value)
        return part
    if hasattr(kind, "_fields"):
        return kind._make(_loaded(tuple[*get_type_hints(kind).values()], value))  # type: ignore[misc]
    if origin is tuple:
        kinds = inner[:1] * len(value) if inner[-1] is ... else inner
        return tuple(_loaded(*pair) for pair in zip(kinds, value, strict=True))
    if origin in (list, Sequence, set):
        parts = present if present and hasattr(inner[0], "load") else [None] * len(value)
        items = [_loaded(inner[0], *pair) for pair in zip(value, parts, strict=True)]
        return set(items) if origin is set else items
    if origin in (dict, Mapping):
        return {key: _loaded(inner[1], each) for key, each in value.items()}
    return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else value
