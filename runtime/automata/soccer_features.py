"""The built-in features and targets."""

from functools import partial
from math import atan2, dist

from touchline.runtime import skills
from touchline.runtime.automata.repertoire import ANGLE, CATEGORY, Repertoire
from touchline.runtime.skills.walking import HALF_WIDTH, LOOK_AHEAD

JUST_SEEN = 0.2  # s


def add_features(repertoire: Repertoire) -> None:
    repertoire.target("ball")(skills.ball)
    repertoire.target("goal")(skills.goal)
    repertoire.target("own goal")(skills.own_goal)

    feature = repertoire.feature
    feature("distance", unit="m")(lambda world, place: place.distance)
    feature("bearing", ANGLE, "rad")(lambda world, place: place.bearing)
    feature("ahead", unit="m")(lambda world, place: place.x)
    feature("leftward", unit="m")(lambda world, place: place.y)
    feature("known", CATEGORY, missing=False)(lambda world, place: True)
    feature("seen", CATEGORY, missing=False)(lambda world, place: place.age < JUST_SEEN)
    feature("age", unit="s")(lambda world, place: place.age)
    feature("gap", unit="m")(lambda world, first, second: dist(first.point, second.point))
    feature("aim", ANGLE, "rad")(lambda world, start, end: atan2(end.y - start.y, end.x - start.x))
    feature("way clear", CATEGORY)(lambda world: world.obstacles.free_bearing(0, LOOK_AHEAD, HALF_WIDTH) == 0)
    feature("head yaw", unit="rad")(lambda world: world.senses.camera.yaw)
    feature("head pitch", unit="rad")(lambda world: world.senses.camera.pitch)
    feature("fallen", CATEGORY)(lambda world: world.senses.fallen)
    feature("busy", CATEGORY)(lambda world: world.senses.busy)
    feature("battery")(lambda world: world.senses.battery)
    feature("location confidence")(lambda world: location.confidence if (location := world.location) else 0.0)
    feature("field x", unit="m")(lambda world: (location := world.location) and location.pose.x)
    feature("field y", unit="m")(lambda world: (location := world.location) and location.pose.y)
    feature("field heading", ANGLE, "rad")(
        lambda world: (location := world.location) and location.pose.heading
    )

    feature("penalised", CATEGORY)(lambda world: world.game.penalty is not None)
    feature("goalkeeper", CATEGORY)(lambda world: world.game.goalkeeper)
    shared = partial(feature, shared=True)
    shared("game state", CATEGORY)(lambda world: str(world.game.state))
    shared("game phase", CATEGORY)(lambda world: world.game.phase)
    shared("set play", CATEGORY)(lambda world: world.game.set_play)
    shared("kicking team", CATEGORY)(lambda world: world.game.kicking)
    shared("goals ahead")(lambda world: world.game.score[0] - world.game.score[1])
    shared("time left", unit="s")(lambda world: world.game.seconds_left)
