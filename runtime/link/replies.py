"""Puts results and errors into replies, and sends them without waiting."""

import logging
from typing import Any

import msgpack
import zmq

from touchline.runtime.clock import Clock
from touchline.runtime.data.packing import make_pack
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.link.protocol import MAX_MESSAGE_BYTES, VERSION, too_large

log = logging.getLogger(__name__)

Outcome = dict[str, Any]  # a `result`, which may be packed already, or an `error`

_MAP_OF_FIVE, _MAP_OF_SIX = b"\x85", b"\x86"
_RESULT, _SINCE = msgpack.packb("result"), msgpack.packb("since")
# As plain numbers: combining pyzmq's flags costs more than sending.
_LAST, _MORE = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)


def failure(error: Exception) -> Outcome:
    if not isinstance(error, TouchlineError):
        log.error("a request failed", exc_info=error)
    code = error.code if isinstance(error, TouchlineError) else "internal"
    return {"error": {"code": code, "message": describe(error)}}


class Replies:
    """A reply is joined from packed pieces, so that one result can serve many."""

    def __init__(self, socket: zmq.Socket[bytes], run: str, clock: Clock) -> None:
        self._send_frame = super(zmq.Socket, socket).send  # pyzmq's wrapper doubles the cost
        self._now, self._pack, self._pack_number = clock.now, make_pack(), msgpack.Packer().pack
        self._before_id = self._pack({"version": VERSION, "run": run, "id": None})[1:-1]
        self._before_stamp = self._pack("stamp")

    def head(self, request_id: int | None) -> bytes:
        """What all replies to a request have in common."""
        return b"".join((self._before_id, self._pack_number(request_id), self._before_stamp))

    def send(self, route: list[bytes], request_id: int | None, outcome: Outcome) -> None:
        head, result = self.head(request_id), outcome.get("result")
        if type(result) is bytes:
            self.send_result(route, head, result)
        else:
            self._send_outcome(route, head, outcome)

    def send_result(
        self, route: list[bytes], head: bytes, result: bytes, since: bytes | None = None
    ) -> bytes:
        """Returns the reply's packed stamp. `since` is that of an earlier reply, on which `result` builds."""
        stamp: bytes = self._pack_number(self._now())
        if since is None:
            self._send(route, head, b"".join((_MAP_OF_FIVE, head, stamp, _RESULT, result)))
        else:
            self._send(route, head, b"".join((_MAP_OF_SIX, head, stamp, _SINCE, since, _RESULT, result)))
        return stamp

    def _send_outcome(self, route: list[bytes], head: bytes, outcome: Outcome) -> None:
        entry = self._pack(outcome)[1:]
        self._send(route, head, b"".join((_MAP_OF_FIVE, head, self._pack_number(self._now()), entry)))

    def _send(self, route: list[bytes], head: bytes, reply: bytes) -> None:
        if len(reply) > MAX_MESSAGE_BYTES:
            self._send_outcome(route, head, failure(too_large("the reply", reply)))
            return
        for frame in route:
            self._send_frame(frame, _MORE)
        self._send_frame(reply, _LAST)
