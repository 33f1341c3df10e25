"""How a method becomes a command of the link."""

from collections.abc import Callable, Generator, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from touchline.runtime.data import schema

Method = TypeVar("Method", bound=Callable[..., Any])
Result = Mapping[str, Any]

# A handler that needs the disk is a generator. Each function that it yields runs off the deciding
# thread, and the handler resumes between ticks with that function's result.
Steps = Generator[Callable[[], Any], Any, Result]


class Effect(Enum):
    READS = auto()  # harmless to repeat
    STOPS = auto()  # obeyed however late or often it comes
    CHANGES = auto()  # carried out once, and only in the run that it was meant for
    MOVES = auto()  # as CHANGES, and only while fresh


class Handler(NamedTuple):
    # Bytes are a result that is already packed. With None, the reply is the status after the next tick.
    function: Callable[..., Result | bytes | Steps | None]
    effect: Effect
    check: schema.Check[dict[str, Any]]


def command(
    effect: Effect, optional: Mapping[str, schema.Check[Any]] | None = None, **required: schema.Check[Any]
) -> Callable[[Method], Method]:
    """Offer a method under its own name. It is called with the request and the checked arguments."""

    def mark(method: Method) -> Method:
        method.__dict__["offered"] = effect, schema.record(required, optional)
        return method

    return mark


def handlers_of(*groups: object) -> dict[str, Handler]:
    return {
        name: Handler(getattr(group, name), *method.offered)
        for group in groups
        for name, method in vars(type(group)).items()
        if hasattr(method, "offered")
    }
