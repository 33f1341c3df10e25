"""Footage for playback.py, and what a robot is taught before it plays that."""

import numpy as np
from PIL import Image

from tests.cross.playback import READINGS, Footage, field_of
from tests.support.pitch import Pitch
from tests.vision.test_real_frames import posed
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.dribbling import Dribbler
from touchline.tools.frames.pictures import read_frame, to_yuv, to_yuyv

DEPTH = 10
FEATURES = [
    *(f"{name}({target})" for name in ("distance", "ahead", "leftward") for target in ("ball", "goal")),
    *("age(ball)", "gap(ball, goal)", "head yaw", "battery"),
]


def film_simulation(path, ticks):
    """The dribbler among blockers. Returns the decisions that it took."""
    pitch = Pitch("1", field=field_of(path))
    pitch.start(Dribbler(pitch.corrections))
    with path.open("wb") as file:
        for _ in range(ticks):
            pitch.runtime.tick()
            senses = pitch.world.senses
            file.write(READINGS.pack(*senses.camera, *senses.odometry, senses.busy) + bytes(senses.frame))
            pitch.runtime.wait()
    return list(pitch.corrections.recent)


def film_real_frames(path, test_data, repeats):
    """The frames of a real NAO that come with their camera's pose, each held for a few ticks. Counts them."""
    with path.open("wb") as file:
        for picture, camera, _ in posed(test_data):
            small = Image.fromarray(to_yuv(read_frame(picture))).resize((320, 240), Image.NEAREST)
            file.write(repeats * (READINGS.pack(*camera, 0, 0, 0, False) + bytes(to_yuyv(np.asarray(small)))))
    return Footage.length_of(path)


def ten_levels():
    """Each level tests its own feature and was shown 30 situations. The lowest runs the dribbler."""
    automata = []
    for level, feature in enumerate(FEATURES):
        below = f"level {level - 1}" if level else "dribbler"
        test = {"feature": 0, "at_most": 1000.0, "yes": 1, "no": 2, "missing": 1}
        automata.append(
            {
                "name": f"level {level}",
                "parameters": [],
                "features": [{"name": feature, "kind": "continuous"}],
                "states": ["start", below, "stand"],
                "trees": {"start": [{"to": below}], below: [test, {"to": below}, {"to": "stand"}]},
                "shown": {"values": [[step / 3 - 3] for step in range(30)], "scales": [1.0], "reach": 1.0},
            }
        )
    assert len(automata) == DEPTH
    return pack_bundle(automata[-1]["name"], automata)
