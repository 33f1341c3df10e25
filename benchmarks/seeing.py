"""What `Vision.see` costs on each field, and how far it finds the ball.

Run as `python -m benchmarks.seeing --help`.

Its CPU time is taken here at 640x480, and counted by callgrind in the Geode's bundle at 320x240. Every
frame is seen once, after a different one, so neither a cache nor the tracking of the ball helps.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from math import atan2, cos, dist, sin
from pathlib import Path
from random import Random
from statistics import mean, median

import click
import numpy as np
from PIL import Image

from benchmarks import callgrind
from tests.support.rigs import ROOT
from touchline.runtime.field import FIELDS
from touchline.runtime.geometry import Pose
from touchline.runtime.vision import Vision
from touchline.tools.cross.robot_bundle import make_robot_bundle
from touchline.tools.frames.pictures import to_yuyv
from touchline.tools.simulator.bodies import MODELS
from touchline.tools.simulator.robot import GAINS
from touchline.tools.simulator.scenery import Scenery

COUNTED = """
import gc, os, pickle, sys
from touchline.runtime.bridge import Camera
from touchline.runtime.field import FIELDS
from touchline.runtime.vision import Vision
for name, shots in pickle.load(open(sys.argv[1], "rb")):
    see = Vision(field=FIELDS[name]).see
    for pixels, camera in shots:
        frame, camera = memoryview(pixels).cast("B", (240, 320, 2)), camera and Camera(*camera)
        gc.collect(0)  # or a collection of this script's own objects falls into some frame
        os.getppid()
        see(frame, camera)
        os.getppid()
"""


def simulated(field, size, count):
    random = Random(0)
    scenery = Scenery(field, *size, 1.0, random)
    for _ in range(count):
        x, y = (random.uniform(-0.4, 0.4) * side for side in (field.length, field.width))
        pose, camera = Pose(x, y, random.gauss(0, 1)), MODELS["nao"].camera(0, random.uniform(0.1, 0.8))
        ball, *robots = (pose.to_outer((random.uniform(0.5, 3), random.uniform(-1, 1))) for _ in range(4))
        x, y = pose.to_outer((camera.x, camera.y))
        yield np.array(scenery.render(camera._replace(x=x, y=y, yaw=pose.heading), ball, robots)), camera


def real(data, size, count):
    files = sorted((data / "objects/frames").glob("*.jpg"))
    for file in files[:: len(files) // count]:
        yield to_yuyv(np.asarray(Image.open(file).convert("YCbCr").resize(size, Image.NEAREST))), None


def footage(fields, data, size, count):
    for name in fields:
        yield name, "simulated", list(simulated(FIELDS[name], size, count))
        if data:
            yield name, "real, no pose", list(real(data, size, count))


def seconds(see, shot):
    start = time.thread_time()
    see(*shot)
    return time.thread_time() - start


def print_times(sets):
    for name, kind, shots in sets:
        see = Vision(field=FIELDS[name]).see
        times = 1e6 * np.min([[seconds(see, shot) for shot in shots] for _ in range(9)], 0)
        print(
            f"{name:10}{kind:15}{median(times):6.0f} µs at the median, {max(times):.0f} at most", flush=True
        )


def print_counts(sets, folder):
    if not (bundle := folder / "geode").exists():
        make_robot_bundle("geode", bundle, (), lambda line: print(line, file=sys.stderr))
    plain = [
        (name, [(bytes(frame), view and tuple(view)) for frame, view in shots]) for name, _, shots in sets
    ]
    (folder / "frames").write_bytes(pickle.dumps(plain))
    command = [*callgrind.python(bundle, folder / "callgrind"), "-B", "-S", "-c", COUNTED, folder / "frames"]
    subprocess.run(command, cwd=ROOT, env=os.environ | callgrind.environment("geode"), check=True)
    counts = iter(callgrind.counts_by_thread(folder / "callgrind")[0][1::2])
    for name, kind, shots in sets:
        own = [next(counts) for _ in shots]
        print(f"{name:10}{kind:15}{mean(own):10,.0f} instructions in the mean, {max(own):,} at most")


def print_balls(name, count):
    """How often the simulator's ball is found, in single 320x240 frames with a pose."""
    field, random, shares = FIELDS[name], Random(1), []
    for distance in (0.5, 1, 2, 3, 4, 5, 6):
        found = 0
        for _ in range(count):
            scenery = Scenery(field, 320, 240, random.uniform(*GAINS), random)
            pose = Pose(random.uniform(-0.45, -0.3) * field.length, random.uniform(-1, 1), 0)
            camera = MODELS["nao"].camera(0, max(atan2(0.45, distance) + random.uniform(-0.1, 0.15), 0))
            bearing = random.uniform(-0.25, 0.25)
            ball = distance * cos(bearing), distance * sin(bearing)
            x, y = pose.to_outer((camera.x, camera.y))
            frame = scenery.render(camera._replace(x=x, y=y), pose.to_outer(ball), [])
            seen = Vision(field=field).see(frame, camera).ball
            found += seen is not None and dist(seen.position, ball) < 0.05 + 0.15 * distance
        shares.append(f"{found / count:.2f} at {distance} m")
    print(f"{name:10}{', '.join(shares)}", flush=True)


@click.command()
@click.option("--field", "fields", multiple=True, default=list(FIELDS), type=click.Choice(list(FIELDS)))
@click.option("--only", type=click.Choice(["times", "counts", "balls"]))
@click.option("--frames", default=60, type=click.IntRange(1, 700), help="Of each kind, on each field.")
@click.option("--data", envvar="TOUCHLINE_TEST_DATA", type=Path, help="The folder of real frames.")
@click.option("--keep", type=Path, help="A folder for callgrind's file and the bundle, which is used again.")
def main(fields, only, frames, data, keep):
    for name in fields if only in (None, "balls") else ():
        print_balls(name, frames)
    if only in (None, "times"):
        print_times(footage(fields, data, (640, 480), frames))
    if only in (None, "counts"):
        with tempfile.TemporaryDirectory() as scratch:
            print_counts(list(footage(fields, data, (320, 240), frames)), keep or Path(scratch))


if __name__ == "__main__":
    main()
