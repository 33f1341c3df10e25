"""Requests and replies over a link that may lose, delay or repeat them."""

import os
import time
from contextlib import suppress
from math import ceil, inf
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgpack
import zmq

from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link import protocol
from touchline.runtime.link.endpoints import is_private
from touchline.runtime.link.keys import Keys
from touchline.runtime.link.sockets import configure

FIRST_RETRY = 0.25  # s; doubles with each further one, up to a third of the timeout
PROBE_ID = 0  # of `under_way`, which is asked while another request waits for its reply
PARTING_TIME = 0.5  # s
BUSY_PAUSE = 0.01  # s
DRIFT = 1e-4  # s in each second by which two computers' clocks may differ
STAMP_REUSE = 0.1  # s for which a reply's stamp is still good for a command to move


def key_folder() -> Path:
    """Where this computer's keys are."""
    return expanded(os.environ.get("TOUCHLINE_KEYS") or "~/.config/touchline/keys")


class Repeatable(NamedTuple):
    """A request that only reads. It has had exactly one reply each time, so it can be sent again."""

    arguments: dict[str, object]
    id: int
    data: bytes


class Connection:
    """One thread's link to a robot. Failures raise TouchlineError; after a "timeout" the outcome is unknown.

    `timeout` limits the robot's silence, not its work: a request is waited for while the robot says that it
    is under way. A caller that must stay responsive clears `patient`, and then gets the code "under_way".
    """

    patient = True

    def __init__(
        self, endpoint: str = protocol.DEFAULT_ENDPOINT, timeout: float = 5.0, keys: Path | None = None
    ) -> None:
        """`endpoint` may be a paired robot's name. `keys` is a folder in place of this computer's own."""
        self._locked = ":" not in endpoint or not is_private(endpoint)
        if self._locked:
            try:
                own_keys = Keys(keys or key_folder())
                robot = own_keys.robot(endpoint)
            except TouchlineError as error:
                raise TouchlineError(
                    f"cannot connect to {endpoint}, which must be a paired robot or a local "
                    f"tcp://ADDRESS:PORT: {error}"
                ) from error
            if ":" not in endpoint:
                endpoint = robot.endpoint or endpoint
        self.endpoint, self.timeout = endpoint, timeout
        self.name = os.urandom(8).hex()
        self._last_id, self._took_over = 0, False
        self.run: str | None = None  # as of the latest reply; it changes when the robot restarts
        self._stamp: float | None = None
        self._stamped_at = -inf
        self._ahead = 0.0  # s by which the robot's clock is ahead of this computer's
        self._repeatable: dict[str, Repeatable] = {}  # by command
        # The stamp and status that `follow` builds on. That is packed, so a caller may change its own.
        self._followed: tuple[float | None, bytes] = None, b""
        self._retried = False
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        configure(self._socket)
        self._socket.setsockopt(zmq.IMMEDIATE, 1)  # nothing queues up for a robot that is away
        if self._locked:
            own_keys.secure_client(self._socket, robot)
        try:
            self._socket.connect(endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise TouchlineError(f"cannot connect to {endpoint}: {error.strerror}") from error

    def ask(self, command: str, **arguments: object) -> Any:
        """Send a command until it is answered. Retries share an id, so the robot carries it out once."""
        self._last_id += 1
        self._took_over |= command == "take_over"
        return self._exchange(self._last_id, command, self._pack(self._last_id, command, arguments))["result"]

    def _repeat(self, command: str, **arguments: object) -> dict[str, Any]:
        """The whole reply to a command that only reads. The robot is spared reading the same bytes twice."""
        request = self._repeatable.pop(command, None)
        if request is None or request.arguments != arguments:
            self._last_id += 1
            request = Repeatable(
                arguments, self._last_id, self._pack(self._last_id, command, arguments, stamped=False)
            )
        reply = self._exchange(request.id, command, request.data)
        if not self._retried:  # or else a second reply may come, and be taken for the next one
            self._repeatable[command] = request
        return reply

    def _follow(self) -> Any:
        """As `ask("watch")`, but the robot need only send what has changed since the last time."""
        reply = self._repeat("follow")
        status, (stamp, before) = reply["result"], self._followed
        if "since" in reply:
            if reply["since"] != stamp:  # a reply was lost
                self._repeatable.pop("follow", None)
                return self.ask("watch")
            status = msgpack.unpackb(before) | status
        self._followed = reply["stamp"], msgpack.packb(status)
        return status

    def _exchange(self, request_id: int, command: str, data: bytes) -> dict[str, Any]:
        give_up, patience = time.monotonic() + self.timeout, min(FIRST_RETRY, self.timeout / 3)
        under_way = self._retried = False
        while self._send(data, give_up):
            until = min(give_up, time.monotonic() + patience)
            while (reply := self._await_reply(request_id, until)) and reply["id"] == PROBE_ID:
                under_way = reply.get("result") == {"id": request_id}
                if under_way and self.patient:
                    give_up = time.monotonic() + self.timeout
            if reply is None:
                patience = min(2 * patience, self.timeout / 3)
                self._send(self._pack(PROBE_ID, "under_way", {"id": request_id}), give_up)
            elif "error" not in reply:
                return reply
            elif reply["error"]["code"] == "busy":
                time.sleep(BUSY_PAUSE)
            else:
                raise TouchlineError(reply["error"]["message"], reply["error"]["code"])
            self._retried = True
        if under_way and not self.patient:
            raise TouchlineError(f"the robot has got '{command}' and is still carrying it out", "under_way")
        question = "is touchline running there" + self._locked * ", and still paired with this computer"
        raise TouchlineError(
            f"no answer from {self.endpoint} within {self.timeout:g} s: {question}?", "timeout"
        )

    def change(self, command: str, **arguments: object) -> Any:
        """Send a command that is only valid in the run that this client last heard from."""
        if self.run is None:
            self.ask("ping")
        return self.ask(command, **arguments)

    def move(self, command: str, max_stamp_age: float = STAMP_REUSE, **arguments: object) -> Any:
        """Send a command that the robot refuses if it arrives late."""
        if time.monotonic() - self._stamped_at >= max_stamp_age:
            self.ask("ping")
        return self.ask(command, **arguments)

    def until_multiple(self, period: float) -> float:
        """Seconds until the robot's clock next reaches a multiple of `period`.

        Observers that ask at such moments ask together, so the robot wakes once for them all.
        """
        return period - (time.monotonic() + self._ahead) % period

    def _pack(
        self, request_id: int, command: str, arguments: dict[str, object], stamped: bool = True
    ) -> bytes:
        request: dict[str, object] = {
            "version": protocol.VERSION,
            "client": self.name,
            "id": request_id,
            "command": command,
        }
        if stamped:
            request |= {"run": self.run, "stamp": self._stamp}
        if stamped or arguments:
            request["arguments"] = arguments
        try:
            data: bytes = msgpack.packb(request, default=_plain)
        except (TypeError, ValueError, OverflowError) as error:
            raise TouchlineError(f"cannot send '{command}': {error}", "invalid") from None
        if len(data) > protocol.MAX_MESSAGE_BYTES:
            raise protocol.too_large("the request", data)
        return data

    def _send(self, data: bytes, give_up: float) -> bool:
        if not self._poll(zmq.POLLOUT, give_up):
            return False
        try:
            self._socket.send(data, zmq.DONTWAIT)
        except zmq.Again:
            return time.monotonic() < give_up  # the link dropped just now; the caller retries
        return True

    def _await_reply(self, request_id: int, until: float) -> dict[str, Any] | None:
        while self._poll(zmq.POLLIN, until):
            try:
                reply: dict[str, Any] = msgpack.unpackb(self._socket.recv())
                if reply["id"] == PROBE_ID:
                    return reply
                # The robot names no id when it could not read the request at all.
                if reply["id"] in (request_id, None):
                    self._note_stamp(reply["run"], reply["stamp"])
                    return reply
            except (ValueError, TypeError, KeyError):
                raise TouchlineError(f"what answers at {self.endpoint} is not a touchline robot") from None
        return None

    def _note_stamp(self, run: str, stamp: float) -> None:
        now = time.monotonic()
        # The quickest reply tells the robot's time best, until the clocks have drifted apart.
        known = self._ahead - DRIFT * (now - self._stamped_at) if run == self.run else -inf
        self._ahead = max(known, stamp - now)
        self.run, self._stamp, self._stamped_at = run, stamp, now

    def _poll(self, event: int, until: float) -> bool:
        remaining = until - time.monotonic()
        return remaining > 0 and bool(self._socket.poll(ceil(remaining * 1000), event))

    def close(self) -> None:
        """Disconnects. A robot that this client still drives is stopped, and so is free for the next."""
        if self._took_over and not self._socket.closed:
            self.timeout, self.patient = min(self.timeout, PARTING_TIME), False
            with suppress(TouchlineError):  # without a link, its last order runs out
                self.ask("release")
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _plain(value: Any) -> Any:
    """Lets numpy's arrays and numbers through, without importing numpy."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r:.60} does not fit in a message")
    return value.tolist()
