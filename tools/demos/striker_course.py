"""What the scripted coach teaches a striker, bottom-up, from primitives only."""

from collections.abc import Iterator
from math import pi
from typing import NamedTuple

from touchline.tools.demos.coach import Course, Features, Wish, sequence, unless, wishing
from touchline.tools.demos.scenes import Scenes

FLAGS = ["done", "failed"]
AT_BALL = 0.21  # m


class Kicking(NamedTuple):
    """What the coach knows of the robot's kick, in metres."""

    ahead: float = 0.17  # where the ball must lie
    aside: float = 0.05
    long_shot: float = 4.2  # from the goal, beyond which a pass comes first


def _steer(feature: str, goal: float, tolerance: float, above: str, below: str) -> Wish:
    """One state for a feature above its goal and one for below, until it is near."""

    def rule(state: str, features: Features) -> str | None:
        if features[feature] is None:
            return "failed"
        error = features[feature] - goal
        if state == "start":
            return above if error > tolerance else below if error < -tolerance else "done"
        return "done" if (error if state == above else -error) < tolerance / 2 else None

    return Wish([above, below, "done", "failed"], rule)


def _for_seconds(look: str, move: str, seconds: float) -> Wish:
    def rule(state: str, features: Features) -> str | None:
        return {"start": look, look: move}.get(state) or ("done" if features["timer"] > seconds else None)

    return Wish([look, move, "done"], rule)


def _search_courses(scene: Scenes) -> Iterator[Course]:
    lost = [scene(None)] * 2
    yield Course("look aside", ["done"], sequence("look left", "look right", "done"), lost)
    yield Course("look near", ["done"], sequence("look down right", "look down left", "done"), lost)
    yield Course("turn on", ["timer"], _for_seconds("look far", "turn left", 4), lost)
    looking = sequence("look aside", "look near", "turn on", "look aside")
    places = [(0.3, 1.0), (1.5, 1.0), (1.5, 2.3), (0.3, 2.0), (1.5, pi), (0.35, pi)]
    drills = [scene(None, seconds=12), *(scene(*place, ball_known=False) for place in places), scene(1.0)]
    yield Course(
        "search(X)", ["known(X)", "done"], unless(lambda _, seen: seen["known(X)"], "done", looking), drills
    )


@wishing("look far", "look ahead", "look down", "done")
def _servo_head(state: str, features: Features) -> str | None:
    distance = features["distance(X)"]
    if state != "start":
        return "done"
    return (
        "look far" if distance is None or distance > 1.4 else "look ahead" if distance > 0.65 else "look down"
    )


@wishing("walk forward", "veer left", "veer right")
def _home_in(state: str, features: Features) -> str | None:
    bearing = features["bearing(X)"] or 0.0
    if state == "walk forward":
        return "veer left" if bearing > 0.08 else "veer right" if bearing < -0.08 else None
    return "walk forward" if state == "start" or (bearing if state == "veer left" else -bearing) < 0 else None


@wishing("home in(X)", "done")
def _stride(state: str, features: Features) -> str | None:
    if state == "start":
        return "home in(X)"
    ahead = features["ahead(X)"]
    return "done" if ahead is None or ahead < AT_BALL or features["timer"] > 3 else None


def _has_arrived(state: str, features: Features) -> bool:
    return state == "face(X)" and features["done"] and features["distance(X)"] < AT_BALL + 0.03


def face_course(scene: Scenes) -> Course:
    drills = [scene(1.0, bearing) for bearing in (0.85, -0.85, 0.75, -0.75, 2.9, -2.9)]
    drills += [scene(None), scene.losing(1.0, 1.5), scene.losing(1.0, -1.5)]
    return Course("face(X)", ["bearing(X)"], _steer("bearing(X)", 0, 0.8, "turn left", "turn right"), drills)


def _approach_courses(scene: Scenes) -> Iterator[Course]:
    drills = [scene(distance) for distance in (1.5, 1.3, 0.6, 0.7, 3.0, 0.2)]
    yield Course("servo head(X)", ["distance(X)"], _servo_head, drills)
    yield face_course(scene)
    drills = [scene(1.0, bearing, seconds=2) for bearing in (0.1, -0.1, 0.06, -0.06, 0.4, -0.4)]
    yield Course("home in(X)", ["bearing(X)"], _home_in, drills)
    drills = [*map(scene, (0.8, 0.4, 3.0, 0.7, 0.55)), scene.losing(1.0)]
    yield Course("stride(X)", ["ahead(X)", "timer"], _stride, drills)
    walking = unless(_has_arrived, "done", sequence("servo head(X)", "face(X)", "stride(X)", "servo head(X)"))
    walking = unless(lambda _, seen: seen["distance(X)"] is None, "failed", walking)
    drills = [scene(*place) for place in [(0.9, 0.4), (0.26, -0.3), (0.23, 0.3), (1.6, -0.3)]]
    drills += [scene.losing(1.0), scene.losing(1.0, 1.4), scene(None)]
    yield Course("approach(X)", ["distance(X)", "done"], walking, drills)


def _circle(sidestep: str, wheel: str, sign: float) -> Wish:
    def rule(state: str, features: Features) -> str | None:
        if (bearing := features["bearing(X)"]) is None:
            return "failed"
        if state == sidestep:
            return wheel if -sign * bearing > 0.05 else None
        return sidestep if state == "start" or sign * bearing > 0.05 else None

    return Wish([sidestep, wheel, "failed"], rule)


def _align_courses(scene: Scenes) -> Iterator[Course]:
    lost = scene(None)
    drills = [*[scene(AT_BALL, seconds=3)] * 2, scene.losing(AT_BALL), scene.losing(AT_BALL, after=0.7)]
    yield Course("circle left(X)", ["bearing(X)"], _circle("sidestep left", "wheel left", 1), drills)
    yield Course("circle right(X)", ["bearing(X)"], _circle("sidestep right", "wheel right", -1), drills)

    drills = [scene(AT_BALL, aim=aim, seconds=4) for aim in (0.3, -0.3, 0.15, -0.15, 0.25, -0.25, 3.0, -3.0)]
    drills += [lost, scene.losing(AT_BALL, aim=1.5), scene.losing(AT_BALL, aim=-1.5)]
    wish = _steer("aim(X, Y)", 0, 0.2, "circle right(X)", "circle left(X)")
    yield Course("align(X, Y)", ["aim(X, Y)"], wish, drills)
    drills = [scene(AT_BALL, aim=aim) for aim in (0.05, -0.05, 0.0, 0.035, -0.035, 0.3, -0.3)]
    drills += [lost, scene.losing(AT_BALL, aim=0.5), scene.losing(AT_BALL, aim=-0.5)]
    wish = _steer("aim(X, Y)", 0, 0.025, "turn left", "turn right")
    yield Course("point at(X, Y)", ["aim(X, Y)"], wish, drills)


def _shoot_or_pass(long_shot: float) -> Wish:
    def rule(state: str, features: Features) -> str | None:
        if state == "start":
            return "pass with left" if (features["distance(Y)"] or 0) > long_shot else "shoot with left"
        return "done" if features["done"] else None

    return Wish(["shoot with left", "pass with left", "done"], rule)


def _kick_courses(scene: Scenes, kicking: Kicking) -> Iterator[Course]:
    lost = scene(None)
    drills = [scene(AT_BALL, bearing) for bearing in (0.33, 0.15, 0.24, 0.6, -0.5)]
    drills += [lost, scene.losing(0.3, -0.6), scene.losing(0.3, 0.8)]
    wish = _steer("leftward(X)", kicking.aside, 0.012, "sidestep left", "sidestep right")
    yield Course("place foot(X)", ["leftward(X)"], wish, drills)
    drills = [
        *map(scene, (0.195, 0.145, 0.17, 0.3)),
        lost,
        scene.losing(0.45),
        scene.losing(0.135, after=0.1),
    ]
    wish = _steer("ahead(X)", kicking.ahead, 0.015, "walk forward", "walk back")
    yield Course("step up(X)", ["ahead(X)"], wish, drills)
    drills = [scene(0.177, 0.286, at=(x, 0.0)) for x in (-0.9, -1.2, 2.0, -2.4)]
    yield Course("kick towards(Y)", ["distance(Y)", "done"], _shoot_or_pass(kicking.long_shot), drills)
    steps = [
        "look far",
        "point at(X, Y)",
        "look down",
        "place foot(X)",
        "step up(X)",
        "kick towards(Y)",
        "done",
    ]
    drills = [scene(AT_BALL, aim=0.1), scene(AT_BALL, aim=-0.1), lost]
    drills += [scene.losing(0.4, -0.3, after=after) for after in (2.0, 4.8)]
    yield Course("try to kick(X, Y)", FLAGS, sequence(*steps, on_failure="failed"), drills)


@wishing("play(ball, goal)", "recover")
def _striker(state: str, features: Features) -> str | None:
    return "recover" if features["fallen"] else "play(ball, goal)"


def _match_courses(scene: Scenes) -> Iterator[Course]:
    steps = ["search(X)", "search(Y)", "approach(X)", "look down", "align(X, Y)", "try to kick(X, Y)"]
    drills = [scene(0.5, aim=0.4, at=(-1.0, 0.0)), scene(0.4, aim=-0.4, seconds=12), scene.losing(1.0)]
    drills += [scene.losing(AT_BALL, aim=1.5, after=2), scene.losing(AT_BALL, after=0.7)]
    drills += [scene(AT_BALL, aim=2.0, goal_known=False, seconds=8)]
    yield Course("play(X, Y)", FLAGS, sequence(*steps, "search(X)", on_failure="search(X)"), drills)
    lying, falling = (scene(1.0, seconds=8, events={second: scene.knock_over}) for second in (0, 1))
    yield Course("recover", ["done"], sequence("stand up", "done"), [lying] * 2)
    yield Course("striker", ["fallen"], _striker, [falling, lying])


def striker_courses(scene: Scenes, kicking: Kicking | None = None) -> Iterator[Course]:
    for group in (_search_courses, _approach_courses, _align_courses):
        yield from group(scene)
    yield from _kick_courses(scene, kicking or Kicking())
    yield from _match_courses(scene)
