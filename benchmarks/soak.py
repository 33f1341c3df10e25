"""A million ticks with corrections, bundle swaps and reconnecting clients: `python -m benchmarks.soak`.

The simulated robot plays flat out in a process of its own. Caches fill in the first tenth.
"""

import re
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.support.rigs import RobotProcess, wait_until
from touchline.runtime.automata.bundle import pack_bundle
from touchline.tools.bench.inputs import hierarchy
from touchline.tools.client import Client

TICKS_PER_VISIT = 1000
MOST_GROWTH = 1024  # KiB


def visit(endpoint, number, until):
    """One client's stay. It takes its correction back, since corrections in force rightly use memory."""
    with Client(endpoint, timeout=60) as robot:
        robot.install(pack_bundle(f"level {number % 20}", hierarchy(20, 10)))
        robot.go()
        robot.watch()
        robot.roll_back(0)
        corrected = False
        while (status := robot.watch())["tick"] < until:
            if not corrected and (decision := status["decision"]):
                robot.correct(decision["point"], decision["proposal"], decision["tick"])
                corrected = True
        if corrected:
            robot.undo()
        return corrected


def usage(process):
    """Resident KiB but for mapped files, which the system drops as it likes, and open descriptors."""
    folder = Path(f"/proc/{process.pid}")
    resident = re.search(r"RssAnon:\s*(\d+)", (folder / "status").read_text())[1]
    return int(resident), len(list((folder / "fd").iterdir()))


@click.command()
@click.option("--ticks", default=1_000_000)
def main(ticks):
    with TemporaryDirectory() as folder, RobotProcess(folder, "--flat-out") as robot:
        readings, corrections = [], 0
        for number in count(1):
            tick = robot.client.status()["tick"]
            corrections += visit(robot.endpoint, number, tick + TICKS_PER_VISIT)
            if tick >= (len(readings) + 1) * ticks / 10:
                wait_until(lambda: robot.client.watch()["tick"] > tick + 2 * TICKS_PER_VISIT)  # noqa: B023
                readings.append(usage(robot.process))
                print(f"tick {tick:9,}: {readings[-1][0]:,} KiB, {readings[-1][1]} descriptors", flush=True)
            if len(readings) == 10:
                break
        error = robot.client.status()["last_error"]
    growth, leaked = (max(each) - each[0] for each in zip(*readings, strict=True))
    print(f"{number} clients, {2 * number} swaps, {corrections} corrections; last error: {error}")
    print(f"after the warm-up: {growth} KiB more memory, {leaked} more descriptors")
    sys.exit(growth > MOST_GROWTH or leaked > 0 or error is not None)


if __name__ == "__main__":
    main()
