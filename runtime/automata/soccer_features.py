"""The built-in features and targets."""

from functools import partial
from math import atan2, dist, hypot

from touchline.runtime import skills
from touchline.runtime.automata.offer import (
    ANGLE,
    CATEGORY,
    DISTANCE,
    NOT_NEGATIVE,
    OFFSET,
    SHARE,
    TRUTH_VALUES,
)
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.referee.packets import PHASES, SET_PLAYS
from touchline.runtime.skills.walking import HALF_WIDTH, LOOK_AHEAD
from touchline.runtime.world import GameState, Place

JUST_SEEN = 0.2  # s


def _aim(start: Place, end: Place) -> float:
    return atan2(end.y - start.y, end.x - start.x)


def add_features(repertoire: Repertoire) -> None:
    repertoire.target("ball")(skills.ball)
    repertoire.target("goal")(skills.goal)
    repertoire.target("own goal")(skills.own_goal)
    repertoire.target("nearest robot")(lambda world: robots[0].place if (robots := world.robots) else None)

    feature = repertoire.feature
    feature("distance", unit="m", limits=DISTANCE)(lambda world, place: place.distance)
    feature("bearing", ANGLE, "rad")(lambda world, place: place.bearing)
    feature("ahead", unit="m", limits=OFFSET)(lambda world, place: place.x)
    feature("leftward", unit="m", limits=OFFSET)(lambda world, place: place.y)
    feature("known", CATEGORY, values=TRUTH_VALUES, missing=False)(lambda world, place: True)
    feature("seen", CATEGORY, values=TRUTH_VALUES, missing=False)(lambda world, place: place.age < JUST_SEEN)
    feature("age", unit="s", limits=NOT_NEGATIVE)(lambda world, place: place.age)
    feature("gap", unit="m", limits=DISTANCE)(lambda world, first, second: dist(first.point, second.point))
    feature("aim", ANGLE, "rad")(lambda world, start, end: _aim(start, end))
    # As they will be once the walk has obeyed the orders so far.
    feature("distance soon", unit="m", limits=DISTANCE)(lambda world, place: world.soon(place).distance)
    feature("bearing soon", ANGLE, "rad")(lambda world, place: world.soon(place).bearing)
    feature("ahead soon", unit="m", limits=OFFSET)(lambda world, place: world.soon(place).x)
    feature("leftward soon", unit="m", limits=OFFSET)(lambda world, place: world.soon(place).y)
    feature("aim soon", ANGLE, "rad")(lambda world, start, end: _aim(world.soon(start), world.soon(end)))
    feature("walk delay", unit="s", limits=NOT_NEGATIVE)(lambda world: world.delay.seconds)
    feature("way clear", CATEGORY, values=TRUTH_VALUES)(
        lambda world: world.obstacles.free_bearing(0, LOOK_AHEAD, HALF_WIDTH) == 0
    )
    feature("head yaw", unit="rad")(lambda world: world.senses.camera.yaw)
    feature("head pitch", unit="rad")(lambda world: world.senses.camera.pitch)
    feature("fallen", CATEGORY, values=TRUTH_VALUES)(lambda world: world.senses.fallen)
    feature("busy", CATEGORY, values=TRUTH_VALUES)(lambda world: world.senses.busy)
    feature("battery", limits=SHARE)(lambda world: world.senses.battery)
    feature("ball speed", unit="m/s")(lambda world: (velocity := world.ball_velocity) and hypot(*velocity))
    feature("ball speed ahead", unit="m/s")(lambda world: (velocity := world.ball_velocity) and velocity[0])
    feature("ball speed leftward", unit="m/s")(
        lambda world: (velocity := world.ball_velocity) and velocity[1]
    )
    feature("side known", CATEGORY)(lambda world: world.side_known)
    feature("location confidence", limits=SHARE)(
        lambda world: location.confidence if (location := world.location) else 0.0
    )
    feature("field x", unit="m", limits=OFFSET)(
        lambda world: (location := world.location) and location.pose.x
    )
    feature("field y", unit="m", limits=OFFSET)(
        lambda world: (location := world.location) and location.pose.y
    )
    feature("field heading", ANGLE, "rad")(
        lambda world: (location := world.location) and location.pose.heading
    )

    feature("penalised", CATEGORY, values=TRUTH_VALUES)(lambda world: world.game.penalty is not None)
    feature("goalkeeper", CATEGORY, values=TRUTH_VALUES)(lambda world: world.game.goalkeeper)
    shared = partial(feature, shared=True)
    shared("game state", CATEGORY, values=map(str, GameState))(lambda world: str(world.game.state))
    shared("game phase", CATEGORY, values=PHASES)(lambda world: world.game.phase)
    shared("set play", CATEGORY, values=SET_PLAYS)(lambda world: world.game.set_play)
    shared("kicking team", CATEGORY, values=("us", "them", "nobody"))(lambda world: world.game.kicking)
    shared("goals ahead")(lambda world: world.game.score[0] - world.game.score[1])
    shared("time left", unit="s")(lambda world: world.game.seconds_left)
