"""What recording costs the deciding thread, and how fast a recording is read and replayed.

    python benchmarks/recording.py

The robot is the simulated NAO at 320x240. Instructions are counted by valgrind, which must be installed.
"""

import pickle
import re
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import msgpack

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.loop import PERIOD
from touchline.runtime.recording.settings import RecordingSettings
from touchline.runtime.settings import Settings

COUNTED_TICKS, TIMED_TICKS = 600, 18_000  # 20 s; one half of a match
CASES = ("dribbler", "automata", "idle")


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
            runtime.telemetry.host.restore(
                runtime.telemetry.host.installed._replace(version=1, data=nested())
            )
        runtime.tick()
        if case != "idle":
            runtime.bridge.press_button()
        for _ in range(ticks):
            clock.wait_needed(clock.now() + PERIOD)
            runtime.tick()


class Canned:
    """The simulator's readings, made beforehand so that rendering is not counted."""

    def __init__(self, body, readings):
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


def instructions(folder, case, megabytes, ticks):
    """Of the deciding thread, and of all others."""
    with TemporaryDirectory() as out:
        valgrind = [
            "valgrind",
            "--tool=callgrind",
            "--separate-threads=yes",
            f"--callgrind-out-file={out}/count",
        ]
        child = [sys.executable, __file__, folder / case, out, str(megabytes), str(ticks)]
        subprocess.run(["env", "PYTHONHASHSEED=0", *valgrind, *child], check=True, capture_output=True)
        own, *others = (
            int(re.search(r"^totals: (\d+)", path.read_text(), re.M)[1])
            for path in sorted(Path(out).glob("count-*"))
        )
    return own, sum(others)


def count(folder):
    can(folder)
    starts = {megabytes: instructions(folder, "idle", megabytes, 0) for megabytes in (0, 256)}
    for case in CASES:
        off, on = (
            [(total - start) / COUNTED_TICKS for total, start in zip(counts, starts[megabytes], strict=True)]
            for megabytes in (0, 256)
            for counts in [instructions(folder, case, megabytes, COUNTED_TICKS)]
        )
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
    if len(sys.argv) == 5:
        canned, out, megabytes, ticks = Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:])
        body, readings = pickle.loads(canned.read_bytes())
        play(out, canned.name, megabytes, ticks, lambda clock: Canned(body, readings))
    else:
        for part in (count, read):
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
