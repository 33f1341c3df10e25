"""Keeping clear of other robots. That takes looking for them, since the camera sees little to the sides."""

from math import atan2, dist, hypot, inf, sin

from touchline.runtime.bridge import Motion
from touchline.runtime.field import ENDS
from touchline.runtime.geometry import Point, clamp
from touchline.runtime.rules.fouls import BRAKING_TIME, brake_before
from touchline.runtime.skills.skill import known_pose
from touchline.runtime.vision.sight import End
from touchline.runtime.world import World

ROBOT_GAP = 0.38  # m to a robot's feet, at which the shoulders are nearly touching
STRAYING, LONGEST_STRAY = 0.08, 0.2  # m/s at which an unseen robot may come nearer; m
AT_THE_FEET = 0.35  # m to the ball, within which steps are small and the eyes are needed
GLANCE_RATE, GLANCE_PITCH = 1.7, 0.55  # rad/s of the sine that the head follows; rad that shows near feet
WALKING_GLANCE, CIRCLING_GLANCE = 1.1, 1.2  # rad to each side
STARING = 0.1  # rad between the head and the ball
LONGEST_GLANCE = 2.5  # s without sight of the ball
ASIDE, CREEPING = 0.9, 0.025  # rad from where the head points; m/s
PASSING, UNSEEN_TIME, PASSING_PITCH = 0.7, 0.7, 0.65  # m, s and rad: a robot so near is looked at again
ALONG_SHARE, ALONG_TIME = 0.7, 4.0  # of its own speed; s
LOOMING, LOOMING_LINES = 0.8, 3  # m; of each third scanline
LOOMING_TIME, MOST_LOOMED = 3.0, 4  # s for which such a thing is remembered; and how many
HIDDEN_FEET = 0.12  # m by which it may be nearer, if it reaches below the picture
AT_BALL, AT_POST, SAME_THING = 0.17, 0.25, 0.25  # m
LOOK_PERIOD = 0.09  # s

Neighbour = tuple[float, float, float]  # x, y and age


def glance_aside(world: World, motion: Motion) -> None:
    """A walking robot need not stare at a resting ball, or at the horizon. It looks who is in its way."""
    ball, look, body = world.ball, motion.look, world.body
    if look is None or (ball and (ball.age > LONGEST_GLANCE or any(world.ball_velocity or ()))):
        return
    swing, (yaw, pitch) = sin(GLANCE_RATE * world.now), look
    way = clamp(atan2(motion.sideways, motion.forward), body.max_look_yaw)
    if ball and ball.distance < AT_THE_FEET:
        # It has far to go round while the sidestep is at its limit.
        circles = abs(motion.sideways) > 0.9 * body.max_sideways and abs(motion.turn) > body.max_turn / 2
        turned = CIRCLING_GLANCE * swing * (circles and motion.sideways * motion.turn < 0)
    elif ball and abs(yaw - ball.bearing) > STARING:
        return  # the behaviour has a use for the head
    elif abs(way) > ASIDE and hypot(motion.forward, motion.sideways) > CREEPING:
        turned = (way - yaw) * (swing > 0)
    else:
        turned = WALKING_GLANCE * swing * (ball is not None and motion.forward > body.max_forward / 4)
    if turned:
        motion.look = yaw + turned, pitch + (GLANCE_PITCH - pitch) * min(2 * abs(turned), 1)


def _looming(world: World) -> Point | None:
    """The nearest point of something wide and close in this frame, other than the ball or a post.

    Vision does not know a robot that is side-on or fills the picture, but the free space ends at it.
    """
    if world.sight is None:
        return None
    boundary = world.sight.boundary
    points = [
        (x, y)
        for x, y, kind in zip(boundary[::9], boundary[1::9], boundary[2::9], strict=True)
        if x * x + y * y < LOOMING**2 and kind == End.BLOCKED
    ]
    if len(points) < LOOMING_LINES:
        return None
    pose, posts = known_pose(world), []
    if pose is not None:
        posts = [
            (pose.to_local(each), AT_POST) for each in world.field.posts(*ENDS) if dist(each, pose[:2]) < 1
        ]
    for centre, radius in [(world.last_ball, AT_BALL), *posts]:
        points = [point for point in points if centre is None or dist(centre, point) > radius]
    return min(points, key=lambda point: hypot(*point)) if len(points) >= LOOMING_LINES else None


def _walked_on(world: World, motion: Motion, near: list[Neighbour]) -> list[Neighbour]:
    """Where robots at its side may be by now: making for the ball, or else walking along with it."""
    ball, speed, guesses = world.ball, world.body.max_forward, []
    for x, y, age in near:
        if not UNSEEN_TIME < age < ALONG_TIME or abs(y) < x / 2:
            continue
        if ball is not None and (way := dist((x, y), ball.point)) > PASSING:
            share = min(speed * age, way - ROBOT_GAP) / way
            guesses.append((x + share * (ball.x - x), y + share * (ball.y - y), age))
        else:
            guesses.append((x + ALONG_SHARE * motion.forward * age, y, age))
    return guesses


class Clearance:
    """Brakes a walk before the robots that it knows of, and before whatever looms in the picture."""

    def __init__(self) -> None:
        self._loomed: list[tuple[Point, float]] = []  # where, for the odometry, and when
        self._next_look = -inf

    def brake(self, world: World, motion: Motion) -> bool:
        """Says whether it had to."""
        ball, now, odometry, braked = world.ball, world.now, world.senses.odometry, False
        strides = ball is None or ball.distance > AT_THE_FEET
        near = [robot[:3] for robot in world.robots]
        if strides or motion.forward > 2 * world.body.max_sideways:
            if now >= self._next_look:
                self._look(world)
            near += [(*odometry.to_local(point), now - time) for point, time in self._loomed]
        if strides and motion.forward > 0:
            near += _walked_on(world, motion, near)
        # At speed it must also see the way ahead, and a robot that it cannot find would hold its eyes.
        swings = motion.forward < world.body.max_forward / 2 or now % 2 < 1
        reach = ROBOT_GAP + LONGEST_STRAY + world.body.max_forward * BRAKING_TIME
        for distance, x, y, age in sorted(((hypot(x, y), x, y, age) for x, y, age in near), reverse=True):
            if distance > reach:
                continue
            closes, bearing = motion.forward * x + motion.sideways * y > 0, atan2(y, x)
            is_overdue = strides and closes and distance < PASSING and age > UNSEEN_TIME and abs(bearing) < 2
            if is_overdue and swings and not any(world.ball_velocity or ()):
                motion.look = bearing, PASSING_PITCH
            gap = ROBOT_GAP + strides * min(STRAYING * age, LONGEST_STRAY)
            braked |= brake_before(world, motion, (x, y), gap)  # the nearest has the last word
        return braked

    def _look(self, world: World) -> None:
        now, camera = world.now, world.senses.camera
        self._next_look = now + LOOK_PERIOD
        self._loomed = [each for each in self._loomed[-MOST_LOOMED:] if now - each[1] < LOOMING_TIME]
        if (point := _looming(world)) is None:
            return
        if atan2(camera.height, distance := hypot(*point)) > camera.pitch + 0.35 * camera.vertical_view:
            share = 1 - HIDDEN_FEET / max(distance, 2 * HIDDEN_FEET)
            point = point[0] * share, point[1] * share
        point = world.senses.odometry.to_outer(point)
        self._loomed = [*(each for each in self._loomed if dist(each[0], point) > SAME_THING), (point, now)]
