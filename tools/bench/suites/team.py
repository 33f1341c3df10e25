"""Teammates' messages, with their signatures, and the GameController's packets."""

import socket
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from touchline.runtime.bridge import Sightings
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.agent import NO_READINGS
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import Referee, RefereeSettings
from touchline.runtime.referee.channel import UdpChannel
from touchline.runtime.referee.packets import read_control
from touchline.runtime.referee.referee import PACKETS_PER_TICK
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import Formation
from touchline.runtime.team.signing import MAX_CONTENT, OPEN_KEY, SignedRadio
from touchline.runtime.world import World
from touchline.tools.bench import inputs
from touchline.tools.bench.timing import Case
from touchline.tools.match import LEAGUES, GameController
from touchline.tools.simulator import Air, SimulatedRobot
from touchline.tools.simulator.together import team_settings


def _formation(players: range) -> Formation:
    """In groups of four."""
    step = len(players) // 4
    return {
        f"member {place}": players[place] if step == 1 else _formation(players[place * step :][:step])
        for place in range(4)
    }


def _talking(size: int) -> Case:
    agents, air = inputs.Agents(Sightings(ball=(2.0, 1.0), pose=Pose())), Air()
    for settings in team_settings(Settings(), _formation(range(1, size + 1))).values():
        agents.add(settings, air.radio(settings.player, agents.clock))

    def a_second() -> None:
        for _ in range(30):
            agents.tick()

    return Case("an agent's tick in a team", "python", f"{size} agents", a_second, 30 * size)


def _signing(size: int) -> Case:
    air, clock = Air(), SteppedClock()
    radios = [SignedRadio(air.radio(n, clock), OPEN_KEY, 1, n, clock) for n in range(1, size + 1)]

    def talk() -> None:
        clock.wait_needed(clock.now() + 1)
        for sender in radios:
            sender.send(bytes(MAX_CONTENT // 2))
            for listener in radios:
                listener.receive()

    return Case("sign, and check by all", "python", f"{size} players", talk, size)


def _refereeing(size: int) -> Iterator[Case]:
    """Over loopback, on ports that are free."""
    controller = GameController(LEAGUES["hsl-small"])
    packet = controller.next_packet()
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        settings = RefereeSettings(1, "127.0.0.1", port=0, return_port=sender.getsockname()[1])
        with closing(UdpChannel(settings, simulated=True)) as channel:
            referee, address = Referee(settings, 1, "yellow", channel), channel.socket.getsockname()
            world = World(SimulatedRobot(SteppedClock()).body, field=controller.league.field)
            world.update(0.0, NO_READINGS, None)

            def obey() -> None:
                for _ in range(size):
                    sender.sendto(packet, address)
                referee.update(world)

            yield Case("obey the referee", "socket", f"{size} in a tick", obey)


def cases(folder: Path) -> Iterator[Case]:
    yield from map(_talking, (4, 64))
    yield from map(_signing, (2, 7))
    controller = GameController(LEAGUES["hsl-small"])
    yield Case("write a referee's packet", "python", "", controller.next_packet)
    yield Case("read a referee's packet", "python", "", partial(read_control, controller.next_packet(), 1, 1))
    for size in (1, PACKETS_PER_TICK):
        yield from _refereeing(size)
