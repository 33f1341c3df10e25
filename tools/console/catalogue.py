"""What a list of recordings says of each, without opening them, and the goals in one that is open."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import msgpack

from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording.blocks import MAX_BLOCK_BYTES, framed, read_block, read_first_line
from touchline.tools.recordings import Recording

UNREADABLE = TouchlineError, OSError, ValueError, TypeError, LookupError, StopIteration  # opening it says why


def _events(content: bytes, kind: str) -> Iterator[Any]:
    events = msgpack.Unpacker(BytesIO(content), max_buffer_size=MAX_BLOCK_BYTES, strict_map_key=False)
    return (event for event in events if event[0] == kind)


def date_in(beginning: bytes) -> float | None:
    """When a recording began, from its first bytes. They need not hold a whole block."""
    with suppress(*UNREADABLE):
        return float(next(_events(beginning.partition(b"\n")[2][len(framed(b"")) :], "start"))[1]["date"])
    return None


@lru_cache(maxsize=4096)
def date_and_length(path: Path, size: int) -> tuple[float | None, float | None]:
    """The length is in seconds. `size` tells a file that has grown from the one that is remembered."""
    with suppress(*UNREADABLE), path.open("rb") as file:
        read_first_line(file, str(path))
        first = read_block(file) or b""
        last = deque(iter(lambda: read_block(file), None), maxlen=2)  # the very last may hold no tick
        start, ticks = next(_events(first, "start"))[1], list(_events(b"".join(last) or first, "tick"))
        return float(start["date"]), max(0.0, ticks[-1][2] - start["time"])
    return None, None


def goals(recording: Recording) -> list[dict[str, Any]]:
    """Where the robot heard of a new score, found by halving."""

    def score(tick: int) -> list[int]:
        game = recording.at(tick).status.get("game")
        return list(game["score"]) if game else [0, 0]

    def between(first: int, before: list[int], last: int, after: list[int]) -> list[dict[str, Any]]:
        if before == after:
            return []
        if last > first + 1:
            then = score(middle := (first + last) // 2)
            return between(first, before, middle, then) + between(middle, then, last, after)
        kind = "Goal against" if after[1] > before[1] else "Goal" if after[0] > before[0] else "Score"
        return [{"tick": last, "goal": f"{kind}, {after[0]}:{after[1]}"}]

    first, last = recording.first_tick, recording.last_tick
    return between(first, score(first), last, score(last))
