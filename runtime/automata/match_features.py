"""What automata know of opponents, shots and restarts, and the skills of playing in a team."""

from functools import partial
from math import dist, hypot

from touchline.runtime.automata.offer import CATEGORY, DISTANCE, NOT_NEGATIVE, OFFSET, TRUTH_VALUES
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.bridge import Kick
from touchline.runtime.corrections import Corrections
from touchline.runtime.dribbling import HandCodedTeam
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.skills.keeping import KeepSideways
from touchline.runtime.skills.passing import PlayTo, inside_post
from touchline.runtime.skills.positioning import (
    GUARD_DISTANCE,
    Block,
    Face,
    StandAt,
    goal_line_crossing,
    in_the_path,
)
from touchline.runtime.skills.skill import known_pose, on_field
from touchline.runtime.team.team import Team
from touchline.runtime.world import Place, World
from touchline.runtime.world.game import KICK_OFFS

SAME_ROBOT = 0.6  # m between a robot that is seen and where a teammate says it is
BESIDE_POST = 0.2  # m by which a shot that seems to miss may still go in
RECEIVER = 0.5  # m around a target, where a robot is the target and not in the way


def _opponents(team: Team, world: World) -> list[Place]:
    """Nearest first. A robot whose jersey does not tell is one, unless a teammate says that it is there."""
    ours, robots = world.game.jerseys, world.robots
    mates = team.teammates().values() if robots else ()
    return [
        robot.place
        for robot in robots
        if (
            robot.jersey not in ours
            if ours and robot.jersey
            else all(dist(robot.position, mate.point) > SAME_ROBOT for mate in mates)
        )
    ]


def _opponent_nearest(team: Team, world: World, place: Place | None) -> Place | None:
    if place is None:
        return None
    return min(_opponents(team, world), key=lambda each: dist(each.point, place.point), default=None)


def _lane_width(world: World, target: Place) -> float | None:
    """From the ball's way to the target, to the nearest robot beside it."""
    if (ball := world.ball) is None:
        return None
    along, across = target.x - ball.x, target.y - ball.y
    length, room = hypot(along, across) or 1.0, world.field.width
    for x, y, _, _ in world.robots:
        x, y = x - ball.x, y - ball.y
        if 0 < (x * along + y * across) / length < length - RECEIVER:
            room = min(room, abs(x * across - y * along) / length)
    return room


def _field_velocity(world: World) -> Point | None:
    velocity, pose = world.ball_velocity, known_pose(world)
    return velocity and pose and Pose(heading=pose.heading).to_outer(velocity)


def _is_shot(world: World) -> bool:
    crossing = goal_line_crossing(world)
    return crossing is not None and abs(crossing[0]) < world.field.goal_width / 2 + BESIDE_POST


def _crossing_place(world: World) -> Place | None:
    crossing = goal_line_crossing(world)
    return crossing and on_field((-world.field.length / 2, crossing[0]), world)


def _field_point(world: World, place: Place) -> Point | None:
    pose = known_pose(world)
    return pose and pose.to_outer(place.point)


def add_match(repertoire: Repertoire, corrections: Corrections) -> None:
    target, team = repertoire.target, repertoire.team
    target("nearest opponent")(lambda world: next(iter(_opponents(team, world)), None))
    target("opponent at ball")(lambda world: _opponent_nearest(team, world, world.ball))
    target("opponent at goal")(lambda world: _opponent_nearest(team, world, world.goal))
    target("goal left")(partial(inside_post, 1))
    target("goal right")(partial(inside_post, -1))
    target("ball crossing")(_crossing_place)
    target("ball path")(in_the_path)

    feature = repertoire.feature
    offset = partial(feature, unit="m", limits=OFFSET)
    truth = partial(feature, kind=CATEGORY, values=TRUTH_VALUES)
    offset("x of")(lambda world, place: (point := _field_point(world, place)) and point[0])
    offset("y of")(lambda world, place: (point := _field_point(world, place)) and point[1])
    feature("lane width", unit="m", limits=DISTANCE)(_lane_width)
    feature("ball speed x", unit="m/s")(lambda world: (velocity := _field_velocity(world)) and velocity[0])
    feature("ball speed y", unit="m/s")(lambda world: (velocity := _field_velocity(world)) and velocity[1])
    offset("crossing y")(lambda world: (crossing := goal_line_crossing(world)) and crossing[0])
    feature("crossing time", unit="s", limits=NOT_NEGATIVE)(
        lambda world: (crossing := goal_line_crossing(world)) and crossing[1]
    )
    truth("shot coming")(_is_shot)
    feature("kick-off", CATEGORY, values=KICK_OFFS, shared=True)(lambda world: world.game.kick_off)
    truth("goal would count")(lambda world: world.game.goal_counts)
    truth("may touch ball")(lambda world: world.game.may_touch)

    skill = repertoire.skill
    skill("turn to")(Face)
    skill("stand at")(StandAt)
    skill("stand facing")(lambda place, faced: StandAt(place, faced))
    skill("block ball")(Block)
    skill("keep goal")(lambda: Block(GUARD_DISTANCE))
    skill("keep goal sideways")(KeepSideways)
    skill("pass to")(PlayTo)
    skill("dribble to")(lambda place: PlayTo(place, Kick.DRIBBLE))
    skill("shoot at")(lambda place: PlayTo(place, Kick.SHOT))
    skill("hand-coded team")(partial(HandCodedTeam, corrections))
