"""The clients that wait for the status of the next tick."""

from collections.abc import Callable

from touchline.runtime.data.packing import PackedParts, joined
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.replies import Replies, failure

MAX_WATCHERS = 32


class Watcher:
    """One request for a status, and what it was last answered with."""

    def __init__(self, route: list[bytes], request_id: int, head: bytes) -> None:
        self.route, self.id, self.head = route, request_id, head
        self.steady: tuple[bytes, ...] = ()
        self.stamp: bytes | None = None


class Watchers:
    """Answers `watch` and `follow`. A watcher that waits again is told only what has changed."""

    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        self.waiting: dict[bytes, Watcher] = {}  # by connection

    def add(self, route: list[bytes], request_id: int) -> Watcher:
        self.wait(watcher := Watcher(route, request_id, self._replies.head(request_id)))
        return watcher

    def wait(self, watcher: Watcher) -> None:
        if len(self.waiting) >= MAX_WATCHERS:
            raise TouchlineError(f"more than {MAX_WATCHERS} clients are watching", "limit")
        self.waiting[watcher.route[0]] = watcher

    def publish(self, status: Callable[[], PackedParts]) -> None:
        """Answer those who wait for this tick. With nobody watching, telemetry costs nothing."""
        if not self.waiting:
            return
        watchers, self.waiting = self.waiting.values(), {}
        try:
            changing, steady = status()
        except Exception as error:  # a user's skill has a say in it
            outcome = failure(error)
            for watcher in watchers:
                self._replies.send(watcher.route, watcher.id, outcome)
            return
        for watcher in watchers:
            result = changing if watcher.steady is steady else joined(changing, steady, watcher.steady)
            watcher.steady = steady
            watcher.stamp = self._replies.send_result(watcher.route, watcher.head, result, watcher.stamp)
