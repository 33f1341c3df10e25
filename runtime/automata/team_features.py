"""What automata know of their team and of places on the field, and the signals that robots give."""

from collections.abc import Callable, Collection
from functools import partial
from math import dist, hypot

from touchline.runtime.automata.offer import CATEGORY, DISTANCE, NOT_NEGATIVE, OFFSET, SHARE, TRUTH_VALUES
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.bridge import Motion
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point, clamp
from touchline.runtime.skills import Skill, Status
from touchline.runtime.team.formation import players_in
from touchline.runtime.team.messages import MAX_SIGNALS
from touchline.runtime.team.team import Team
from touchline.runtime.world import Place, World

SIGNALS = ("ready", "passed", "mine", "help")
# Shares of half the field's length and width.
SPOTS = {
    "centre": (0.0, 0.0),
    "goal mouth": (1.0, 0.0),
    "left wing": (0.45, 0.45),
    "right wing": (0.45, -0.45),
    "left back": (-0.65, 0.6),
    "right back": (-0.65, -0.6),
}
GUARD_DISTANCE = 0.45  # m from the middle of the own goal
SUPPORT_DISTANCE = 1.2  # m behind the ball
PLACE_ERROR = 0.6  # m that a teammate may have walked since it told its place


class Signalling(Skill):
    """Gives a signal, which lasts until the robot gets a new role or stops; or withdraws all."""

    def __init__(self, team: Team, signal: str | None) -> None:
        self._team, self._signal = team, signal

    def step(self, world: World, motion: Motion) -> Status:
        if self._signal is None:
            self._team.signals.clear()
        else:
            self._team.signals.add(self._signal)
        return Status.DONE


def add_signal(repertoire: Repertoire, signal: str) -> None:
    """Offers the skill `signal NAME` and the feature `heard NAME`."""
    if sum(name.startswith("signal ") for name in repertoire.skills) >= MAX_SIGNALS:
        raise TouchlineError(f"a robot may have {MAX_SIGNALS} signals", "limit")
    team = repertoire.team
    team.compact.add_signal(signal)
    repertoire.skill(f"signal {signal}", one_shot=True)(partial(Signalling, team, signal))
    repertoire.feature(f"heard {signal}", CATEGORY, values=TRUTH_VALUES, shared=True)(
        lambda world: team.hears(signal)
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _ended(outcomes: Collection[str | None], outcome: str) -> float | None:
    return _share(list(outcomes).count(outcome), len(outcomes))


def _is_in_goal(team: Team, world: World) -> bool:
    ball, field = team.ball, world.field
    return ball is not None and ball.x > field.length / 2 and abs(ball.y) < field.goal_width / 2


def _am_nearest(team: Team, world: World) -> bool:
    """A teammate's distance may be from before the last kick, so it is checked against the ball in view."""
    tallies, me = team.tallies(team.group), team.group.member
    if (mine := tallies[me].ball_distance) is None:
        return False
    ball, places = world.ball, team.teammates()
    for member, tally in tallies.items():
        told = tally.ball_distance
        if told is not None and (told, member) < (mine, me):
            place = places.get(member)
            if ball is None or place is None or dist(place.point, ball.point) < mine + PLACE_ERROR:
                return False
    return True


def _add_statistics(repertoire: Repertoire, team: Team) -> None:
    feature = partial(repertoire.feature, shared=True)
    feature("players", limits=NOT_NEGATIVE)(lambda world: team.tally.playing)
    feature("share fallen", limits=SHARE)(lambda world: _share((tally := team.tally).fallen, tally.playing))
    feature("share located", limits=SHARE)(lambda world: _share((tally := team.tally).located, tally.playing))
    feature("share done", limits=SHARE)(lambda world: _ended(team.group.outcomes().values(), "done"))
    feature("share failed", limits=SHARE)(lambda world: _ended(team.group.outcomes().values(), "failed"))
    feature("centroid x", unit="m", limits=OFFSET)(lambda world: (point := team.tally.centroid) and point[0])
    feature("centroid y", unit="m", limits=OFFSET)(lambda world: (point := team.tally.centroid) and point[1])
    feature("spread", unit="m", limits=DISTANCE)(lambda world: team.tally.spread)
    feature("ball x", unit="m", limits=OFFSET)(lambda world: (ball := team.ball) and ball.x)
    feature("ball y", unit="m", limits=OFFSET)(lambda world: (ball := team.ball) and ball.y)
    feature("ball age", unit="s", limits=NOT_NEGATIVE)(lambda world: (ball := team.ball) and ball.age)
    feature("least ball distance", unit="m", limits=DISTANCE)(lambda world: team.tally.ball_distance)
    feature("nearest to ball", CATEGORY)(lambda world: team.nearest_to_ball(team.group.formation))
    feature("goal scored", CATEGORY, values=TRUTH_VALUES)(lambda world: _is_in_goal(team, world))
    repertoire.feature("am nearest", CATEGORY, values=TRUTH_VALUES)(partial(_am_nearest, team))
    repertoire.feature("my name", CATEGORY)(lambda world: team.group.member)


def _spot(length: float, width: float, world: World) -> Point:
    return length * world.field.length / 2, width * world.field.width / 2


def _guard_spot(team: Team, world: World) -> Point:
    """Between the own goal and the ball."""
    goal, ball = -world.field.length / 2, team.ball
    ahead, left = (max(ball.x - goal, GUARD_DISTANCE), ball.y) if ball else (1.0, 0.0)
    scale = GUARD_DISTANCE / hypot(ahead, left)
    return goal + scale * ahead, scale * left


def _support_spot(team: Team, world: World) -> Point | None:
    """Behind the ball and towards the middle, but clear of the own penalty area."""
    if (ball := team.ball) is None:
        return None
    deepest = 1.5 * world.field.area_depth - world.field.length / 2
    return max(ball.x - SUPPORT_DISTANCE, deepest), ball.y - clamp(3 * ball.y, 0.8)


def _add_targets(repertoire: Repertoire, team: Team) -> None:
    def on_field(name: str, find: Callable[[World], Point | None]) -> None:
        repertoire.target(name)(lambda world: team.place(*point) if (point := find(world)) else None)

    for name, shares in SPOTS.items():
        on_field(name, partial(_spot, *shares))
    on_field("guard spot", partial(_guard_spot, team))
    on_field("support spot", partial(_support_spot, team))
    on_field("centroid", lambda world: team.tally.centroid)
    repertoire.target("team ball")(lambda world: (ball := team.ball) and team.place(ball.x, ball.y, ball.age))
    repertoire.target("nearest teammate")(
        lambda world: min(team.teammates().values(), key=lambda place: place.distance, default=None)
    )


def add_teammates(repertoire: Repertoire) -> None:
    """Offers each robot of the formation as a target. Call it after adding the other targets."""
    team = repertoire.team

    def teammate(name: str, world: World) -> Place | None:
        return team.teammates().get(name)

    if team.radio is None:
        return
    for name in dict.fromkeys(names[-1] for names, _ in players_in(team.formation)):
        if name in repertoire.targets:
            raise TouchlineError(
                f"'{name}' is already a target; call that robot otherwise in [team.formation]", "invalid"
            )
        repertoire.target(name)(partial(teammate, name))


def add_team(repertoire: Repertoire) -> None:
    _add_statistics(repertoire, repertoire.team)
    _add_targets(repertoire, repertoire.team)
    for signal in SIGNALS:
        add_signal(repertoire, signal)
    repertoire.skill("clear signals", one_shot=True)(partial(Signalling, repertoire.team, None))
