"""What the scripted coach teaches a striker, bottom-up, from primitives only."""

from collections.abc import Callable, Iterator
from math import atan2, pi

from touchline.runtime.geometry import Point, Pose
from touchline.tools.client.trainer import Trainer
from touchline.tools.demos.coach import Course, Drill, Features, Wish
from touchline.tools.demos.stage import Stage
from touchline.tools.simulator import field

AT_BALL = 0.21  # m
KICK_DISTANCE, FOOT = 0.17, 0.05  # m ahead and aside
LONG_SHOT = 4.2  # m from the goal, beyond which a pass comes first
HIDDEN: Point = (-30.0, 30.0)


def sequence(*states: str, failed: str | None = None) -> Wish:
    """Each state until it is done, then the next."""
    following = dict(zip(("start", *states), states, strict=False))

    def wish(state: str, features: Features) -> str | None:
        if features.get("failed"):
            return failed
        return following[state] if state == "start" or features["done"] else None

    return wish


def steer(feature: str, goal: float, tolerance: float, more: str, less: str) -> Wish:
    """Use `more` while the feature is above its goal and `less` while below; be done near it."""

    def wish(state: str, features: Features) -> str | None:
        if features[feature] is None:
            return "failed"
        error = features[feature] - goal
        if state == "start":
            return more if error > tolerance else less if error < -tolerance else "done"
        return "done" if (error if state == more else -error) < tolerance / 2 else None

    return wish


def _servo_head(state: str, features: Features) -> str | None:
    distance = features["distance(X)"]
    if state != "start":
        return "done"
    return (
        "look far" if distance is None or distance > 1.4 else "look ahead" if distance > 0.65 else "look down"
    )


def _turn_on(state: str, features: Features) -> str | None:
    return {"start": "look far", "look far": "turn left"}.get(state) or (
        "done" if features["timer"] > 4 else None
    )


def _search(state: str, features: Features) -> str | None:
    if features["known(X)"]:
        return "done"
    return sequence("look around", "look near", "turn on", "look around")(state, features)


def _stride(state: str, features: Features) -> str | None:
    if state == "start":
        return "walk forward"
    ahead = features["ahead(X)"]
    return "done" if ahead is None or ahead < AT_BALL or features["timer"] > 3 else None


def _approach(state: str, features: Features) -> str | None:
    distance = features["distance(X)"]
    if distance is None:
        return "failed"
    if state == "face(X)" and features["done"] and distance < AT_BALL + 0.03:
        return "done"
    return sequence("servo head(X)", "face(X)", "stride(X)", "servo head(X)")(state, features)


def _circle(side: str, other: str, sign: float) -> Wish:
    def wish(state: str, features: Features) -> str | None:
        if state == "start":
            return f"sidestep {side}"
        if (bearing := features["bearing(X)"]) is None:
            return "failed"
        if state == f"sidestep {side}":
            return f"turn {other}" if -sign * bearing > 0.1 else None
        return f"sidestep {side}" if sign * bearing > 0.1 else None

    return wish


def _find_goal(state: str, features: Features) -> str | None:
    if features["known(Y)"]:
        return "done"
    if features["failed"]:
        return "failed"
    if state == "circle left(X)":
        return None
    return sequence("look around", "circle on(X)", "look around")(state, features)


def _circle_on(state: str, features: Features) -> str | None:
    if state != "circle left(X)":
        return "look down" if state == "start" else "circle left(X)"
    return "done" if features["timer"] > 7 else None


def _kick_or_pass(state: str, features: Features) -> str | None:
    if state == "start":
        return "pass with left" if (features["distance(Y)"] or 0) > LONG_SHOT else "shoot with left"
    return "done" if features["done"] else None


def _recover(state: str, features: Features) -> str | None:
    return "stand up" if state == "start" else "done" if features["done"] else None


def _striker(state: str, features: Features) -> str | None:
    return "recover" if features["fallen"] else "play(ball, goal)"


class Scenes:
    """Sets the simulated field up for drills, as a coach would carry the robot and the ball about."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def __call__(
        self,
        distance: float | None,
        bearing: float = 0.0,
        *,
        aim: float = 0.0,
        at: Point = (0.5, 0.0),
        goal_known: bool = True,
        ball_known: bool = True,
        seconds: float = 20.0,
        events: dict[float, Callable[[], None]] | None = None,
    ) -> Drill:
        """The ball lies `at`, at this distance and bearing from the robot, with the goal off by `aim`."""
        heading = atan2(-at[1], field.HALF_LENGTH - at[0]) - aim
        pose = Pose(*Pose(*at, heading + bearing).to_outer((-(distance or 1.0), 0.0)), heading)

        def prepare(trainer: Trainer) -> None:
            self._stage.set_scene(pose, HIDDEN if distance is None else at, ball_known, goal_known)

        return Drill(prepare, seconds, events or {})

    def hide_ball(self) -> None:
        self._stage.robot.truth.place_ball(HIDDEN)

    def knock_over(self) -> None:
        self._stage.robot.knock_over()


def striker_courses(scene: Scenes) -> Iterator[Course]:
    ball, both, flags = ["ball"], ["ball", "goal"], ["done", "failed"]
    near, lost = scene(AT_BALL), scene(None)

    def loses(distance: float, bearing: float = 0.0, aim: float = 0.0) -> Drill:
        return scene(distance, bearing, aim=aim, events={0.2: scene.hide_ball})

    # Search.
    for name, left, right in [
        ("look around", "look left", "look right"),
        ("look near", "look down right", "look down left"),
    ]:
        yield Course(name, [], ["done"], [left, right, "done"], sequence(left, right, "done"), [lost] * 2)
    yield Course("turn on", [], ["timer"], ["look far", "turn left", "done"], _turn_on, [lost] * 2)
    hidden = [
        scene(*place, ball_known=False)
        for place in [(1.5, pi), (0.3, 1.0), (1.5, 1.0), (0.35, pi), (1.0, 2.6)]
    ]
    states = ["look around", "look near", "turn on", "done"]
    yield Course(
        "search(X)", ball, ["known(X)", "done"], states, _search, [scene(None, seconds=12), *hidden, near]
    )

    # Servo and approach.
    drills = [scene(distance) for distance in (1.5, 1.3, 0.7, 0.6, 3.0, 0.2)]
    states = ["look far", "look ahead", "look down", "done"]
    yield Course("servo head(X)", ball, ["distance(X)"], states, _servo_head, drills)
    drills = [scene(1.0, bearing) for bearing in (0.15, -0.15, 0.05, -0.05, 2.9, -2.9)] + [lost]
    wish = steer("bearing(X)", 0.0, 0.1, "turn left", "turn right")
    yield Course("face(X)", ball, ["bearing(X)"], ["turn left", "turn right", "done", "failed"], wish, drills)
    drills = [scene(0.8), scene(0.4), scene(3.0), scene(0.7), scene(0.55)]
    yield Course("stride(X)", ball, ["ahead(X)", "timer"], ["walk forward", "done"], _stride, drills)
    states = ["servo head(X)", "face(X)", "stride(X)", "done", "failed"]
    drills = [
        scene(0.9, 0.4),
        scene(0.26, -0.3),
        scene(0.23, 0.3),
        scene(1.6, -0.3),
        loses(1.0),
        loses(1.0, 0.4),
        lost,
    ]
    yield Course("approach(X)", ball, ["distance(X)", "done"], states, _approach, drills)

    # Align.
    for side, other, sign in [("left", "right", 1), ("right", "left", -1)]:
        states = [f"sidestep {side}", f"turn {other}", "failed"]
        drills = [scene(AT_BALL, seconds=3), scene(AT_BALL, seconds=3), loses(AT_BALL)]
        yield Course(f"circle {side}(X)", ball, ["bearing(X)"], states, _circle(side, other, sign), drills)
    states = ["look down", "circle left(X)", "done"]
    yield Course("circle on(X)", ball, ["timer"], states, _circle_on, [near] * 2)
    drills = [scene(AT_BALL, aim=aim, goal_known=False) for aim in (pi, 1.0, -2.6)] + [near]
    states = ["look around", "circle on(X)", "done", "failed"]
    yield Course("find goal(X, Y)", both, ["known(Y)", *flags], states, _find_goal, drills)
    drills = [scene(AT_BALL, aim=aim, seconds=4) for aim in (0.3, -0.3, 0.15, -0.15, 0.25, -0.25, 3.0, -3.0)]
    wish = steer("aim(X, Y)", 0.0, 0.2, "circle right(X)", "circle left(X)")
    states = ["circle left(X)", "circle right(X)", "done", "failed"]
    yield Course(
        "align(X, Y)",
        both,
        ["aim(X, Y)"],
        states,
        wish,
        [*drills, lost, loses(AT_BALL, aim=1.5), loses(AT_BALL, aim=-1.5)],
    )
    drills = [scene(AT_BALL, aim=aim) for aim in (0.04, -0.04, 0.012, -0.012, 0.3, -0.3)] + [lost]
    wish = steer("aim(X, Y)", 0.0, 0.025, "turn left", "turn right")
    yield Course(
        "point at(X, Y)", both, ["aim(X, Y)"], ["turn left", "turn right", "done", "failed"], wish, drills
    )

    # Kick.
    drills = [scene(AT_BALL, bearing) for bearing in (0.33, 0.15, 0.24, 0.6, -0.5)] + [lost]
    wish = steer("leftward(X)", FOOT, 0.012, "sidestep left", "sidestep right")
    states = ["sidestep left", "sidestep right", "done", "failed"]
    yield Course(
        "place foot(X)", ball, ["leftward(X)"], states, wish, [*drills, loses(0.3, -0.6), loses(0.3, 0.8)]
    )
    drills = [scene(distance) for distance in (0.195, 0.145, 0.17, 0.3)] + [lost, loses(0.45)]
    wish = steer("ahead(X)", KICK_DISTANCE, 0.015, "walk forward", "walk back")
    yield Course(
        "step up(X)", ball, ["ahead(X)"], ["walk forward", "walk back", "done", "failed"], wish, drills
    )
    drills = [scene(0.177, 0.286, at=(x, 0.0)) for x in (-0.9, -1.2, 2.0, -2.4)]
    states = ["shoot with left", "pass with left", "done"]
    yield Course("kick towards(Y)", ["goal"], ["distance(Y)", "done"], states, _kick_or_pass, drills)
    states = [
        "look far",
        "point at(X, Y)",
        "look down",
        "place foot(X)",
        "step up(X)",
        "kick towards(Y)",
        "done",
    ]
    drills = [scene(AT_BALL, aim=0.1), scene(AT_BALL, aim=-0.1), lost, loses(AT_BALL)]
    yield Course(
        "try to kick(X, Y)", both, flags, [*states, "failed"], sequence(*states, failed="failed"), drills
    )

    # Play and recover.
    states = ["search(X)", "approach(X)", "find goal(X, Y)", "look down", "align(X, Y)", "try to kick(X, Y)"]
    drills = [scene(0.5, aim=0.4, at=(-1.0, 0.0)), scene(0.4, aim=-0.4, seconds=12), loses(1.0)]
    drills += [
        scene(AT_BALL, aim=aim, seconds=8, events={second: scene.hide_ball})
        for aim, second in [(1.5, 2), (0, 1)]
    ]
    yield Course(
        "play(X, Y)", both, flags, states, sequence(*states, "search(X)", failed="search(X)"), drills
    )
    falls = [scene(1.0, seconds=9, events={second: scene.knock_over}) for second in (0.0, 0.0, 1.0, 1.0)]
    yield Course("recover", [], ["done"], ["stand up", "done"], _recover, falls[:2])
    yield Course("striker", [], ["fallen"], ["play(ball, goal)", "recover"], _striker, [*falls[2:], falls[0]])
