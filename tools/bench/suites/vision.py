"""Finding things in frames, and teaching the ball."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from touchline.runtime.clock import SteppedClock
from touchline.runtime.field import Field
from touchline.runtime.vision import Vision
from touchline.runtime.vision.taught import MAX_CLICKS
from touchline.tools.ball.teaching import click_at, pack_clicks, teach_ball
from touchline.tools.bench import inputs
from touchline.tools.bench.inputs import SIZES
from touchline.tools.bench.processes import command, on_link, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.simulator import SimulatedRobot


def _on_the_first_field(folder: Path) -> Iterator[Case]:
    for width, height in SIZES:
        senses = SimulatedRobot(SteppedClock(), width=width, height=height).sense()
        field = np.array(senses.frame)
        noise = np.random.default_rng(0).integers(0, 256, field.shape, np.uint8)
        for name, frame in (("field", field), ("noise", noise), ("empty", np.full_like(field, 128))):
            eyes, what = Vision(), f"{width}x{height} {name}"
            yield Case("segment", "python", what, partial(eyes.segment, frame))
            yield Case("free rows", "python", what, partial(eyes.free_rows, frame))
            yield Case("see everything", "python", what, partial(eyes.see, frame, senses.camera))
            today = Vision(field=Field.named("spl"))
            yield Case("see a patterned ball", "python", what, partial(today.see, frame, senses.camera))
        clicked = partial(click_at, field.data, width / 2, height / 2)
        yield Case("click on the ball", "python", f"{width}x{height} field", clicked)
        (path := folder / f"{width}.yuyv").write_bytes(field.tobytes())
        see = partial(command, "see", path, "--size", f"{width}x{height}", "--out", folder / "seen")
        yield Case("see everything", "command", f"{width}x{height} field", see)
    for size in (10, MAX_CLICKS):
        yield Case("teach the ball", "python", f"{size} clicks", partial(teach_ball, [clicked()] * size))


def _on_todays_field(folder: Path) -> Iterator[Case]:
    for others in (0, 9):
        robot = inputs.robot_among(others, Field.named("spl"))
        eyes, senses = Vision(field=robot.truth.field), robot.held_towards((0.0, 0.3))
        see = partial(eyes.see, senses.frame, senses.camera)
        yield Case("see white posts and robots", "python", f"{others} others in view", see)
    for size in (2, 50):
        (place := folder / f"{size} frames").mkdir()
        for number in range(size):
            frame = robot.held_towards((number / 50, 0.3)).frame
            (place / f"{number}.yuyv").write_bytes(np.array(frame).tobytes())
        options = "--size", "320x240", "--field", "spl", "--out", folder / "seen"
        yield Case(
            "see white posts and robots", "command", place.name, partial(command, "see", place, *options)
        )


def _sending(folder: Path) -> Iterator[Case]:
    click = click_at(SimulatedRobot(SteppedClock()).held_towards((0.0, 0.3)).frame, 160, 120)
    with running_robot(folder / "robot") as robot:
        for size in (10, MAX_CLICKS):
            send = partial(robot.set_ball, teach_ball([click]), pack_clicks([click] * size))
            yield on_link(robot, "send the ball", f"{size} clicks", send)
        for size in (160, 320):
            yield on_link(robot, "picture", f"{size} pixels wide", partial(robot.picture, size))


def cases(folder: Path) -> Iterator[Case]:
    yield from _on_the_first_field(folder)
    yield from _on_todays_field(folder)
    yield from _sending(folder)
