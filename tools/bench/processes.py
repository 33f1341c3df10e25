"""Real processes to time against."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client

COMMAND = [sys.executable, "-m", "touchline.tools"]


def command(*arguments: object) -> None:
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise TouchlineError(f"touchline {arguments[0]} failed: {done.stderr.strip()}")


@contextmanager
def running_robot(data_dir: Path) -> Iterator[Client]:
    """A simulated robot in its own process, in real time."""
    arguments = ["run", "--json", "--listen", "tcp://127.0.0.1:*", "--data-dir", str(data_dir)]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        try:
            if process.stdout is None or not (line := process.stdout.readline()):
                raise TouchlineError("the simulated robot did not start")
            with Client(json.loads(line)["listen"], timeout=60) as robot:
                yield robot
        finally:
            process.kill()
