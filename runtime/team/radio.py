"""How team messages travel. None is waited for, and any may be lost."""

from collections.abc import Collection
from typing import Protocol


class Radio(Protocol):
    def listen(self, topic: bytes, players: Collection[int]) -> None:
        """From now on receive what these players send under this topic."""

    def ignore(self, topic: bytes) -> None: ...

    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes | None:
        """The next message, if one is waiting."""
