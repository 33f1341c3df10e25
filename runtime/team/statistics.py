"""What is known of any number of robots, in a fixed size, so that a group reports no more than one robot."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from touchline.runtime.data.tuples import maker
from touchline.runtime.geometry import Point

AGE_COST = 1.0  # m of distance that make a sighting as doubtful as a second of age


class Sighting(NamedTuple):
    """The ball on the field."""

    x: float
    y: float
    age: float  # s
    distance: float  # m from the robot that saw it

    def older(self, seconds: float) -> "Sighting":
        x, y, age, distance = self
        return _sighting((x, y, age + seconds, distance))


_sighting = maker(Sighting)


def best_sighting(sightings: Sequence[Sighting | None]) -> Sighting | None:
    return min(filter(None, sightings), key=lambda each: each.distance + AGE_COST * each.age, default=None)


class Tally(NamedTuple):
    """Counts and sums over the robots that play: not those that are stopped or penalised."""

    playing: int = 0
    fallen: int = 0
    located: int = 0
    sum_x: float = 0.0
    sum_y: float = 0.0
    sum_squares: float = 0.0
    ball_distance: float | None = None  # of the nearest upright robot that knows where the ball is
    ball: Sighting | None = None
    signals: Sequence[str] = ()

    def older(self, seconds: float) -> "Tally":
        return _tally((*self[:-2], self.ball.older(seconds), self.signals)) if self.ball else self

    @property
    def centroid(self) -> Point | None:
        return (self.sum_x / self.located, self.sum_y / self.located) if self.located else None

    @property
    def spread(self) -> float | None:
        """The root mean square distance from the centroid."""
        if (centroid := self.centroid) is None:
            return None
        return sqrt(max(0.0, self.sum_squares / self.located - centroid[0] ** 2 - centroid[1] ** 2))


_tally = maker(Tally)


def combine(tallies: Sequence[Tally]) -> Tally:
    playing, fallen, located, xs, ys, squares, distances, balls, signals = zip(*tallies, strict=True)
    return Tally(
        sum(playing),
        sum(fallen),
        sum(located),
        sum(xs),
        sum(ys),
        sum(squares),
        min((each for each in distances if each is not None), default=None),
        best_sighting(balls),
        sorted(set().union(*signals)),
    )
