"""A quick way to make the named tuples that every tick needs."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

Named = TypeVar("Named", bound=tuple[Any, ...])


def maker(kind: type[Named]) -> Callable[[Iterable[Any]], Named]:
    """As `kind._make` in half the time, since it runs no Python and does not count the fields."""
    return partial(tuple.__new__, kind)
