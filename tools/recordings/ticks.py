"""A recording's events, gathered into ticks and given back their types."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from touchline.runtime.bridge import Body, Camera, Kick, Senses, Sightings
from touchline.runtime.control.telemetry import StatusReport, TickOutcome
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.link.picture import Picture
from touchline.runtime.recording.journal import READINGS
from touchline.runtime.vision import Ball, Post, Robot, Sight
from touchline.runtime.vision.sightings import check_sightings, sight_of

Event = list[Any]  # its kind, then its fields


class Tick(NamedTuple):
    number: int
    time: float  # by the robot's clock
    inputs: list[Event]  # all else that reached the robot since the tick before, in order
    senses: Senses  # without the frame
    sight: Sight | None
    ball: Sequence[float] | None  # as the robot believed
    outcome: TickOutcome
    decisions: list[DecisionReport]
    status: StatusReport | None  # a few ticks a second have these
    picture: Picture | None


def _point(value: Sequence[float] | None) -> Point | None:
    return None if value is None else (value[0], value[1])


def read_body(fields: Sequence[Any]) -> Body:
    body = Body(*fields)
    lengths = {Kick(kick): length for kick, length in body.kick_lengths.items()}
    return body._replace(kick_spot=(body.kick_spot[0], body.kick_spot[1]), kick_lengths=lengths)


def _sight(ball: Any, posts: Any, rows: bytes, boundary: bytes, lines: bytes, robots: Any = ()) -> Sight:
    return Sight(
        ball and Ball._make((*ball[:3], _point(ball[3]), *ball[4:])),
        tuple(Post._make((*post[:4], _point(post[4]), *post[5:])) for post in posts),
        memoryview(rows).cast("i"),
        memoryview(boundary).cast("f"),
        memoryview(lines).cast("f"),
        tuple(Robot._make((*robot[:3], _point(robot[3]), *robot[4:])) for robot in robots),
    )


def _picture(sight: Sight, step: int, width: int, height: int, pixels: bytes) -> Picture:
    if len(pixels) != 2 * width * height or not pixels:
        raise ValueError("a picture has the wrong size")
    ball = sight.ball and list(sight.ball[:3])
    posts = [(str(post.colour), post.column, post.row) for post in sight.posts]
    robots = [(*robot[:3], robot.jersey) for robot in sight.robots]
    return Picture(width, height, step, pixels, sight.rows.tolist(), ball, posts, 0, robots)


def gather(events: Iterable[Event]) -> Iterator[Tick]:
    inputs: list[Event] = []
    decisions: list[DecisionReport] = []
    status: StatusReport | None = None
    picture: Event | None = None
    sightings: Sightings | None = None
    for event in events:
        kind = event[0]
        if kind == "tick":
            _, number, time, readings, seen, ball, outcome = event
            named = dict(zip(READINGS, readings, strict=False))
            senses = Senses(None, Camera(*named.pop("camera")), Pose(*named.pop("odometry")), **named)
            sight = seen and _sight(*seen)
            if sightings is not None:
                senses, sight = senses._replace(sightings=sightings), sight_of(sightings, senses.camera)
            shown = None if picture is None else _picture(sight, *picture)
            yield Tick(
                number, time, inputs, senses, sight, ball, TickOutcome(*outcome), decisions, status, shown
            )
            inputs, decisions, status, picture, sightings = [], [], None, None, None
        elif kind == "status":
            status = event[1]
        elif kind == "picture":
            picture = event[1:]
        elif kind == "sightings":
            sightings = check_sightings(Sightings(*event[1:]))
        elif kind == "decision":
            decisions.append(event[1])
        else:
            inputs.append(event)
