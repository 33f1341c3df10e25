"""What the NAO bridge costs for each frame, and how soon the walk stops, against the stand-in for NAOqi.

    bash .ci/needs/nao && .venv/bin/python -m benchmarks.nao_bridge [--games N]

NAOqi's own cost of serving a frame is not in these figures: there is no NAOqi here.
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from math import sin
from pathlib import Path
from statistics import median

from tests.nao.rigs import LEVELS, PYTHONS, Driven, StandIn, companion_of, playing, write_settings
from tests.support.rigs import WALKER, RobotProcess
from touchline.naoqi_bridge.companion.walker import STEP_TIME
from touchline.runtime.clock import PERIOD

TICKS, STOPS = 300, 5
BLOWS = [
    {"runtime": signal.SIGKILL},
    {"runtime": signal.SIGSTOP},
    {"companion": signal.SIGSTOP},
    {"companion": signal.SIGKILL, "runtime": signal.SIGKILL},
]


def processor_seconds(process_id):
    tasks = Path(f"/proc/{process_id}/task").glob("*/stat")
    ticks = sum(int(each) for task in tasks for each in task.read_text().rsplit(")", 1)[1].split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")


def cost(python, width):
    """The worst case: the walk and the head change in every tick."""
    size = f"{width}x{width * 3 // 4}"
    with StandIn(width=width) as naoqi, Driven(naoqi, resolution=size, **LEVELS, **PYTHONS[python]) as robot:
        bridge, companion = robot.stand().bridge, companion_of(os.getpid())
        spent, calls = processor_seconds(companion), Counter(naoqi["counts"])
        times, frames, started = [], 0, time.monotonic()
        for tick in range(TICKS):
            motion = playing(forward=0.1 * sin(tick / 9), look=(sin(tick / 20), 0.5))
            before = time.perf_counter()
            frames += bridge.sense().frame is not None
            bridge.act(motion)
            times.append(time.perf_counter() - before)
            time.sleep(max(0.0, started + (tick + 1) * PERIOD - time.monotonic()))
        spent, calls = processor_seconds(companion) - spent, Counter(naoqi["counts"]) - calls
        seconds = time.monotonic() - started
    print(
        f"{python} {size}: {frames / seconds:4.1f} frames/s; "
        f"sense + act {median(times) * 1e6:3.0f} us (median); "
        f"companion {spent / frames * 1000:.1f} ms of processor and "
        f"{calls.total() / frames:.1f} calls a frame"
    )
    print("  " + ", ".join(f"{name} {count / frames:.2f}" for name, count in calls.most_common()))


def copies(folder, python):
    """How often the companion copies a frame's pixels, libqi and the binding included."""
    counter, log = folder / "large_copies.so", folder / f"{python}.copies"
    source = Path(__file__).with_name("large_copies.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-fno-builtin", "-o", counter, source], check=True)
    environment = PYTHONS[python].get("environment", {}) | {"LD_PRELOAD": str(counter), "COPIES": str(log)}
    with (
        StandIn() as naoqi,
        Driven(naoqi, **LEVELS, **PYTHONS[python] | {"environment": environment}) as robot,
    ):
        robot.ready()
        log.write_text("")
        fetches = naoqi["counts"]["getImageRemote"]
        robot.during(3)
        copied, fetches = sum(map(int, log.read_text().split())), naoqi["counts"]["getImageRemote"] - fetches
    print(f"{python}: each fetched frame is copied {copied / fetches / (2 * 320 * 240):.1f} times")


def stop_time(folder, blows, pause):
    """Seconds from the signals until both feet are down for good."""
    with StandIn() as naoqi:
        settings = write_settings(folder / "nao.toml", naoqi, PYTHONS["python2"])
        with RobotProcess(folder, "--config", settings, "--behaviour", WALKER) as robot:
            robot.client.go()
            naoqi.wait_for_stride()
            time.sleep(pause)
            targets = {"runtime": robot.process.pid, "companion": companion_of(robot.process.pid)}
            for whom, blow in blows.items():
                os.kill(targets[whom], blow)
            seconds = naoqi.seconds_to_stand(time.monotonic())
            with suppress(ProcessLookupError):
                os.kill(targets["companion"], signal.SIGKILL)
            return seconds


def game(folder, seed):
    """The hand-coded dribbler in layout 1, from a crouch."""
    with StandIn(layout="1", seed=seed, standing=False) as naoqi:
        settings = write_settings(folder / "nao.toml", naoqi, PYTHONS["python2"])
        with RobotProcess(folder, "--config", settings) as robot:
            robot.client.go()
            started = time.monotonic()
            while (outcome := naoqi["body.robot.truth.outcome"]) is None:
                time.sleep(0.5)
            print(f"seed {seed}: {outcome} after {time.monotonic() - started:.0f} s")


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, help="play this many games in real time instead")
    if games := parser.parse_args().games:
        for seed in range(games):
            game(folder, seed)
        return
    for python in PYTHONS:
        for width in (320, 640):
            cost(python, width)
        copies(folder, python)
    for blows in BLOWS:
        # The pauses spread the signals over a step.
        times = [stop_time(folder, blows, STEP_TIME * run / STOPS) for run in range(STOPS)]
        what = " and ".join(f"{blow.name} to the {whom}" for whom, blow in blows.items())
        print(f"{what}: stands after {median(times):.2f} s, at worst {max(times):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
