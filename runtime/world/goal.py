"""One goal, pieced together from the posts that single frames show."""

from collections.abc import Iterable, Sequence
from math import atan2, dist, hypot
from typing import Annotated

from touchline.ext.plane import in_plain_view, to_local, to_outer
from touchline.runtime.bridge import Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.geometry import Point, Pose, wrap_angle
from touchline.runtime.vision import Post
from touchline.runtime.world.place import Place

SAME_POST = 0.1  # rad; odometry drifts less than this while the head passes from one post to the other
SAME_SWEEP = 2.0  # s
SIGHTING_ERROR = 0.25  # share of a post's distance
ODOMETRY_ERROR = 0.3  # share of the way walked, or of the angle turned
TURN_DOUBT = 1.5  # odometry that turns 30% short has left 43% of its own figure uncounted
MISSES_ALLOWED = 30  # frames that look straight at a remembered post and do not show it


def _bearing(point: Point) -> float:
    return atan2(point[1], point[0])


def _turned(point: Point, angle: float) -> Point:
    return Pose(0.0, 0.0, angle).to_outer(point)


class GoalMemory(Stateful):
    """Keeps a goal's place for a robot that does not know its own.

    A lone post where none is expected may be a spectator. It counts once the memory has proved wrong.
    """

    _posts: Annotated[list[Point], "posts"]
    seen: Annotated[float, "seen"]
    _seen_from: Annotated[Pose, "seen from"]
    _heading: Annotated[float, "heading"]
    _turn: Annotated[float, "turn"]
    _misses: Annotated[int, "misses"]
    _doubtful: Annotated[tuple[float, Point] | None, "doubtful"]

    def __init__(self, width: float) -> None:
        self._width = width  # m between the posts
        self._posts = []  # none, one or both, in the odometry's frame
        self.seen = 0.0
        self._seen_from = Pose()
        self._heading = self._turn = 0.0  # the turn since the goal was seen is not wrapped
        self._misses = 0
        self._doubtful = None  # when and where a post was seen that could be either

    def update(self, now: float, senses: Senses, posts: Sequence[Post]) -> None:
        """Take in one frame, with its posts that seem to be this goal's."""
        odometry, camera = senses.odometry, senses.camera
        self._turn += wrap_angle(odometry.heading - self._heading)
        self._heading = odometry.heading
        if not posts and camera.pitch > camera.vertical_view:
            return  # looking at its feet
        known = self.posts(odometry)
        if points := posts and self._believe(now, odometry, known, posts):
            self.put(odometry, points)
            self.seen = now
        elif known and (in_plain_view(camera, known[0]) or in_plain_view(camera, known[-1])):
            self._misses += 1

    def put(self, odometry: Pose, posts: Iterable[Point]) -> None:
        """Believe that the posts are here, in the robot's frame."""
        self._posts = [to_outer(odometry, post) for post in posts]
        self._seen_from, self._heading, self._turn, self._misses = odometry, odometry.heading, 0.0, 0

    def notice(self, now: float, point: Point, reach: float) -> None:
        """Count the goal as seen if this point of the odometry's frame is so near one of its posts."""
        for post in self._posts:
            if dist(point, post) < reach:
                self.seen = now

    def _are_a_pair(self, first: Point, second: Point) -> bool:
        return abs(dist(first, second) - self._width) < SIGHTING_ERROR * self._width

    def _believe(self, now: float, odometry: Pose, known: list[Point], posts: Sequence[Post]) -> list[Point]:
        placed = [(post, post.position) for post in posts if post.position]
        standing = [point for post, point in placed if post.grounded]
        if len(standing) == 2 and self._are_a_pair(*standing):
            return standing
        error = SIGHTING_ERROR + ODOMETRY_ERROR * abs(self._turn)
        slack = ODOMETRY_ERROR * dist(odometry[:2], self._seen_from[:2]) + (
            self._width if len(known) == 1 else 0
        )
        expected = [
            (post, point)
            for post, point in placed
            if any(dist(point, each) < error * hypot(*each) + slack for each in known)
        ]
        if len(expected) == 2 and self._width / 2 < dist(expected[0][1], expected[1][1]) < 1.5 * self._width:
            return [point for _, point in expected]
        if expected and self._could_be_either(odometry, known, *expected[0]):
            return self._pair_up(now, odometry, *expected[0])
        if expected:
            return self._with_other_post(now, known, *expected[0])
        if standing and (not known or self._misses > MISSES_ALLOWED):
            return self._with_other_post(now, [], *next(each for each in placed if each[0].grounded))
        return []

    def _could_be_either(self, odometry: Pose, known: list[Point], post: Post, point: Point) -> bool:
        """Taking one post for the other would move the goal by its whole width."""
        if len(known) < 2 or post.side is not None:
            return False
        walked = dist(odometry[:2], self._seen_from[:2])
        drift = ODOMETRY_ERROR * (TURN_DOUBT * abs(self._turn) + walked / max(hypot(*point), self._width))
        return all(abs(wrap_angle(_bearing(point) - _bearing(each))) < drift for each in known)

    def _pair_up(self, now: float, odometry: Pose, post: Post, point: Point) -> list[Point]:
        """Both posts, once the head has passed from one to the other."""
        if not post.grounded:
            return []
        before, self._doubtful = self._doubtful, (now, odometry.to_outer(point))
        if before is None or now - before[0] > SAME_SWEEP:
            return []
        other = odometry.to_local(before[1])
        return [point, other] if self._are_a_pair(point, other) else []

    def _with_other_post(self, now: float, known: list[Point], post: Post, point: Point) -> list[Point]:
        offsets = [wrap_angle(_bearing(point) - _bearing(each)) for each in known]
        if len(known) == 2:
            if post.side is None:
                this = int(abs(offsets[1]) < abs(offsets[0]))
            else:
                this = int((wrap_angle(offsets[0] - offsets[1]) > 0) == (post.side == "left"))
            # Odometry errs mostly in heading, which moves both posts alike.
            expected, other = (_turned(known[index], offsets[this]) for index in (this, 1 - this))
            if not post.grounded:
                return [expected, other]
            return [point, (other[0] + point[0] - expected[0], other[1] + point[1] - expected[1])]
        if known and abs(offsets[0]) > SAME_POST and now - self.seen < SAME_SWEEP:
            return [point, known[0]]
        if post.side is None:
            return [point]
        # For want of the other post, take the goal to face the robot.
        across = (self._width if post.side == "right" else -self._width) / max(hypot(*point), 0.1)
        return [point, (point[0] - across * point[1], point[1] + across * point[0])]

    def posts(self, odometry: Pose) -> list[Point]:
        return [to_local(odometry, post) for post in self._posts]

    def place(self, now: float, odometry: Pose) -> Place | None:
        """The goal's centre, or the only post known."""
        if not self._posts:
            return None
        first, last = self._posts[0], self._posts[-1]
        centre = (first[0] + last[0]) / 2, (first[1] + last[1]) / 2
        return tuple.__new__(Place, (*to_local(odometry, centre), now - self.seen))  # twice as quick
