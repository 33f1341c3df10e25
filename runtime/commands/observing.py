"""Commands that change nothing."""

from touchline.runtime.link.handlers import Effect, Result, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.telemetry import Telemetry


class Observing:
    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry

    @command(Effect.READS)
    def ping(self, request: Request) -> Result:
        return {}

    @command(Effect.READS)
    def status(self, request: Request) -> Result:
        return self._telemetry.status()

    @command(Effect.READS)
    def watch(self, request: Request) -> None:
        """Returning nothing leaves the link to answer with the status after the next tick."""
