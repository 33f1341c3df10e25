"""What recording costs the deciding thread, and how fast a recording is read and replayed.

    python benchmarks/recording.py

The robot is the simulated NAO at 320x240. Instructions are counted by valgrind, which must be installed.
"""

import gc
import os
import pickle
import re
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import msgpack

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.recording.settings import RecordingSettings
from touchline.runtime.settings import Settings

COUNTED_TICKS, TIMED_TICKS = 600, 18_000  # 20 s; one half of a match
CASES = ("dribbler", "automata", "idle")
RUNS = [
    (case, megabytes, ticks)
    for case, ticks in [("idle", 0), *product(CASES, [COUNTED_TICKS])]
    for megabytes in (0, 256)
]


def nested(levels=4):
    """A bundle whose active path is this deep."""
    states = ["dribbler", *(f"level {level}" for level in range(levels))]
    automata = [
        {"name": name, "parameters": [], "features": [], "states": ["start", below]}
        | {"trees": {"start": [{"to": below}]}}
        for below, name in pairwise(states)
    ]
    return msgpack.packb(
        {"format": "touchline-behaviours", "version": 1, "root": states[-1], "automata": automata}
    )


def play(folder, case, megabytes, ticks, make_bridge):
    clock = SteppedClock()
    settings = Settings(
        listen=f"ipc://{folder}/link", data_dir=folder, recording=RecordingSettings(megabytes)
    )
    with open_runtime(settings, clock, make_bridge(clock)) as runtime:
        if case == "automata":
            runtime.agent.host.restore(runtime.agent.host.installed._replace(version=1, data=nested()))
        runtime.tick()
        if case != "idle":
            runtime.bridge.press_button()
        for _ in range(ticks):
            clock.wait_needed(clock.now() + PERIOD)
            runtime.tick()


class Canned:
    """The simulator's readings, made beforehand so that rendering is not counted."""

    def __init__(self, body, readings, clock):
        self.body, self._readings = body, iter(readings)

    def sense(self):
        frame, senses = next(self._readings)
        return senses._replace(frame=memoryview(frame).cast("B", (240, 320, 2)))

    def act(self, motion):
        pass

    def press_button(self):
        pass


def can(folder):
    from touchline.tools.simulator import SimulatedRobot

    for case in CASES:
        readings = []

        class Tapped(SimulatedRobot):
            def sense(self, readings=readings):
                senses = super().sense()
                readings.append((bytes(senses.frame), senses._replace(frame=None)))
                return senses

        play(folder, case, 0, COUNTED_TICKS, Tapped)
        (folder / case).write_bytes(pickle.dumps((SimulatedRobot(SteppedClock()).body, readings)))


def run_counted(folder):
    """Under valgrind. Each run is a fork, so all share one start-up, which the runs of no ticks cancel."""
    canned = {case: pickle.loads((folder / case).read_bytes()) for case in CASES}
    gc.freeze()  # as on the robot
    for number, (case, megabytes, ticks) in enumerate(RUNS):
        if (child := os.fork()) == 0:
            play(folder / str(number), case, megabytes, ticks, partial(Canned, *canned[case]))
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
        for path in folder.glob(f"count.{child}-*"):
            path.rename(folder / str(number) / f"thread{path.name.partition('-')[2]}")


def instructions(folder, *run):
    """Of the deciding thread, and of all others."""
    paths = sorted((folder / str(RUNS.index(run))).glob("thread*"))
    own, *others = (int(re.search(r"^totals: (\d+)", path.read_text(), re.M)[1]) for path in paths)
    return own, sum(others)


def count(folder):
    can(folder)
    valgrind = [
        "valgrind",
        "--tool=callgrind",
        "--separate-threads=yes",
        f"--callgrind-out-file={folder}/count.%p",
    ]
    subprocess.run([*valgrind, "--quiet", sys.executable, __file__, folder], check=True)

    def each_tick(case, megabytes):
        totals, starts = (
            instructions(folder, case, megabytes, COUNTED_TICKS),
            instructions(folder, "idle", megabytes, 0),
        )
        return [(total - start) / COUNTED_TICKS for total, start in zip(totals, starts, strict=True)]

    for case in CASES:
        off, on = each_tick(case, 0), each_tick(case, 256)
        print(
            f"{case}: a tick takes {off[0]:,.0f} instructions, and recording adds {on[0] - off[0]:,.0f} "
            f"on the deciding thread and {on[1] - off[1]:,.0f} on its own",
            flush=True,
        )


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def read(folder):
    from touchline.tools.recordings import Recording, verify
    from touchline.tools.recordings.mcap_export import export_mcap
    from touchline.tools.simulator import SimulatedRobot

    play(folder, "dribbler", 256, TIMED_TICKS, SimulatedRobot)
    (path,) = (folder / "recordings").iterdir()
    recording, opening = timed(Recording, path)
    seconds, megabytes = recording.duration, path.stat().st_size / 1e6
    print(f"{seconds:.0f} s of play take {megabytes:.1f} MB, and open in {opening:.2f} s of processor time")
    ticks = Random(0).sample(range(recording.first_tick, recording.last_tick), 300)
    print(f"a jump to any tick takes {median(timed(recording.at, tick)[1] for tick in ticks) * 1000:.2f} ms")
    verdict, replaying = timed(verify, recording)
    print(f"replay takes {replaying:.1f} s, {seconds / replaying:.0f} times faster than the play: {verdict}")
    _, exporting = timed(export_mcap, recording, folder / "half.mcap")
    print(
        f"MCAP takes {exporting:.1f} s and {(folder / 'half.mcap').stat().st_size / 1e6:.1f} MB", flush=True
    )


if __name__ == "__main__":
    if len(sys.argv) == 2:
        run_counted(Path(sys.argv[1]))
    else:
        for part in (count, read):
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
