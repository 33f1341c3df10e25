"""Plays recorded frames through the whole runtime. It runs in a bundle too, so it imports nothing else.

As a program it prints what the robot saw, decided and did: `playback.py FOOTAGE DATA_DIR`.
"""

import json
import struct
import sys
from pathlib import Path

from touchline.runtime.assembly import open_runtime
from touchline.runtime.bridge import Body, Camera, Kick, Senses
from touchline.runtime.clock import SteppedClock
from touchline.runtime.field import DEFAULT_FIELD, FIELDS
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings

SHAPE = 240, 320, 2
FRAME_BYTES = 240 * 320 * 2
READINGS = struct.Struct("<11d?")  # before each frame: camera, odometry, busy


class Footage:
    """A bridge that ignores what it is told, and starts again after the last frame."""

    body = Body("film", 0.12, 0.05, 0.35, 2.0, (0.18, 0.05), dict(zip(Kick, (1.0, 2.5, 5.0), strict=True)))

    def __init__(self, clock, path):
        self.length = self.length_of(path)
        self._file = Path(path).open("rb", buffering=0)  # noqa: SIM115
        self._record = bytearray(READINGS.size + FRAME_BYTES)
        self._frame = memoryview(self._record)[READINGS.size :].cast("B", SHAPE)

    @staticmethod
    def length_of(path):
        return Path(path).stat().st_size // (READINGS.size + FRAME_BYTES)

    def sense(self):
        if not self._file.readinto(self._record):
            self._file.seek(0)
            self._file.readinto(self._record)
        values = READINGS.unpack_from(self._record)
        return Senses(self._frame, Camera(*values[:8]), Pose(*values[8:11]), values[11])

    def act(self, motion):
        pass

    def close(self):
        self._file.close()


def field_of(footage):
    """Footage of another field than the default is named after it."""
    return FIELDS.get(Path(footage).name, DEFAULT_FIELD)


def settings_for(footage, data_dir):
    return Settings(
        robot="tests.cross.playback:Footage",
        robot_options={"path": str(footage)},
        listen="tcp://127.0.0.1:*",
        data_dir=Path(data_dir),
        field=field_of(footage),
    )


def play(footage, data_dir):
    """For each tick, the choices, the measures and the goal's place."""
    with open_runtime(settings_for(footage, data_dir), SteppedClock()) as runtime:
        runtime.supervisor.go()
        for _ in range(runtime.bridge.length):
            runtime.tick()
            status, motion, world = runtime.telemetry.status(), runtime.agent.motion, runtime.world
            decision = status["decision"] or {}
            choices = {
                "rows": world.sight.rows.tolist(),
                "ball": world.sight.ball is not None,
                "posts": [[post.colour, post.side, post.grounded] for post in world.sight.posts],
                "driver": status["driver"],
                "activity": status["activity"],
                "kick": motion.kick and [motion.kick, motion.foot],
                "decision": [
                    decision.get(key) for key in ("tick", "point", "choice", "source", "correction")
                ],
            }
            parts = status["walk"], motion.look, status["ball"], decision.get("slots")
            yield choices, [value for part in parts for value in part or [None]], status["goal"] or []
            runtime.wait()


if __name__ == "__main__":
    print(json.dumps(list(play(*sys.argv[1:]))))
