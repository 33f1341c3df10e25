"""Eight runtime processes play a short game over UDP on loopback, while a stranger sends bad packets."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from copy import deepcopy
from math import dist
from multiprocessing.connection import Listener
from random import Random
from threading import Lock, Thread

import pytest

from tests.match.field import bodies
from tests.match.test_practice import free_port, udp
from tests.support.fuzzing import scrambled
from tests.support.rigs import RobotProcess
from touchline.runtime.clock import RealClock
from touchline.runtime.team.broadcast import LOOPBACK
from touchline.tools.match import LEAGUES, AutomaticReferee, GameController
from touchline.tools.match.network import Network

LEAGUE = LEAGUES["hsl-small"]._replace(half=5, ready=5, whistle_lag=1)
SETTINGS = """
robot = "tests.match.remote:RemoteRobot"
robot_options = {{ address = "{address}", team = {team}, number = {number} }}
player = {number}
attacked = "{attacked}"
field = {{ name = "hsl-small" }}
recording = {{ megabytes = 0 }}

[team]
formation = {{ a = 1, b = 2, c = 3, d = 4 }}
broadcast = "127.255.255.255"
port = {team_port}

[referee]
team = {team_number}
listen = "127.255.255.255"
controller = "127.0.0.1"
port = {port}
return_port = {return_port}
"""


def serve_body(listener, robots, lock):
    with suppress(EOFError, OSError), listener.accept() as connection:
        robot = robots[connection.recv()]
        connection.send(robot.body)
        while True:
            motion = connection.recv()
            with lock:
                if motion is not None:
                    robot.act(motion)
                senses = robot.sense()
            connection.send(senses)


class Stranger(ExitStack):
    """It overhears both teams, and sends from another address."""

    def __init__(self, port, return_port, team_ports):
        super().__init__()
        self._port, self._return_port, self._random, self.sent = port, return_port, Random(0), 0
        self._mouth, self._ears = self.enter_context(udp("127.0.0.2")), {}
        self.overheard = {each: [] for each in team_ports}
        for each in team_ports:
            ear = self._ears[each] = self.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            ear.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            ear.setblocking(False)
            ear.bind((LOOPBACK, each))

    def meddle(self, board):
        random, forged = self._random, deepcopy(board)
        for side in forged.sides:
            side.score, side.budget, side.players[1].penalty = 9, 0, "sent off"
        for packet in forged.packet(0), scrambled(random, forged.packet(0)):
            self._mouth.sendto(packet, (LOOPBACK, self._port))
        self._mouth.sendto(random.randbytes(32), ("127.0.0.1", self._return_port))
        for port, ear in self._ears.items():
            with suppress(BlockingIOError):
                while True:
                    packet, (sender, _) = ear.recvfrom(2000)
                    self.overheard[port] += [packet] * (sender == "127.0.0.1")
            if self.overheard[port]:
                old = random.choice(self.overheard[port])
                newer = old[:8] + random.randbytes(4) + old[12:]  # with another count
                for packet in old, newer, old[: random.randrange(len(old))], random.randbytes(600):
                    self._mouth.sendto(packet, (LOOPBACK, port))
                self.sent += 1


class PatientReferee(AutomaticReferee):
    """Makes no call before every robot has shown that it knows the last, however busy the machine is."""

    def __init__(self, controller, robots, seen):
        super().__init__(controller, robots)
        self._seen = seen

    def _move_on(self, since):
        if all(games and games[-1]["state"] == self.controller.board.state for games in self._seen.values()):
            super()._move_on(since)


@pytest.mark.faults
def test_a_game_between_processes_that_a_stranger_cannot_disturb(tmp_path):
    port, return_port, first_team_port = range(first := free_port(5), first + 3)
    robots, lock, controller = bodies(LEAGUE, RealClock(), rough=True), Lock(), GameController(LEAGUE)
    team_ports = [first_team_port + side.number for side in controller.board.sides]
    with ExitStack() as stack:
        listener = stack.enter_context(Listener(str(tmp_path / "field"), backlog=8))

        def start(who):
            team, number = who
            Thread(target=serve_body, args=(listener, robots, lock), daemon=True).start()
            (path := tmp_path / f"{team}-{number}.toml").write_text(
                SETTINGS.format(
                    address=listener.address,
                    team=team,
                    number=number,
                    attacked=("yellow", "blue")[team],
                    team_port=team_ports[team],
                    team_number=team + 1,
                    port=port,
                    return_port=return_port,
                )
            )
            return stack.enter_context(RobotProcess(path.with_suffix(""), "--config", path)).client

        with ThreadPoolExecutor(8) as pool:
            clients = dict(zip(robots, pool.map(start, robots), strict=True))
        network = stack.enter_context(Network(controller, [LOOPBACK], port, return_port, first_team_port))
        stranger = stack.enter_context(Stranger(port, return_port, team_ports))
        for client in clients.values():
            client.go()
        seen, give_up = {who: [] for who in robots}, time.monotonic() + 120
        with lock:
            referee = PatientReferee(controller, robots, seen)
        starts, walked, answered = {who: robot.pose[:2] for who, robot in robots.items()}, set(), set()
        while not referee.done:
            assert time.monotonic() < give_up
            for who, client in clients.items():
                with lock:
                    network.exchange(now := time.monotonic())
                    if not controller.board.first_half and network.hears(who, now):
                        answered.add(who)
                    if controller.board.first_half and dist(robots[who].pose[:2], starts[who]) > 0.2:
                        walked.add(who)
                seen[who].append(client.status()["game"])
                time.sleep(0.01)
            with lock:
                stranger.meddle(controller.board)
        assert answered == set(robots)
        teams = {who: client.status()["team"] for who, client in clients.items()}
        stranger.meddle(controller.board)  # to overhear the last

    assert {team for team, _ in walked} == {0, 1}
    for who, games in seen.items():
        assert {game["state"] for game in games} == {"initial", "ready", "set", "playing", "finished"}
        assert games[-1]["ends_changed"]
        assert not [game for game in games if 9 in game["score"] or game["penalty"] == "sent off"]
        genuine = [each for each in stranger.overheard[team_ports[who[0]]] if each[1] != who[1]]
        assert 0 < teams[who]["received"] <= len(genuine) < stranger.sent
    for team, side in enumerate(controller.board.sides):
        assert 0 < side.messages <= len(stranger.overheard[team_ports[team]]) < network.strangers[team]
        assert side.largest_message <= 128 and not side.overran
