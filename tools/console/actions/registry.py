"""How a function becomes an action."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from touchline.runtime import schema

Function = TypeVar("Function", bound=Callable[..., Awaitable[Any]])

ACTIONS: dict[str, tuple[Callable[..., Awaitable[Any]], schema.Check[dict[str, Any]]]] = {}


def action(**checks: schema.Check[Any]) -> Callable[[Function], Function]:
    """Offer a function under its own name. It gets the `Call` and the checked arguments.

    The page shows a text that it returns to the coach.
    """

    def offer(function: Function) -> Function:
        assert function.__name__ not in ACTIONS
        ACTIONS[function.__name__] = function, schema.record(checks)
        return function

    return offer
