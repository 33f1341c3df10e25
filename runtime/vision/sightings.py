"""What a bridge's own perception reports, checked and put in the form that our vision gives."""

from array import array
from math import cos, hypot, radians, sin, sqrt
from typing import Any, get_args

from touchline.runtime.bridge import Camera, Sightings
from touchline.runtime.data import schema
from touchline.runtime.data.schema import without_numpy
from touchline.runtime.fan import MAX_DISTANCE
from touchline.runtime.geometry import Pose
from touchline.runtime.vision.sight import Ball, End, Jersey, Post, Robot, Sight

RAY_STEP = radians(1.5)  # finer than the bins of a sweep
ROBOT_RADIUS = 0.15  # m
MAX_POSTS, MAX_ROBOTS, MAX_SECTORS = 8, 32, 360
_NO_ROWS = memoryview(b"").cast("i")


def _row(*checks: schema.Check[Any]) -> schema.Check[tuple[Any, ...]]:
    items = schema.list_of(schema.anything, len(checks), len(checks))
    return lambda value, where: tuple(
        checks[index](without_numpy(each), f"{where}[{index}]")
        for index, each in enumerate(items(without_numpy(value), where))
    )


_offset, _range = schema.number(-1000, 1000), schema.or_none(schema.number(0, 1000))
_ball = schema.or_none(_row(_offset, _offset))
_posts = schema.list_of(_row(_offset, _offset, schema.one_of(("yellow", "blue", "white"))), MAX_POSTS)
_robots = schema.list_of(_row(_offset, _offset, schema.or_none(schema.one_of(get_args(Jersey)))), MAX_ROBOTS)
_free_space = schema.list_of(lambda value, where: _range(without_numpy(value), where), MAX_SECTORS)
_pose = schema.or_none(_row(_offset, _offset, schema.number(-1e5, 1e5)))


def check_sightings(sightings: Sightings) -> Sightings:
    """A copy in plain numbers. Raises an error that names the first value that cannot be used."""
    if not isinstance(sightings, Sightings):
        raise schema.invalid("sightings", "a Sightings", sightings)
    pose = _pose(sightings.pose, "sightings.pose")
    return Sightings(
        _ball(sightings.ball, "sightings.ball"),
        _posts(without_numpy(sightings.posts), "sightings.posts"),
        _robots(without_numpy(sightings.robots), "sightings.robots"),
        _free_space(without_numpy(sightings.free_space), "sightings.free_space"),
        None if pose is None else Pose(*pose),
    )


def _boundary(sightings: Sightings, camera: Camera) -> "memoryview[float]":
    """Rays across the camera's view, each ended by its sector's free space or by a robot."""
    view, sectors, points = camera.horizontal_view, sightings.free_space, array("f")
    if not 0 < view < 6.3:
        raise schema.invalid("camera.horizontal_view", "0 to 2 pi radians", view)
    near = [(x, y) for x, y, _ in sightings.robots if hypot(x, y) < MAX_DISTANCE + ROBOT_RADIUS]
    rays = int(view / RAY_STEP) + 1 if sectors or near else 0
    for ray in range(rays):
        share = (ray + 0.5) / rays
        bearing = camera.yaw + (share - 0.5) * view
        ahead, left = cos(bearing), sin(bearing)
        free = sectors[int(share * len(sectors))] if sectors else None
        for x, y in near:
            along, across = ahead * x + left * y, ahead * y - left * x
            if along > 0 and abs(across) < ROBOT_RADIUS:
                hit = max(along - sqrt(ROBOT_RADIUS**2 - across**2), 0.01)
                free = hit if free is None else min(free, hit)
        if free is not None:
            # A point at the origin has no bearing, and an open one must stay open while the robot sways.
            free = max(free, 0.001) if free < MAX_DISTANCE else MAX_DISTANCE + 1
            points.extend((free * ahead, free * left, End.BLOCKED if free < MAX_DISTANCE else End.OPEN))
    return memoryview(points)


def sight_of(sightings: Sightings, camera: Camera) -> Sight:
    """Of checked sightings. There is no picture, so all that is in pixels is zero."""
    ball = sightings.ball and Ball(0.0, 0.0, 0.0, sightings.ball, hypot(*sightings.ball))
    posts = tuple(Post(colour, 0.0, 0.0, None, (x, y), hypot(x, y), True) for x, y, colour in sightings.posts)  # type: ignore[arg-type]
    robots = [Robot(0.0, 0.0, 0.0, (x, y), hypot(x, y), jersey) for x, y, jersey in sightings.robots]  # type: ignore[arg-type]
    robots.sort(key=lambda robot: robot.distance or 0.0)
    return Sight(ball, posts, _NO_ROWS, _boundary(sightings, camera), robots=tuple(robots))
