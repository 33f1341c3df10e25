"""Takes requests between ticks, hands them to their handlers, and replies. It never blocks on a client."""

import logging
import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from math import ceil
from time import thread_time
from typing import Any, NamedTuple

import msgpack
import zmq
from zmq.backend import zmq_poll

from touchline.runtime.clock import Clock
from touchline.runtime.data import schema
from touchline.runtime.data.packing import make_pack
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.link import protocol
from touchline.runtime.link.admission import Admission
from touchline.runtime.link.handlers import Effect, Handler, Result, Steps, command, handlers_of
from touchline.runtime.link.listener import Listener
from touchline.runtime.link.protocol import Request
from touchline.runtime.link.worker import Worker

log = logging.getLogger(__name__)

MAX_WAITING = 64  # requests that wait for the disk
MAX_WAITING_READS = 8  # of those, so that observers cannot crowd out what a coach teaches
MAX_WATCHERS = 32
MESSAGES_PER_TURN = 4  # read for a caller that has no time to wait; one that has will call again
OVERTIME = 0.002  # s past the caller's deadline after which no further message is read
FRAMES_AT_ONCE = 16
_FREE_READS = {"ping", "watch"}  # a coach needs a stamp to drive, and all watchers share one status
_ID_FIRST = b"\x85" + msgpack.packb("id")  # a reply is a map of five
_RESULT = msgpack.packb("result")
# As plain numbers: combining pyzmq's flags costs more than sending.
_LAST, _MORE = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)
_RCVMORE = int(zmq.RCVMORE)


class Caller(NamedTuple):
    route: list[bytes]
    request: Request
    remembered: bool  # whether a retry must get the same reply


_caller = maker(Caller)
_REMEMBERED = Effect.CHANGES, Effect.MOVES


class Link:
    def __init__(
        self, listener: Listener, handlers: dict[str, Handler], receipt: Callable[[str], Any], clock: Clock
    ) -> None:
        self.endpoint = listener.endpoint
        self.run = os.urandom(6).hex()  # tells this start's ticks and stamps from any other's
        self._socket, self._receive_frame = listener.socket, listener.receive_frame
        self.handlers, self._receipt, self._clock = handlers | handlers_of(self), receipt, clock
        self._admission = Admission(clock)
        self._worker = Worker()
        self._pack = make_pack()
        self._send_frame = super(zmq.Socket, self._socket).send  # pyzmq's wrapper doubles the cost
        self._waiting: deque[tuple[Caller, Steps]] = deque()  # only the first is under way
        self._watchers: dict[bytes, Caller] = {}
        self._skipping = False  # the rest of a message with too many frames
        self.sources = self._socket, self._worker.descriptor  # `serve` has work when one is readable
        self._polled = [(source, int(zmq.POLLIN)) for source in self.sources]
        head = self._pack({"version": protocol.VERSION, "run": self.run, "stamp": None})
        self._before_stamp = head[1:-1]

    def serve(self, timeout: float) -> None:
        """Sleep until there is something to do, for at most `timeout` seconds, and do a little of it."""
        if not (ready := zmq_poll(self._polled, ceil(timeout * 1000))):
            return
        give_up, turns = self._clock.now() + OVERTIME, 1 if timeout else MESSAGES_PER_TURN
        while ready:
            for source, _ in ready:
                if source == self._worker.descriptor:
                    self._worker.resume_one()
                else:
                    self._read_frames()
            turns -= 1
            if not turns or self._clock.now() > give_up:
                return
            ready = zmq_poll(self._polled, 0)

    def publish(self, status: Callable[[], Result | bytes]) -> None:
        """Answer those who wait for this tick. With nobody watching, telemetry costs nothing."""
        if self._watchers:
            try:
                outcome: dict[str, Any] = {"result": status()}
            except Exception as error:  # a user's skill has a say in it
                outcome = _failure(error)
            shared = self._pack_outcome(outcome)
            for route, request, _ in self._watchers.values():
                self._send_packed(route, request.id, shared)
            self._watchers.clear()

    @property
    def watched(self) -> bool:
        return bool(self._watchers)

    @command(Effect.READS, id=schema.integer())
    def under_way(self, request: Request, id: int) -> Result:
        """Tells a client whose request takes long from one whose request was lost."""
        key = request._replace(id=id).key
        return {"id": id if any(caller.request.key == key for caller, _ in self._waiting) else None}

    def _read_frames(self) -> None:
        """Reads a message. ZeroMQ sets no limit to its frames, so a long one is skipped a few at a time."""
        frames = [self._socket.recv()]
        if not self._skipping:
            if (frame := self._receive_frame()) is None:  # the sender's address never comes alone
                self._skipping = True
            else:
                frames.append(frame)
        while (more := bool(self._socket.get(_RCVMORE))) and len(frames) < FRAMES_AT_ONCE:
            frames.append(self._socket.recv())
        if not self._skipping:
            self._receive(frames)
        self._skipping = more

    def _receive(self, frames: list[bytes]) -> None:
        route = frames[: 2 if len(frames) > 2 and not frames[1] else 1]  # a REQ socket adds an empty frame
        request_id = None
        try:
            if len(frames) != len(route) + 1:
                raise TouchlineError("a request must be a single frame", "invalid")
            message = protocol.unpack(frames[-1], "the request")
            if isinstance(message, dict) and type(message.get("id")) is int:
                request_id = message["id"]
            self._dispatch(route, protocol.read_request(message))
        except Exception as error:
            self._send(route, request_id, _failure(error))

    def _dispatch(self, route: list[bytes], request: Request) -> None:
        if request.command not in self.handlers:
            raise schema.unknown("command", request.command, self.handlers)
        function, effect, check = self.handlers[request.command]
        if effect is not Effect.STOPS:
            self._admission.check_rate(route[0])
        arguments = check(request.arguments, request.command)
        caller = _caller((route, request, effect in _REMEMBERED))
        for place, (first, steps) in enumerate(self._waiting):
            if first == caller or (
                first.remembered and caller.remembered and first.request.key == request.key
            ):
                self._waiting[place] = caller, steps  # a retry, which may have come over a new connection
                return
        if effect is Effect.READS and request.command not in _FREE_READS:
            self._admission.check_reading(route[0])
            started = thread_time()
            self._carry_out(caller, lambda: function(request, **arguments))
            self._admission.note_reading(route[0], thread_time() - started)
        elif not caller.remembered or self._admit(caller, effect):
            self._carry_out(caller, lambda: function(request, **arguments))
        if effect is Effect.STOPS:
            self._admission.note_stop()

    def _admit(self, caller: Caller, effect: Effect) -> bool:
        """Whether to call the handler. If not, the request is answered in another way."""
        route, request, _ = caller
        if (outcome := self._admission.earlier_outcome(request)) is not None:
            self._send(route, request.id, outcome)
            return False
        if request.run is None:
            raise TouchlineError(f"'{request.command}' needs the run of an earlier reply", "invalid")
        if request.run != self.run:
            self._carry_out(caller, lambda: self._recall(request))
            return False
        self._admission.check_new(request)
        if effect is Effect.MOVES:
            self._admission.check_fresh(request)
        return True

    def _recall(self, request: Request) -> Steps:
        """Answers a request for an earlier run: never carried out now, it may have been stored back then."""
        result: Result | None = yield lambda: self._receipt(request.key)
        if result is None:
            raise TouchlineError("the robot has restarted, and did not carry this out", "restarted")
        return result

    def _carry_out(self, caller: Caller, call: Callable[[], Result | bytes | Steps | None]) -> None:
        try:
            result = call()
            if result is None:
                if len(self._watchers) >= MAX_WATCHERS:
                    raise TouchlineError(f"more than {MAX_WATCHERS} clients are watching", "limit")
                self._watchers[caller.route[0]] = caller
            elif isinstance(result, Generator):
                reads = sum(not waiting.remembered for waiting, _ in self._waiting)
                if not caller.remembered and reads >= MAX_WAITING_READS:
                    raise TouchlineError(f"{MAX_WAITING_READS} reads already wait for the disk", "busy")
                if len(self._waiting) >= MAX_WAITING:
                    raise TouchlineError(f"more than {MAX_WAITING} requests wait for the disk", "limit")
                self._waiting.append((caller, result))
                if len(self._waiting) == 1:
                    self._advance(None)
            else:
                self._finish(caller, {"result": result})
        except Exception as error:
            self._finish(caller, _failure(error))

    def _advance(self, finished: Future[Any] | None) -> None:
        """Resume the first waiting handler. They run one after another, so none sees a half-made change."""
        while self._waiting:
            caller, steps = self._waiting[0]
            try:
                self._worker.submit(steps.send(finished and finished.result()), self._advance)
                return
            except StopIteration as end:
                self._finish(caller, {"result": end.value})
            except Exception as error:
                self._finish(caller, _failure(error))
            self._waiting.popleft()
            finished = None

    def _finish(self, caller: Caller, outcome: dict[str, Any]) -> None:
        if caller.remembered:
            self._admission.note_outcome(caller.request, outcome)
        self._send(caller.route, caller.request.id, outcome)

    def _send(self, route: list[bytes], request_id: int | None, outcome: dict[str, Any]) -> None:
        self._send_packed(route, request_id, self._pack_outcome(outcome))

    def _pack_outcome(self, outcome: dict[str, Any]) -> bytes:
        """The entries of a reply, all but its id."""
        result = outcome.get("result")
        last = _RESULT + result if type(result) is bytes else self._pack(outcome)[1:]
        data = self._before_stamp + self._pack(self._clock.now()) + last
        if len(data) > protocol.MAX_MESSAGE_BYTES - 16:  # with room for the id
            return self._pack_outcome(_failure(protocol.too_large("the reply", data)))
        return data

    def _send_packed(self, route: list[bytes], request_id: int | None, entries: bytes) -> None:
        for frame in route:
            self._send_frame(frame, _MORE)
        self._send_frame(_ID_FIRST + self._pack(request_id) + entries, _LAST)

    def close(self) -> None:
        self._worker.close()


def _failure(error: Exception) -> dict[str, Any]:
    if not isinstance(error, TouchlineError):
        log.error("a request failed", exc_info=error)
    code = error.code if isinstance(error, TouchlineError) else "internal"
    return {"error": {"code": code, "message": describe(error)}}
