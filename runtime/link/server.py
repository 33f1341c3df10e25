"""Takes requests between ticks, hands them to their handlers, and replies. It never blocks on a client."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from math import ceil
from time import thread_time
from types import GeneratorType
from typing import Any, NamedTuple

import zmq
from zmq.backend import zmq_poll

from touchline.runtime.clock import Clock
from touchline.runtime.data import schema
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link import protocol
from touchline.runtime.link.admission import Admission
from touchline.runtime.link.handlers import Effect, Handler, Result, Steps, command, handlers_of
from touchline.runtime.link.listener import Listener
from touchline.runtime.link.protocol import Request
from touchline.runtime.link.replies import Outcome, Replies, failure
from touchline.runtime.link.watchers import Watchers
from touchline.runtime.link.worker import Worker

MAX_WAITING = 64  # requests that wait for the disk
MAX_WAITING_READS = 8  # of those, so that observers cannot crowd out what a coach teaches
MESSAGES_PER_TURN = 4  # read for a caller that has no time to wait; one that has will call again
OVERTIME = 0.002  # s past the caller's deadline after which no further message is read
REPEATS_KEPT, LONGEST_REPEAT = 64, 1024  # requests; bytes, as hashing a bundle would cost a Geode a tick
_POLLED = {"status", "picture"}
_FREE_READS = {"ping", "watch", "follow"}  # a coach needs a stamp to drive, and watchers share one status
_READS, _STOPS, _MOVES = Effect.READS, Effect.STOPS, Effect.MOVES  # an enum's member is slow to look up

Call = Callable[[], Result | bytes | Steps | None]  # a handler with its arguments


class Caller(NamedTuple):
    route: list[bytes]
    request: Request
    remembered: bool  # whether a retry must get the same reply
    frames: list[bytes]


_caller = maker(Caller)
_REMEMBERED = Effect.CHANGES, Effect.MOVES


class Link:
    def __init__(
        self, listener: Listener, handlers: dict[str, Handler], receipt: Callable[[str], Any], clock: Clock
    ) -> None:
        self.endpoint = listener.endpoint
        self.run = os.urandom(6).hex()  # tells this start's ticks and stamps from any other's
        self._listener = listener
        self.handlers, self._receipt, self._clock = handlers | handlers_of(self), receipt, clock
        self._admission = Admission(clock)
        self._worker = Worker()
        replies = Replies(listener.socket, self.run, clock)
        self._send, self.watchers = replies.send, Watchers(replies)
        self._waiting: deque[tuple[Caller, Steps]] = deque()  # only the first is under way
        # Requests that need not be read and checked if they come again, by their connection and bytes.
        self._repeats: dict[tuple[bytes, bytes], tuple[Caller, Callable[[], None]]] = {}
        self.sources = listener.socket, self._worker.descriptor  # `serve` has work when one is readable
        self._polled = [(source, int(zmq.POLLIN)) for source in self.sources]

    def serve(self, timeout: float) -> None:
        """Sleep until there is something to do, for at most `timeout` seconds, and do a little of it."""
        if timeout:
            self._take(zmq_poll(self._polled, ceil(timeout * 1000)))
        elif ready := zmq_poll(self._polled, 0):
            give_up, turns = self._clock.now() + OVERTIME, MESSAGES_PER_TURN
            while ready:
                self._take(ready)
                turns -= 1
                ready = zmq_poll(self._polled, 0) if turns and self._clock.now() <= give_up else []

    def _take(self, ready: list[tuple[Any, int]]) -> None:
        for source, _ in ready:
            if type(source) is int:
                self._worker.resume_one()
            elif frames := self._listener.receive():
                self._receive(frames)

    @property
    def watched(self) -> bool:
        return bool(self.watchers.waiting)

    @command(Effect.READS, id=schema.integer())
    def under_way(self, request: Request, id: int) -> Result:
        """Tells a client whose request takes long from one whose request was lost."""
        key = request._replace(id=id).key
        return {"id": id if any(caller.request.key == key for caller, _ in self._waiting) else None}

    def _receive(self, frames: list[bytes]) -> None:
        repeat = self._repeats.get((frames[0], frames[-1])) if len(frames[-1]) <= LONGEST_REPEAT else None
        if repeat is not None and repeat[0].frames == frames:
            caller, serve_again = repeat
            try:
                self._admission.check_rate(frames[0])
                serve_again()
            except TouchlineError as error:
                self._finish(caller, failure(error))
            return
        route = frames[: 2 if len(frames) > 2 and not frames[1] else 1]  # a REQ socket adds an empty frame
        request_id = None
        try:
            if len(frames) != len(route) + 1:
                raise TouchlineError("a request must be a single frame", "invalid")
            message = protocol.unpack(frames[-1], "the request")
            if isinstance(message, dict) and type(message.get("id")) is int:
                request_id = message["id"]
            self._dispatch(route, protocol.read_request(message), frames)
        except Exception as error:
            self._send(route, request_id, failure(error))

    def _dispatch(self, route: list[bytes], request: Request, frames: list[bytes]) -> None:
        if request.command not in self.handlers:
            raise schema.unknown("command", request.command, self.handlers)
        function, effect, check = self.handlers[request.command]
        if effect is not _STOPS:
            self._admission.check_rate(route[0])
        arguments = check(request.arguments, request.command)
        caller = _caller((route, request, effect in _REMEMBERED, frames))
        for place, (first, steps) in enumerate(self._waiting):
            if first == caller or (
                first.remembered and caller.remembered and first.request.key == request.key
            ):
                self._waiting[place] = caller, steps  # a retry, which may have come over a new connection
                return
        call = partial(function, request, **arguments)
        if effect is _READS and request.command not in _FREE_READS:
            if request.command in _POLLED and request.stamp is None:  # with a stamp, no two are the same
                self._expect_again(caller, partial(self._read, caller, call))
            self._read(caller, call)
        elif not caller.remembered or self._admit(caller, effect):
            self._carry_out(caller, call)
        if effect is _STOPS:
            self._admission.note_stop()

    def _read(self, caller: Caller, call: Call) -> None:
        self._admission.check_reading(caller.route[0])
        started = thread_time()
        self._carry_out(caller, call)
        self._admission.note_reading(caller.route[0], thread_time() - started)

    def _expect_again(self, caller: Caller, serve_again: Callable[[], None]) -> None:
        if len(caller.frames[-1]) <= LONGEST_REPEAT:
            self._repeats[caller.frames[0], caller.frames[-1]] = caller, serve_again
            if len(self._repeats) > REPEATS_KEPT:
                del self._repeats[next(iter(self._repeats))]

    def _admit(self, caller: Caller, effect: Effect) -> bool:
        """Whether to call the handler. If not, the request is answered in another way."""
        route, request = caller.route, caller.request
        if (outcome := self._admission.earlier_outcome(request)) is not None:
            self._send(route, request.id, outcome)
            return False
        if request.run is None:
            raise TouchlineError(f"'{request.command}' needs the run of an earlier reply", "invalid")
        if request.run != self.run:
            self._carry_out(caller, lambda: self._recall(request))
            return False
        self._admission.check_new(request)
        if effect is _MOVES:
            self._admission.check_fresh(request)
        return True

    def _recall(self, request: Request) -> Steps:
        """Answers a request for an earlier run: never carried out now, it may have been stored back then."""
        result: Result | None = yield lambda: self._receipt(request.key)
        if result is None:
            raise TouchlineError("the robot has restarted, and did not carry this out", "restarted")
        return result

    def _carry_out(self, caller: Caller, call: Call) -> None:
        try:
            result = call()
            if result is None:
                watcher = self.watchers.add(caller.route, caller.request.id)
                if caller.request.command == "follow":
                    self._expect_again(caller, partial(self.watchers.wait, watcher))
            elif isinstance(result, GeneratorType):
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
            self._finish(caller, failure(error))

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
                self._finish(caller, failure(error))
            self._waiting.popleft()
            finished = None

    def _finish(self, caller: Caller, outcome: Outcome) -> None:
        if caller.remembered:
            self._admission.note_outcome(caller.request, outcome)
        self._send(caller.route, caller.request.id, outcome)

    def close(self) -> None:
        self._worker.close()
