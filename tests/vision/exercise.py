"""Runs a build of the kernels over awkward frames and cameras."""

import hashlib

import numpy as np

from tests.vision.scenes import BLUE, WHITE, Scene, camera, patchwork
from touchline.runtime.world import Field

SIZES = [(2, 1), (2, 4096), (4096, 3), (6, 7), (318, 179), (320, 240), (322, 181), (642, 50)]
CAMERAS = [
    None,
    camera(),
    camera(-0.3, roll=0.6),
    camera(1.57, roll=3.14),
    camera(0.6, yaw=1.3)._replace(y=0.05),
    camera(0.0, roll=1.5707963),
    camera(3.0)._replace(height=0.001, horizontal_view=0.01, vertical_view=0.01),
    camera(0.1)._replace(height=1000, horizontal_view=3.1, vertical_view=3.1),
]


def digest(scanner_class):
    random, results = np.random.default_rng(0), hashlib.sha256()
    frames = [patchwork(seed, size) for seed, size in enumerate(SIZES)]
    frames += [random.integers(0, 256, (90, 130, 2), np.uint8), np.zeros((40, 40, 2), np.uint8)]
    frames += [Scene(camera()).line((1, 0), 0.3).goal(3).ball(1.5, 0).robot(1.5, 0.35).frame()]
    frames += [frames[4][::-1], frames[5][::2, 2:-4], frames[5][:, ::2], frames[5][:, ::-1]]
    frames += [Scene(camera()).goal(3, 0, WHITE).player(1.5, 0, BLUE).patterned_ball(1, 0.2).frame()]
    cells = random.integers(0, 6, 64**3, np.uint8).tobytes()
    for field, taught in (("spl-2010", 0), ("spl-2010", 0b111110), ("spl", 0)):
        scanner = scanner_class(Field.named(field))
        scanner.set_table(cells, taught)
        for frame in frames:
            results.update(scanner.segment(frame))
            for view in CAMERAS:
                ball, posts, *buffers, robots = scanner.scan(frame, view)
                results.update(repr((ball, posts, robots, [each.tolist() for each in buffers])).encode())
    return results.hexdigest()
