"""Real processes to time against."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiohttp

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client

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
        Client(ready["listen"], timeout=60) as robot,
    ):
        yield robot


@contextmanager
def console_of(robot: Client, library: Path) -> Iterator[Callable[..., Any]]:
    """Gives a function that asks the console's server what its page would."""
    options = "--connect", f"one={robot.endpoint}", "--library", library, "--port", 0, "--no-open"
    with _serving("coach", *options) as ready, asyncio.Runner() as runner:
        origin, _, token = ready["address"].partition("/#")

        async def connect() -> tuple[aiohttp.ClientSession, Any]:
            session = aiohttp.ClientSession()
            return session, await session.ws_connect(f"{origin}/socket?token={token}", origin=origin)

        async def ask(action: str, arguments: dict[str, object]) -> Any:
            await socket.send_json({"id": 1, "action": action, "robot": "one", "arguments": arguments})
            if "error" in (reply := await socket.receive_json()):
                raise TouchlineError(reply["error"]["message"])
            return reply["result"]

        session, socket = runner.run(connect())
        try:
            yield lambda action, **arguments: runner.run(ask(action, arguments))
        finally:
            runner.run(session.close())
