"""The real rcsssmj, on loopback and in lock-step, with the example bridge's robot in it."""

import re
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from math import degrees, dist

from tests.support.rigs import ANY_PORT, ROOT, wait_until
from touchline.runtime.assembly import open_bridge
from touchline.runtime.settings import read_settings
from touchline.tools.experiments.cast import Cast

SERVER = ROOT / ".venv/rcsssmj/bin/rcssservermj"


def free_ports(count):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in servers]


class Game(Cast):
    """One game, which lasts for 300 simulated seconds. The robot keeps what it is taught in `folder`."""

    def __init__(self, folder, weights):
        super().__init__()
        with ExitStack() as failing:
            failing.push(self)
            self._start(folder, weights)
            failing.pop_all()

    def _start(self, folder, weights):
        port, self._monitor_port = free_ports(2)
        options = f"--host 127.0.0.1 --aport {port} --mport {self._monitor_port}"
        command = [SERVER, *options.split(), "--no-render", "--no-realtime", "--sequential"]
        log = self.enter_context((folder / "server.log").open("w"))
        self._server = self.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        self.callback(self._server.kill)
        self._monitor = self.enter_context(wait_until(self._connect))
        threading.Thread(target=self._drain, daemon=True).start()
        settings = read_settings(ROOT / "examples/rcsssmj.toml")._replace(
            robot_options={"weights": str(weights), "port": port}, listen=ANY_PORT, data_dir=folder / "robot"
        )
        self.add(settings, lambda clock: self._join(settings, clock))
        self.runtime, self.client = self.runtimes[0], self.clients[0]
        self.run(0.5)

    def _connect(self):
        assert self._server.poll() is None, "the server has ended; see server.log"
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", self._monitor_port))

    def _join(self, settings, clock):
        self.bridge = open_bridge(settings, clock)
        self.callback(self.bridge.close)
        return self.bridge

    def _drain(self):
        """The server freezes if its monitor does not read."""
        with suppress(OSError):
            while self._monitor.recv(1 << 20):
                time.sleep(0.02)

    def _order(self, text):
        self._monitor.sendall(len(text).to_bytes(4, "big") + text.encode())
        time.sleep(0.05)  # so that it usually arrives before the next step

    def run(self, seconds, until=lambda: False):
        for _ in range(round(30 * seconds)):
            self.tick()
            if until():
                return True
        return False

    @property
    def goals(self):
        """By the server's own referee."""
        return int(re.search(r"\(sl (\d+)\)", self.bridge.perception)[1])

    def place_ball(self, x, y):
        self._order(f"(ball (pos {x} {y} 0.11) (vel 0 0 0))")

    def set_scene(self, pose, ball):
        """Stop the robot, carry it and the ball to their places, and let play go on."""
        self.serve(self.client.stop)
        self.run(0.5)
        self.place_ball(*ball)  # out of the goal, where it would count again
        self._order("(dropBall)")
        assert self.run(10, lambda: "(pm PlayOn)" in self.bridge.perception)
        self._order(f"(agent (unum 2) (team Blue) (move {pose.x} {pose.y} 0.68 {degrees(pose.heading)}))")
        self.place_ball(*ball)
        assert self.run(10, lambda: dist(self.runtime.world.senses.odometry[:2], pose[:2]) < 0.2)
        self.run(0.7)
