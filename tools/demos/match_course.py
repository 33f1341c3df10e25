"""What the scripted coach teaches a team for a match. docs/match-day.md gives the reasons."""

from collections.abc import Callable, Iterator
from functools import partial

from touchline.tools.demos.coach import Course, Drill, Features, Wish, sequence, wishing
from touchline.tools.demos.match_drills import THEM, US, Event, MatchDrills
from touchline.tools.demos.striker_course import FLAGS

ROOT = "line-up"
FORMATION = {"keeper": 1, "defender": 2, "winger": 3, "striker": 4}
ROLES = {name: name for name in FORMATION}
ORDERS = {
    "full team": ROLES,
    "a player short": {"keeper": "keeper", "nearest": "striker", "all": "defender"},
    "solo": ROLES,
}
CROSS = "play to(at 280 0 cm)"
OPEN_LANE = 0.3  # m from the ball's way to any robot
# From the last resort to the first choice, each with the place on the field that its drills block.
LANES = [
    ("pass to a wing", "pass to", "at 270 170 cm", (2.7, 1.7)),
    ("try the right", "shoot at", "goal right", (4.5, -0.55)),
    ("try the left", "shoot at", "goal left", (4.5, 0.55)),
]
WAVERING = 0.45  # m between a limit and the way back, so that a ball on it does not swap the states
KICKING = 35.0  # s after which a drill that should end in a kick is cut short
SPOT = {"X": "centre"}


def by_value(feature: str, value: object, then: str, otherwise: str) -> tuple[list[str], Wish]:
    """The features and the wish of an automaton that asks one question."""
    return [feature], Wish(
        [then, otherwise], lambda state, seen: then if seen[feature] == value else otherwise
    )


def by_limit(feature: str, limit: float, below: str, above: str) -> tuple[list[str], Wish]:
    """The same for a number, which counts as zero while it is missing. It must fall clearly to go back."""

    def rule(state: str, seen: Features) -> str:
        return above if (seen[feature] or 0) > limit - WAVERING * (state == above) else below

    return [feature], Wish([below, above], rule)


def if_lane_is_open(target: str, kick: str, otherwise: str) -> tuple[list[str], Wish]:
    """It chooses once, since the robots in the way are out of sight while it lines up."""
    lane = f"lane width({target})"

    def rule(state: str, seen: Features) -> str | None:
        if state == "start":
            return otherwise if (seen[lane] or 0) < OPEN_LANE else f"{kick}({target})"
        return "done" if seen["done"] or seen["failed"] else None

    return [lane, *FLAGS], Wish([f"{kick}({target})", otherwise, "done"], rule)


@wishing("keep goal sideways", "chase or keep goal")
def _guard(state: str, features: Features) -> str | None:
    reach = 1.6 if state == "chase or keep goal" else 1.2
    return "chase or keep goal" if (features["distance(ball)"] or 9) < reach else "keep goal sideways"


def _both_ways(
    drill: MatchDrills, low: Callable[..., Drill], high: Callable[..., Drill], lower: Event, raise_: Event
) -> list[Drill]:
    """For a limit on the ball's place: from each side the ball crosses it, and is taken away."""
    events = (low, raise_), (high, lower), (low, drill.hide_ball), (high, drill.hide_ball)
    return [scene(then={0.5: event}, seconds=3.5) for scene, event in events]


def _kicking_courses(drill: MatchDrills) -> Iterator[Course]:
    kick = partial(drill, away=(0.3, 0.5), seconds=KICKING)
    lost = drill(then={1.0: drill.hide_ball}, seconds=10)
    otherwise = "pass to(at 270 -170 cm)"
    for name, skill, target, point in LANES:
        blocked = partial(drill.blocked, point)
        drills = [kick(x=(-1.0, 0.5)), blocked(seconds=KICKING), blocked(then=lost.events), lost]
        yield Course(name, *if_lane_is_open(target, skill, otherwise), drills)
        otherwise = name
    steps = sequence("walk to(ball)", otherwise, "done", on_failure="done")
    yield Course("take a shot", FLAGS, steps, [kick(), lost])
    steps = sequence("find(ball)", "pass to(X)", "done", on_failure="done")
    yield Course("play to(X)", FLAGS, steps, [kick(), lost], {"X": "goal"})
    central, wide = partial(drill, (3.8, 4.0), (-0.4, 0.4)), partial(drill, (3.9, 4.1), (1.9, 2.4))
    drills = _both_ways(drill, central, wide, drill.roll_to(4.0, 0.4), drill.roll_to(4.2, 2.1))
    yield Course("shoot or cross", *by_limit("gap(ball, goal)", 1.6, "take a shot", CROSS), drills)
    short, deep = partial(drill, (2.4, 2.8), (0.3, 1.5)), partial(drill, (4.2, 4.4), (1.2, 1.6))
    drills = _both_ways(drill, short, deep, drill.roll_to(2.7, 2.3), drill.roll_to(4.4))
    yield Course("finish", *by_limit("x of(ball)", 3.7, "take a shot", "shoot or cross"), drills)
    throw_in = partial(drill.free_kick, US, "throw-in")
    drills = [drill(then={1.0: throw_in}), drill(call=throw_in, then={1.0: partial(drill.free_kick, US)})]
    yield Course("play ball", *by_value("goal would count", True, "finish", CROSS), drills)


def _position_courses(drill: MatchDrills) -> Iterator[Course]:
    drills = [drill(then={0.5: drill.hide_ball, 11.0: drill.show_ball}, seconds=4), drill()]
    looking = by_value("known(X)", True, "stand at(X)", "find(ball)")
    yield Course("look out(X)", *looking, drills, {"X": "support spot"})
    waiting = by_value("known(team ball)", True, "stand facing(X, team ball)", "look out(X)")
    yield Course("wait(X)", *waiting, drills, SPOT)
    drills = [drill(away=(1.6, 2.2), then={0.5: drill.teammate_to_ball, 2.5: drill.bench_teammate})]
    yield Course("chase or wait(X)", *by_value("am nearest", True, "play ball", "wait(X)"), drills, SPOT)
    yield Course("block or wait(X)", *by_value("am nearest", True, "block ball", "wait(X)"), drills, SPOT)
    yield Course(
        "chase or keep goal", *by_value("am nearest", True, "play ball", "keep goal sideways"), drills
    )

    ours, theirs = partial(drill.free_kick, US), partial(drill.free_kick, THEM)
    over = partial(drill.open_play)
    drills = [
        drill(call=first, then={1.5: second, 3.0: third})
        for first, second, third in [(over, theirs, over), (theirs, ours, theirs), (ours, over, ours)]
    ]
    free_kicks = by_value("kicking team", "them", "block or wait(X)", "chase or wait(X)")
    yield Course("field player(X)", *free_kicks, drills, SPOT)


def _role_courses(drill: MatchDrills) -> Iterator[Course]:
    ours, theirs = partial(drill.kick_off, US), partial(drill.kick_off, THEM)
    over, centre = partial(drill.free_kick, US), partial(drill, (0.0, 0.0), (0.0, 0.0))
    drills = [centre(call=ours, then={1.5: drill.start_play, 3.0: ours}), centre(then={1.5: ours})]
    taking = by_value("game state", "ready", "stand at(at -30 -45 cm)", "play to(at 15 100 cm)")
    yield Course("kick off", *taking, drills)

    dropped = drill.dropped_ball
    calls = (over, ours, over), (ours, theirs, ours), (theirs, over, theirs), (dropped, ours, dropped)
    drills = [centre(call=first, then={1.5: second, 3.0: third}) for first, second, third in calls]
    yield Course("striker", *by_value("kick-off", "ours", "kick off", "field player(support spot)"), drills)
    wing = by_value("kick-off", "ours", "stand at(at -50 120 cm)", "field player(at 190 100 cm)")
    yield Course("winger", *wing, drills)

    deep, far = partial(drill, (-3.7, -3.5), away=(0.5, 0.7)), partial(drill, (-2.1, -1.7), (0.5, 1.0))
    drills = _both_ways(drill, deep, far, drill.roll_to(-3.7, -1.2), drill.roll_to(-1.8))
    yield Course("defender", *by_limit("x of(ball)", -2.6, "play ball", "field player(at -240 0 cm)"), drills)
    near, far = partial(drill.in_goal, (0.6, 0.9)), partial(drill.in_goal, (2.0, 2.6))
    yield Course(
        "guard", ["distance(ball)"], _guard, _both_ways(drill, near, far, drill.roll(-2.0), drill.roll(2.0))
    )
    drills = [drill.in_goal((2.5, 3.5), then={1.0: drill.roll(-3.0)}, seconds=6)]
    yield Course("keeper", *by_value("shot coming", True, "keep goal sideways", "guard"), drills)


def player_courses(drill: MatchDrills) -> Iterator[Course]:
    """For one robot, with a teammate who only stands and looks. Each automaton uses earlier ones."""
    yield from _kicking_courses(drill)
    yield from _position_courses(drill)
    yield from _role_courses(drill)


@wishing("full team", "a player short")
def _line_up(state: str, features: Features) -> str | None:
    return "a player short" if (features["players"] or 0) < len(FORMATION) else "full team"


def controller_course(drill: MatchDrills) -> Course:
    drills = [drill.whole_team(None, 4, None), drill.whole_team(3, None)]
    return Course(ROOT, ["players"], _line_up, drills, orders=ORDERS)
