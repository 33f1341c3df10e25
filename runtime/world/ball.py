"""The ball, remembered while the head is busy elsewhere."""

from collections.abc import Mapping
from math import dist, hypot
from typing import Annotated, Any

from touchline.ext.plane import in_plain_view, to_local, to_outer
from touchline.ext.tracking import Trail
from touchline.runtime.bridge import Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.world.place import Place

MEMORY = 8.0  # s; outlasts a head sweep
SIGHTINGS_NEEDED = 3  # frames, before something counts as the ball
MISSES_ALLOWED = 15  # frames that look straight at the remembered ball and do not show it
FRESH = 0.2  # s
SMOOTHING = 0.5  # share of a new sighting in the estimate
# How far a sighting may lie from the estimate, as a share of its distance.
NOISE, SAME_BALL = 0.1, 0.25
ROLL = 0.15  # m between two frames
LONGEST_ROLL = 1.0  # s for which an unseen ball is expected to roll on
MAX_RIVALS = 4


class Track(Stateful):
    """Sightings that fit one ball, in the odometry's frame."""

    point: Annotated[Point, "point"]
    seen: Annotated[float, "seen"]
    sightings: Annotated[int, "sightings"]
    misses: Annotated[float, "misses"]

    def __init__(self, now: float, point: Point) -> None:
        self.point, self.seen = point, now
        self.sightings, self.misses = 1, 0

    def take(self, now: float, point: Point, distance: float, rolled: Point | None = None) -> bool:
        offset = dist(self.point, (point[0] - rolled[0], point[1] - rolled[1]) if rolled else point)
        if offset > ROLL + SAME_BALL * distance:
            return False
        if now - self.seen < FRESH and offset < NOISE * distance and not rolled:
            x, y = self.point
            point = x + SMOOTHING * (point[0] - x), y + SMOOTHING * (point[1] - y)
        self.point, self.seen, self.misses = point, now, 0
        self.sightings += 1
        return True

    def is_lost(self, now: float) -> bool:
        return self.misses > MISSES_ALLOWED or now - self.seen > MEMORY


class BallMemory(Stateful):
    """Keeps the ball's place and velocity, through missed frames and false balls.

    Something else displaces the ball only if it is nearer, and is seen repeatedly while the ball is not.
    """

    track: Annotated[Track | None, "track"]
    _rivals: Annotated[list[Track], "rivals"]
    _trail: Annotated[Trail, "trail"]
    _strayed: Annotated[bool, "strayed"] = False  # the last sighting lay far from the estimate

    def __init__(self, patterned: bool = False) -> None:
        self.track = None  # kept after the ball is lost
        self._rivals = []
        self._trail = Trail()
        # A pattern is missed, and mistaken, more often than a colour.
        self._patience = 2 if patterned else 1

    def load(self, saved: Mapping[str, Any]) -> None:
        self._rivals = []  # there may be more or fewer
        super().load(saved)

    def update(self, now: float, senses: Senses, position: Point | None) -> None:
        """Take in one frame, with the ball's position if it shows one."""
        odometry, track = senses.odometry, self.track
        if track is not None and track.is_lost(now):
            track = None
        if position is not None:
            point, distance = to_outer(odometry, position), hypot(*position)
            if track is not None and (
                self._follow(now, track, point, distance)
                if self._patience > 1
                else track.take(now, point, distance)
            ):
                self._trail.add(now, point)
                return
            rival = self._rival_at(now, point, distance)
            if self._displaces(now, senses, rival, track):
                self.track, self._rivals = rival, []
                self._trail.clear()
                return
        if track is not None and in_plain_view(senses.camera, to_local(odometry, track.point)):
            track.misses += 1 / self._patience

    def _follow(self, now: float, track: Track, point: Point, distance: float) -> bool:
        """As `Track.take`, but bridges missed frames of a rolling ball, and distrusts a lone jump."""
        before, steady = track.point, now - track.seen < 2 * FRESH and not self._strayed
        if not (
            track.take(now, point, distance) or track.take(now, point, distance, self._rolled(now, track))
        ):
            return False
        self._strayed = dist(before, point) > ROLL / 2 + NOISE * distance
        if steady and self._strayed:
            track.point = before  # the next sighting tells whether it has moved, or this one is false
        return True

    def _rolled(self, now: float, track: Track) -> Point:
        """How far it has come since it was seen, if it was rolling then."""
        (x, y), seconds = self._trail.velocity(track.seen, 0.0), min(now - track.seen, LONGEST_ROLL)
        return x * seconds, y * seconds

    def _rival_at(self, now: float, point: Point, distance: float) -> Track:
        self._rivals = [
            each for each in self._rivals[-MAX_RIVALS:] if now - each.seen <= FRESH * self._patience
        ]
        for rival in self._rivals:
            if rival.take(now, point, distance):
                return rival
        self._rivals.append(Track(now, point))
        return self._rivals[-1]

    def _displaces(self, now: float, senses: Senses, rival: Track, track: Track | None) -> bool:
        if rival.sightings < SIGHTINGS_NEEDED:
            return False
        if track is None:
            return True
        if self._patience > 1 and now - track.seen < 2 * FRESH and not senses.busy:
            return False
        if senses.busy:  # a kick has moved it
            return True
        here = senses.odometry[:2]
        nearer = dist(rival.point, here) < dist(track.point, here)
        missed = self._patience > 1 and track.misses > MISSES_ALLOWED / 3
        return (nearer or missed) and rival.sightings >= SIGHTINGS_NEEDED * self._patience

    def place(self, now: float, odometry: Pose) -> Place | None:
        track = self.track
        if track is None or track.is_lost(now):
            return None
        return tuple.__new__(Place, (*to_local(odometry, track.point), now - track.seen))  # twice as quick

    def velocity(self, now: float, odometry: Pose) -> Point:
        return self._trail.velocity(now, odometry.heading)
