"""The practice referee, with real sockets on loopback."""

import signal
import socket
from contextlib import ExitStack, suppress
from random import SystemRandom

import pytest

from tests.support.rigs import PATIENCE, touchline, wait_until
from tests.support.terminal import ENTER, ESCAPE, RIGHT, Terminal
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose
from touchline.runtime.referee.packets import read_control, write_return
from touchline.runtime.team.broadcast import LOOPBACK
from touchline.tools.match import LEAGUES, GameController
from touchline.tools.match.network import Network
from touchline.tools.match.practice import Practice


def udp(address="127.0.0.1", port=0):
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
    made.bind((address, port))
    made.settimeout(PATIENCE)
    return made


def free_port(count=1):
    """The first of so many ports. They lie below those that the system gives to any socket that asks."""
    while True:
        first = SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), ExitStack() as probes:
            for port in range(first, first + count):
                for address in ("127.0.0.1", LOOPBACK):
                    probe = probes.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
                    probe.bind((address, port))
            return first


class Desk:
    """Teams 1 and 2, and a socket that stands for the robots."""

    def __init__(self, robot):
        self.robot, self.clock, self.team_port = robot, SteppedClock(), free_port(2)
        ports = robot.getsockname()[1], 0, self.team_port - 1
        self.network = Network(GameController(LEAGUES["hsl-small"]), ["127.0.0.1"], *ports)
        self.practice = Practice(self.network, self.clock)
        self.press(seconds=0)

    def press(self, *keys, seconds=0.5):
        """Gives what player 2 of team 1 is told next."""
        self.page = self.practice.step(keys)
        self.clock.wait_needed(self.clock.now() + seconds)
        self.page = self.practice.step(())
        self.text = "\n".join([self.page.banner, *self.page.lines])
        packet, self.address = self.robot.recvfrom(512)
        return read_control(packet, 1, 2).game

    def wait_for(self, *texts):
        """No time passes on its clock."""
        wait_until(lambda: all(text in "\n".join(self.practice.step(()).lines) for text in texts))

    def start(self):
        self.press("enter", "enter")
        assert self.press("enter").state == "set"
        assert self.press(seconds=10).state == "playing"


@pytest.fixture
def desk():
    with udp() as robot:
        made = Desk(robot)
        with made.network:
            yield made


def test_the_referee_decides_what_follows_from_what_was_seen(desk):
    desk.start()
    game = desk.press("a", "2", "k", "right")
    assert (game.score, game.set_play, game.kicking, game.stopped) == ((0, 0), "goal kick", "them", True)
    assert "No goal: a second robot must touch the ball" in desk.text
    assert desk.press("z", "3", "k", "right").stopped and "not in play" in desk.text
    game = desk.press("enter", "k", "right")
    assert (game.score, game.state, game.kicking) == ((1, 0), "ready", "them")


@pytest.mark.parametrize(
    ("keys", "call"),
    [
        ("ao", ("throw-in", "them")),
        ("a[", ("corner kick", "them")),
        ("b[", ("goal kick", "us")),
        ("bf", ("direct free kick", "us")),
        ("ay", ("penalty kick", "them")),
    ],
)
def test_restarts(desk, keys, call):
    desk.start()
    game = desk.press(*keys)
    assert (game.set_play, game.kicking) == call


def test_a_penalty_runs_from_when_the_robot_is_placed(desk):
    desk.start()
    assert desk.press("2", "p", seconds=60).penalty == "pushing"
    assert desk.press("r", seconds=40).penalty_seconds == 5
    assert desk.press(seconds=5.1).penalty is None


def test_a_refused_key_changes_nothing(desk):
    desk.start()
    game = desk.press("9", "f")
    assert (game.set_play, "Not done: player 9 is already out of play" in desk.text) == ("none", True)


def test_only_enter_ends_a_stop(desk):
    desk.start()
    desk.practice.step(" ")
    for key in ("x", "k", "o", "[", "]", "left", "right", "f", "y", "t", "p", "r", "z"):
        assert desk.press(key).stopped and "stopped" in desk.page.banner.lower(), key


def test_it_counts_its_robots_messages_and_names_a_strangers(desk):
    desk.start()
    desk.robot.sendto(write_return(1, 2, False, Pose(), None), desk.address)
    desk.wait_for("2 heard")
    with udp("127.0.0.2") as stranger:
        for junk in (
            b"",
            b"RGrt",
            write_return(1, 2, False, Pose(), None)[:-1],
            write_return(9, 2, False, Pose(), None),
        ):
            stranger.sendto(junk, desk.address)
        stranger.sendto(bytes(600), (LOOPBACK, desk.team_port))
    desk.robot.sendto(bytes(100), (LOOPBACK, desk.team_port))
    desk.wait_for("1 messages from strangers", "1 messages, up to 100 bytes", "3 silent")
    assert desk.press("right").message_budget == 11999
    desk.robot.sendto(bytes(513), (LOOPBACK, desk.team_port))
    desk.wait_for("SCORE ZEROED")
    assert desk.press().score == (0, 0)
    assert desk.press("z", "right").score == (0, 0)


@pytest.mark.parametrize("ending", [ESCAPE, signal.SIGHUP, signal.SIGTERM], ids=["key", "hang-up", "kill"])
def test_the_command_in_a_terminal_leaves_the_robots_stopped(ending):
    with udp() as robot:
        ports = "--port", robot.getsockname()[1], "--return-port", free_port()
        with Terminal("referee", 12, "--to", "127.0.0.1", *ports) as terminal:
            terminal.wait_for("INITIAL")
            terminal.press(3 * ENTER + RIGHT)
            terminal.wait_for("READY   A 1:0 B")
            (terminal.press if ending == ESCAPE else terminal.program.kill)(ending)
            assert terminal.exit_code() == 0
        while not (game := read_control(robot.recv(512), 12, 1).game).stopped:
            pass
        assert game.score == (1, 0)


def test_the_command_sends_nowhere_unless_told_where():
    assert "--to" in touchline("referee", 12).stderr
    assert "both teams have the number 12" in touchline("referee", 12, 12, "--to", "127.0.0.1").stderr
