"""Real processes to time against."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from touchline.runtime.errors import TouchlineError
from touchline.tools.bench.timing import Case
from touchline.tools.client import Client
from touchline.tools.experiments.cast import LATE_ORDERS, SteppedClient

COMMAND = [sys.executable, "-m", "touchline.tools"]


def command(*arguments: object) -> None:
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise TouchlineError(f"touchline {arguments[0]} failed: {done.stderr.strip()}")


@contextmanager
def _serving(*arguments: object) -> Iterator[Any]:
    """Runs a command in the background, and gives what it prints once it is ready."""
    with subprocess.Popen([*COMMAND, *map(str, arguments), "--json"], stdout=subprocess.PIPE) as process:
        try:
            if process.stdout is None or not (line := process.stdout.readline()):
                raise TouchlineError(f"touchline {arguments[0]} did not start")
            yield json.loads(line)
        finally:
            process.kill()


@contextmanager
def running_robot(data_dir: Path, *options: str) -> Iterator[Client]:
    """A simulated robot in its own process."""
    with (
        _serving("run", "--listen", "tcp://127.0.0.1:*", "--data-dir", data_dir, *options) as ready,
        SteppedClient(ready["listen"], timeout=60) as robot,  # so a busy computer fails no order
    ):
        yield robot


def on_link(robot: Client, feature: str, what: str, run: Callable[[], object]) -> Case:
    return Case(feature, "link", what, run, late_ticks=lambda: robot.watch()["late_ticks"])


class Console:
    """Asks the console's server what its page would, with the first robot on show."""

    def __init__(self, robot: str, exchange: Callable[[dict[str, object]], Any]) -> None:
        self.robot, self._exchange = robot, exchange
        self._view: dict[str, object] = {"id": 1, "robot": robot}

    def ask(self, action: str, /, **arguments: object) -> Any:
        for _ in range(LATE_ORDERS):
            reply = self._exchange(self._view | {"action": action, "arguments": arguments})
            if "error" not in reply:
                return reply["result"]
            if reply["error"]["code"] != "late":
                break
            self.see()
        raise TouchlineError(f"the console's {action} failed: {reply['error']['message']}")

    def see(self, until: Callable[[Any], object] = bool) -> None:
        """Waits for such a status, and puts it on show."""
        while not ((status := (seen := self.ask("see"))["robots"][0]["status"]) and until(status)):
            pass
        self._view |= {"stamp": seen["stamp"], "run": seen["robots"][0]["run"], "tick": status["tick"]}

    def case(self, feature: str, what: str, action: str, /, **arguments: object) -> Case:
        return Case(feature, "console", what, partial(self.ask, action, **arguments))


@contextmanager
def console_of(folder: Path, *robots: object) -> Iterator[Console]:
    """`robots` are options of `touchline coach`. All that it keeps goes into `folder`."""
    places = ["--library", folder / "library", "--recordings", folder / "recordings"]
    places += [] if "--connect" in robots else ["--data-dir", folder / "simulated"]
    with _serving("coach", *robots, *places, "--port", 0, "--no-open") as ready, asyncio.Runner() as runner:
        origin, _, token = ready["address"].partition("/#")

        async def connect() -> tuple[aiohttp.ClientSession, Any]:
            session = aiohttp.ClientSession()
            return session, await session.ws_connect(f"{origin}/socket?token={token}", origin=origin)

        async def exchange(message: dict[str, object]) -> Any:
            await socket.send_json(message)
            return await socket.receive_json()

        session, socket = runner.run(connect())
        try:
            console = Console(next(iter(ready["robots"])), lambda message: runner.run(exchange(message)))
            console.see()
            yield console
        finally:
            runner.run(session.close())
