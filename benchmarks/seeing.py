"""What `Vision.see` costs on each field. Run as `python -m benchmarks.seeing --help`.

It is timed here at 640x480, and counted by callgrind in the Geode's bundle at 320x240. Every frame is seen
once, after a different one, so neither a cache nor the tracking of the ball helps.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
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
from touchline.tools.simulator.scenery import Scenery

COUNTED = """
import os, pickle, sys
from touchline.runtime.bridge import Camera
from touchline.runtime.field import FIELDS
from touchline.runtime.vision import Vision
for name, shots in pickle.load(open(sys.argv[1], "rb")):
    see = Vision(field=FIELDS[name]).see
    for pixels, camera in shots:
        frame, camera = memoryview(pixels).cast("B", (240, 320, 2)), camera and Camera(*camera)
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
    start = time.perf_counter()
    see(*shot)
    return time.perf_counter() - start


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


@click.command()
@click.option("--field", "fields", multiple=True, default=list(FIELDS), type=click.Choice(list(FIELDS)))
@click.option("--only", type=click.Choice(["times", "counts"]))
@click.option("--frames", default=60, type=click.IntRange(1, 700), help="Of each kind, on each field.")
@click.option("--data", envvar="TOUCHLINE_TEST_DATA", type=Path, help="The folder of real frames.")
@click.option("--keep", type=Path, help="A folder for callgrind's file and the bundle, which is used again.")
def main(fields, only, frames, data, keep):
    if only != "counts":
        print_times(footage(fields, data, (640, 480), frames))
    if only != "times":
        with tempfile.TemporaryDirectory() as scratch:
            print_counts(list(footage(fields, data, (320, 240), frames)), keep or Path(scratch))


if __name__ == "__main__":
    main()
