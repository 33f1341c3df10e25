"""The ball, remembered while the head is busy elsewhere."""

from math import dist, hypot
from typing import Annotated

from touchline.ext.plane import in_plain_view
from touchline.runtime.bridge import Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.world.place import Place

MEMORY = 8.0  # s; outlasts a head sweep
SIGHTINGS_NEEDED = 3  # frames, before something orange counts as the ball
MISSES_ALLOWED = 15  # frames that look straight at the remembered ball and do not show it
FRESH = 0.2  # s
SMOOTHING = 0.5  # share of a new sighting in the estimate
# How far a sighting may lie from the estimate, as a share of its distance.
NOISE, SAME_BALL = 0.1, 0.25
ROLL = 0.15  # m between two frames


class Track(Stateful):
    """Sightings that fit one ball, in the odometry's frame."""

    point: Annotated[Point, "point"]
    seen: Annotated[float, "seen"]
    sightings: Annotated[int, "sightings"]
    misses: Annotated[int, "misses"]

    def __init__(self, now: float, point: Point) -> None:
        self.point, self.seen = point, now
        self.sightings, self.misses = 1, 0

    def take(self, now: float, point: Point, distance: float) -> bool:
        offset = dist(self.point, point)
        if offset > ROLL + SAME_BALL * distance:
            return False
        if now - self.seen < FRESH and offset < NOISE * distance:
            x, y = self.point
            point = x + SMOOTHING * (point[0] - x), y + SMOOTHING * (point[1] - y)
        self.point, self.seen, self.misses = point, now, 0
        self.sightings += 1
        return True

    def is_lost(self, now: float) -> bool:
        return self.misses > MISSES_ALLOWED or now - self.seen > MEMORY


class BallMemory(Stateful):
    """Keeps the ball's place. Something orange further off does not displace one that is out of view."""

    track: Annotated[Track | None, "track"]
    _rival: Annotated[Track | None, "rival"]

    def __init__(self) -> None:
        self.track = None  # kept after the ball is lost
        self._rival = None

    def update(self, now: float, senses: Senses, position: Point | None) -> None:
        """Take in one frame, with the ball's position if it shows one."""
        odometry, track = senses.odometry, self.track
        if position is not None:
            point, distance = odometry.to_outer(position), hypot(*position)
            if track is not None and not track.is_lost(now) and track.take(now, point, distance):
                return
            rival = self._rival
            if rival is None or now - rival.seen > FRESH or not rival.take(now, point, distance):
                rival = self._rival = Track(now, point)
            if (
                rival.sightings >= SIGHTINGS_NEEDED
                and (
                    track is None
                    or track.is_lost(now)
                    or senses.busy  # a kick has moved it
                    or distance < dist(track.point, odometry[:2])
                )
            ):
                self.track, self._rival = rival, None
                return
        if track is not None and not track.is_lost(now):
            track.misses += in_plain_view(senses.camera, odometry.to_local(track.point))

    def place(self, now: float, odometry: Pose) -> Place | None:
        track = self.track
        if track is None or track.is_lost(now):
            return None
        return Place(*odometry.to_local(track.point), now - track.seen)
