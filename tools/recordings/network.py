"""Stand-ins for teammates and the GameController. They give what was recorded, and send nothing."""

from collections import deque
from collections.abc import Collection

from touchline.runtime.referee import Referee
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.world import World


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


class RecordedReferee(Referee):
    def _listen(self, settings: RefereeSettings, simulated: bool) -> None:
        self.waiting: deque[tuple[bytes, str]] = deque()

    def _receive(self) -> tuple[bytes, str]:
        if not self.waiting:
            raise BlockingIOError
        return self.waiting.popleft()

    def _answer(self, world: World) -> None:
        pass
