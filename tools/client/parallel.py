"""One job on several robots, so that one that is away holds up no other."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from touchline.runtime.errors import TouchlineError

Each = TypeVar("Each")
T = TypeVar("T")


def at_once(job: Callable[[Each], T], robots: Collection[Each]) -> list[T | TouchlineError]:
    """Runs a job for all robots at once, and gives each one's result, or why it failed."""

    def attempt(robot: Each) -> T | TouchlineError:
        try:
            return job(robot)
        except TouchlineError as error:
            return error
        except OSError as error:
            return TouchlineError(str(error))

    with ThreadPoolExecutor(len(robots) or 1) as pool:
        return list(pool.map(attempt, robots))
