"""The striker's course for a coach who knows nothing of the simulator, and drills at random places."""

from collections.abc import Iterator
from math import hypot, pi

from touchline.runtime.clock import PERIOD
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point, Pose
from touchline.tools.demos.coach import Course, Drill
from touchline.tools.demos.fallible import CARRYING, FallibleCoach
from touchline.tools.demos.random_scenes import RandomScenes
from touchline.tools.demos.scenes import Scenes
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.striker_course import Kicking, striker_courses

GOOD_KICKS, MOST_KICKS = 6, 80
BEFORE_THE_FOOT = (0.11, 0.26), (0.0, 0.12)  # m ahead and to the left, by eye


def try_kicks(stage: Stage, coach: FallibleCoach) -> Kicking:
    """Lay the ball before the left foot and press the kick key, to learn where the ball must be."""
    robot, scene, hits = stage.client, RandomScenes(stage, coach.random), list[Point]()
    robot.take_over()
    started, pose = robot.status()["tick"], Pose(-2.0, 0.0)
    for _ in range(MOST_KICKS):
        x, y = (coach.random.uniform(*each) for each in BEFORE_THE_FOOT)
        scene.carry(pose, pose.to_outer((x, y)))
        before = scene.look_until((x, y), lambda status: True)["ball"]
        coach.seconds += CARRYING
        robot.kick("shot", "left")
        robot.watch()
        after = scene.look_until((x, y), lambda status: not status["busy"])["ball"]
        if before is not None and (after is None or hypot(*after) > 2 * hypot(*before)):
            hits.append((round(before[0], 2), round(before[1], 2)))
        if len(hits) == GOOD_KICKS:
            break
    coach.seconds += (robot.status()["tick"] - started) * PERIOD
    ahead, aside = ((min(each) + max(each)) / 2 for each in zip(*hits, strict=True))
    return Kicking(ahead, aside, long_shot=DEFAULT_FIELD.length * 2 / 3)


def _drills(scene: RandomScenes) -> dict[str, list[Drill]]:
    near, close, far, anywhere = (0.18, 0.28), (0.3, 0.9), (0.9, 2.0), (-pi, pi)
    left, right, ahead = (0.1, 1.8), (-1.8, -0.1), (-0.4, 0.4)
    no_ball = [scene(None)]
    circling = [scene(near, seconds=4)]
    lying, falling = (scene(far, seconds=9, events={second: scene.knock_over}) for second in (0, 1))
    return {
        "look aside": no_ball,
        "look near": no_ball,
        "turn on": no_ball,
        "search(X)": [
            scene(None, seconds=14),
            *(scene(each, anywhere, shown=False) for each in (close, far)),
        ],
        "servo head(X)": [scene(each) for each in (far, close, near)],
        "face(X)": [scene(far, each) for each in ((0.1, 2.0), (-2.0, -0.1))],
        "home in(X)": [scene(far, each, seconds=4) for each in ((0.0, 0.4), (-0.4, 0.0))],
        "stride(X)": [scene(each) for each in ((0.3, 0.5), far)],
        "approach(X)": [scene(close), scene(near), scene(far, (-1.5, 1.5)), scene.losing(far)],
        "circle left(X)": circling,
        "circle right(X)": circling,
        "align(X, Y)": [scene(near, aim=each, seconds=8) for each in (left, right)],
        "point at(X, Y)": [scene(near, aim=each) for each in ((0.0, 0.4), (-0.4, 0.0))],
        "place foot(X)": [scene(near, each) for each in ((-0.6, 0.0), (0.0, 0.8))],
        "step up(X)": [scene(each) for each in ((0.2, 0.35), (0.11, 0.2))],
        "kick towards(Y)": [scene(near, aim=ahead, x=each) for each in ((0.0, 2.0), (-2.5, 0.0))],
        "try to kick(X, Y)": [scene(near, aim=ahead), scene.losing(near, aim=ahead)],
        "play(X, Y)": [scene(close, aim=ahead, seconds=40), scene.losing(far, aim=ahead)],
        "recover": [lying],
        "striker": [falling, lying],
    }


def practice_courses(stage: Stage, coach: FallibleCoach) -> Iterator[Course]:
    """Call it while the stage is being served: the coach first tries some kicks."""
    drills = _drills(RandomScenes(stage, coach.random))
    for course in striker_courses(Scenes(stage), try_kicks(stage, coach)):
        yield course._replace(drills=drills[course.name])
