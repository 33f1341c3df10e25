"""Several runtimes in one thread, as robots that share a simulated field must be."""

from collections.abc import Iterable
from math import ceil

import zmq

from touchline.runtime.control.loop import Runtime
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import Formation, TeamSettings, players_in


def team_settings(shared: Settings, formation: Formation) -> dict[str, Settings]:
    """Each player's settings, with its own data subfolder, in order and by names such as "1 goalie"."""
    team = TeamSettings({}, formation)
    return {
        f"{player} {path[-1]}": shared._replace(
            player=player, team=team, data_dir=shared.data_dir / str(player)
        )
        for path, player in sorted(players_in(formation), key=lambda place: place[1])
    }


class Switchboard:
    """Serves the links of several runtimes, waiting on all at once."""

    def __init__(self, runtimes: Iterable[Runtime]) -> None:
        self.links = [runtime.link for runtime in runtimes if runtime.link]
        self._owners = {source: link for link in self.links for source in link.sources}
        self._poller = zmq.Poller()
        for source in self._owners:
            self._poller.register(source, zmq.POLLIN)

    def serve(self, timeout: float) -> None:
        for source, _ in self._poller.poll(ceil(timeout * 1000)):
            self._owners[source].serve(0.0)
