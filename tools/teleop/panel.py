"""One part of the teleop screen, with its own keys."""

from typing import Protocol

from touchline.runtime.telemetry import StatusReport


class Panel(Protocol):
    help: str

    def press(self, key: str, seen: StatusReport) -> str | None:
        """Act on a key, pressed while `seen` was on the screen. May return a message for the coach."""

    def refresh(self, status: StatusReport) -> list[str]:
        """Called for each new status: keep up whatever expires on the robot, and return the lines to show."""
