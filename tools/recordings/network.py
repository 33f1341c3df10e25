"""Stand-ins for teammates and the GameController. They give what was recorded, and send nothing."""

from collections import deque
from collections.abc import Collection


class RecordedRadio:
    def __init__(self) -> None:
        self.waiting: deque[bytes] = deque()

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        pass

    def ignore(self, topic: bytes) -> None:
        pass

    def send(self, data: bytes) -> None:
        pass

    def receive(self) -> bytes | None:
        return self.waiting.popleft() if self.waiting else None


class RecordedChannel:
    def __init__(self) -> None:
        self.waiting: deque[tuple[bytes, str]] = deque()

    def send(self, packet: bytes, controller: str) -> None:
        pass

    def receive(self) -> tuple[bytes, str] | None:
        return self.waiting.popleft() if self.waiting else None
