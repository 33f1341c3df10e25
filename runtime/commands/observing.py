"""Commands that change nothing."""

from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.link.handlers import Effect, Result, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.team.team import Team
from touchline.runtime.world import World


class Observing:
    def __init__(self, telemetry: Telemetry, world: World, team: Team) -> None:
        self._telemetry, self._world, self._team = telemetry, world, team

    @command(Effect.READS)
    def ping(self, request: Request) -> Result:
        return {}

    @command(Effect.READS)
    def status(self, request: Request) -> bytes:
        return self._telemetry.packed_status()

    @command(Effect.READS)
    def surroundings(self, request: Request) -> Result:
        team, world = self._team, self._world
        return {
            "player": team.player,
            "formation": team.formation,
            "field": world.field._asdict(),
            "attacked": world.attacked,
            "kick_spot": world.body.kick_spot,
        }

    @command(Effect.READS)
    def watch(self, request: Request) -> None:
        """The status after the next tick, which the link sends because this returns nothing."""

    @command(Effect.READS)
    def follow(self, request: Request) -> None:
        """As `watch`. When the same request comes again, the link leaves out what the client has."""
