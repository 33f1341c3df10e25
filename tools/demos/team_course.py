"""What the scripted coach teaches a team: shared behaviours, four roles, and a controller for set plays."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import pi
from random import Random

from touchline.runtime.geometry import Point, Pose
from touchline.tools.demos.coach import Course, Drill, Features, sequence, unless, wishing
from touchline.tools.demos.scenes import HIDDEN, Scenes
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.striker_course import FLAGS, face_course
from touchline.tools.experiments import Episode
from touchline.tools.simulator import SimulatedRobot

FORMATION = {"goalie": 1, "passer": 2, "receiver": 3, "supporter": 4}
HOMES = [(-2.6, 0.0), (-1.9, -0.3), (0.3, 0.0), (-2.0, 1.3)]
BENCH = [Pose(x, -2.4, pi / 2) for x in (-1.5, -0.5, 0.5, 1.5)]
DEFENCE = {"goalie": "goalie", "supporter": "supporter"}
ORDERS = {
    "find the ball": DEFENCE | {"all": "watch(team ball)"},
    "left play": DEFENCE | {"passer": "passer(receiver)", "receiver": "receiver(left wing)"},
    "right play": DEFENCE | {"passer": "passer(receiver)", "receiver": "receiver(right wing)"},
    "finish": DEFENCE | {"passer": "watch(team ball)", "receiver": "strike"},
    "solo": {"goalie": "goalie", "all": "strike"},
}


def line_up(robots: Sequence[SimulatedRobot], seed: int, ball: Point | None = None) -> None:
    """The ball lies in the own half. Each robot stands near its home, facing anywhere."""
    random = Random(f"kick-off {seed}")
    robots[0].truth.place_ball(ball or (random.uniform(-1.2, -0.4), random.uniform(-1.0, 1.0)))
    for robot, (x, y) in zip(robots, HOMES, strict=True):
        robot.put(Pose(x + random.uniform(-0.2, 0.2), y + random.uniform(-0.4, 0.4), random.uniform(-pi, pi)))


def kick_off(stage: Stage | Episode, seed: int, ball: Point | None = None) -> None:
    """The robots are told nothing of where they are."""
    line_up(stage.robots, seed, ball)
    for runtime in stage.runtimes:
        runtime.world.forget()


def _shared_courses(stage: Stage, scene: Scenes) -> Iterator[Course]:
    yield face_course(scene)
    drills = [scene(0.6), scene(0.6, 1.0), scene.losing(1.0, after=1.0)]
    yield Course("go to(X)", FLAGS, sequence("find(X)", "walk to(X)", "done", on_failure="find(X)"), drills)
    drills = [scene(1.0, 1.0, seconds=4), scene(1.0, seconds=2), scene.losing(1.0), scene.losing(1.0, 2.0)]
    watching = sequence("find(X)", "face(X)", "look at(X)", on_failure="find(X)")
    yield Course("watch(X)", FLAGS, watching, drills)
    drills = [scene(0.4, aim=0.3, seconds=14), scene(0.4, seconds=10), scene.losing(0.22, aim=1.5, after=1.0)]
    steps = "find(goal)", "go to(ball)", "line up(goal)", "shoot", "find(goal)"
    yield Course("strike", FLAGS, sequence(*steps, on_failure="find(goal)"), drills)

    def carried(to: Pose) -> Drill:
        move = partial(stage.set_scene, to, (1.5, 0.0))
        return Drill(partial(stage.set_scene, Pose(-0.4, 0.0), (1.5, 0.0)), 12, {8: move})

    drills = [carried(Pose(x, 0.0)) for x in (-0.7, -0.4, -0.6)]
    yield Course("hold(X)", ["distance(X)", "done"], _hold, drills, {"X": "centre"})


@wishing("go to(X)", "watch(team ball)")
def _hold(state: str, features: Features) -> str | None:
    if state == "go to(X)":
        return "watch(team ball)" if features["done"] else None
    return "go to(X)" if state == "start" or (features["distance(X)"] or 0) > 0.5 else None


@wishing("hold(guard spot)", "strike")
def _goalie(state: str, features: Features) -> str | None:
    reach = 1.0 if state == "strike" else 0.6
    return "strike" if (features["distance(ball)"] or 9) < reach and state != "start" else "hold(guard spot)"


@wishing("hold(left back)", "hold(support spot)")
def _supporter(state: str, features: Features) -> str | None:
    if state == "start" or (x := features["ball x"]) is None:
        return "hold(left back)" if state == "start" else None
    return "hold(support spot)" if x > 0.3 else "hold(left back)" if x < -0.3 else None


def _rolling(stage: Stage, pose: Pose, *xs: float | None) -> Drill:
    """The ball is put at each of these places on the field's long axis, or hidden, three seconds apart."""
    first, *others = (partial(stage.set_scene, pose, HIDDEN if x is None else (x, 0.1)) for x in xs)
    return Drill(first, 3 * len(xs), {3.0 * number: each for number, each in enumerate(others, 1)})


def _role_courses(stage: Stage) -> Iterator[Course]:
    goal, back = Pose(-2.55, 0.0), Pose(-1.9, 1.1, -0.4)
    drills = [
        _rolling(stage, goal, *xs) for xs in [(-1, -2.0, -1.4), (-1.8, -2.1, None, -1), (None, -2.0, -0.5)]
    ]
    yield Course("goalie", ["distance(ball)"], _goalie, drills)
    drills = [
        _rolling(stage, back, *xs) for xs in [(-1, 0.5, -0.5), (0.0, 0.8, 0.0, None), (None, 1.0, None, -1)]
    ]
    yield Course("supporter", ["ball x"], _supporter, drills)

    drills = [Drill(partial(stage.set_scene, Pose(x, 0.9), (2.0, 0.3)), 12) for x in (0.9, 0.7)]
    receiving = sequence("go to(X)", "signal ready", "watch(team ball)")
    yield Course("receiver(X)", ["done"], receiving, drills, {"X": "left wing"})

    def passing(aim: float, seconds: float, ready: float, hidden: float | None = None) -> Drill:
        def prepare() -> None:
            stage.set_scene(Pose(*Pose(-0.9, 0.0, aim).to_outer((-0.35, 0.0)), aim), (-0.9, 0.0))

        events = {} if hidden is None else {hidden: Scenes(stage).hide_ball}
        return Drill(prepare, seconds, events, partner=(ready, "receiver(left wing)", "signal ready"))

    steps = ["go to(ball)", "find(X)", "line up(X)", "scan", "look at(ball)"]
    then = ["line up(X) #2", "pass", "signal passed", "watch(team ball)"]
    passer = unless(
        lambda state, seen: state == "look at(ball)" and seen["heard ready"] and not seen["failed"],
        "line up(X) #2",
        sequence(*steps, *then, on_failure="go to(ball)"),
    )
    drills = [passing(0.6, 20, 12), passing(0.2, 18, 0), passing(0.5, 22, 14)]
    drills += [passing(-1.0, 4, 99, 3), passing(0.4, 12, 99, 11), passing(0.4, 13, 12, 12.1)]
    yield Course("passer(X)", [*FLAGS, "heard ready"], passer, drills, {"X": "left wing"})


@wishing("find the ball", "left play", "right play", "finish")
def _set_plays(state: str, features: Features) -> str | None:
    """The pass goes across the field."""
    if state == "start" or (state == "finish" and features["goal scored"]):
        return "find the ball"
    if state == "find the ball" and features["ball y"] is not None and not features["goal scored"]:
        return "left play" if features["ball y"] < 0 else "right play"
    return "finish" if features["heard passed"] else None


def team_courses(stage: Stage) -> Iterator[Course]:
    for robot, pose in zip(stage.robots, BENCH, strict=True):
        robot.put(pose)
    yield from _shared_courses(stage, Scenes(stage))
    yield from _role_courses(stage)
    starts = [(-0.8, 75), (0.8, 75), (-0.15, 8), (0.15, 8), (-0.5, 8), (0.5, 8)]
    drills = [
        Drill(partial(kick_off, stage, -1 - n, (-0.8, y)), seconds) for n, (y, seconds) in enumerate(starts)
    ]
    yield Course("set plays", ["ball y", "heard passed", "goal scored"], _set_plays, drills, orders=ORDERS)
