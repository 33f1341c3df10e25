"""The wire format and its limits, shared by the robot and the client. See docs/protocol.md."""

import struct
import zlib
from collections.abc import Callable
from itertools import accumulate, count, pairwise
from typing import Any, NamedTuple, NoReturn

import msgpack

from touchline.runtime.data import schema
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import TouchlineError

VERSION = 1
DEFAULT_PORT = 5750
DEFAULT_ENDPOINT = f"tcp://127.0.0.1:{DEFAULT_PORT}"

MAX_MESSAGE_BYTES = 512 * 1024
MAX_CONTAINERS = 512  # lists and maps in one request, which also bounds their nesting
MAX_LIST_ITEMS = 1024
MAX_REQUESTS_PER_SECOND = 1000  # on one connection
MAX_READING_SHARE = 0.2  # of the processor's time, for one connection's requests that only read
MAX_STAMP_AGE = 0.3  # s; a command to move that is older on arrival is refused
PAGE = 100  # corrections in one message; reading more would cost a Geode a tick


class Request(NamedTuple):
    client: str
    id: int
    command: str
    arguments: dict[str, Any]
    run: str | None = None
    stamp: float | None = None

    @property
    def key(self) -> str:
        """The same for a request and its retries, and for nothing else."""
        return f"{self.client}/{self.id}"


_request = maker(Request)
_REQUIRED, _OPTIONAL = ("version", "client", "id", "command"), ("arguments", "run", "stamp")
_ALL_KEYS = frozenset(_REQUIRED + _OPTIONAL)
_check_keys = schema.record(
    dict.fromkeys(_REQUIRED, schema.anything), dict.fromkeys(_OPTIONAL, schema.anything)
)
_integer, _number, _text = schema.integer(), schema.number(), schema.text(64)


def too_large(what: str, data: bytes) -> TouchlineError:
    return TouchlineError(f"{what} has {len(data):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}", "limit")


def ids_result(ids: list[int]) -> dict[str, Any]:
    """The ids of all the corrections that a store can hold, in a form that fits one reply."""
    if len(ids) <= MAX_LIST_ITEMS:
        return {"ids": ids}
    steps = b"".join(struct.pack("<i", b - a) for a, b in pairwise(ids[MAX_LIST_ITEMS - 1 :]))
    return {"ids": ids[:MAX_LIST_ITEMS], "more_ids": zlib.compress(steps, 1)}


def ids_in(result: dict[str, Any]) -> list[int]:
    ids: list[int] = result["ids"]
    if "more_ids" not in result:
        return ids
    steps = struct.iter_unpack("<i", zlib.decompress(result["more_ids"]))
    return [*ids[:-1], *accumulate((step for (step,) in steps), initial=ids[-1])]


def _counter(what: str, limit: int) -> Callable[[Any], Any]:
    numbers = count(1)

    def counted(container: Any) -> Any:
        if next(numbers) > limit:
            raise TouchlineError(f"{what} has more than {limit:,} lists and maps", "limit")
        return container

    return counted


def _refuse_extension(code: int, content: bytes) -> NoReturn:
    raise ValueError("extension types are not allowed")


def unpack(data: bytes, what: str, max_containers: int = MAX_CONTAINERS) -> Any:
    """Decode msgpack from outside, giving up as soon as a limit is passed."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise too_large(what, data)
    hook = _counter(what, max_containers) if len(data) > max_containers else None  # each takes a byte
    try:
        return msgpack.unpackb(
            data,
            list_hook=hook,
            object_hook=hook,
            ext_hook=_refuse_extension,
            max_array_len=MAX_LIST_ITEMS,
            max_map_len=MAX_LIST_ITEMS,
            max_ext_len=0,
        )
    except (ValueError, TypeError, OverflowError) as error:
        cause = str(error) or type(error).__name__
        raise TouchlineError(f"{what} is not readable msgpack: {cause}", "invalid") from None


def read_request(message: Any) -> Request:
    """Checks field by field: `schema.record` takes three times as long, and a watcher asks in every tick."""
    get = schema.table(message, "a request").get
    if (version := _integer(get("version"), "request.version")) != VERSION:
        raise TouchlineError(f"this robot speaks protocol version {VERSION}, not {version}", "version")
    if set(message) != _ALL_KEYS:
        _check_keys(message, "request")
    run, stamp = get("run"), get("stamp")
    fields = (
        _text(message["client"], "request.client"),
        _integer(message["id"], "request.id"),
        schema.name(message["command"], "request.command"),
        schema.table(get("arguments", {}), "request.arguments"),
        None if run is None else _text(run, "request.run"),
        None if stamp is None else _number(stamp, "request.stamp"),
    )
    return _request(fields)
