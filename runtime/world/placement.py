"""The places where the rules have people put a robot, which tell it its side of a symmetric field."""

from enum import StrEnum
from math import copysign, hypot, pi

from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.world.game import Game, GameState

INSIDE_TOUCHLINE, OUTSIDE_TOUCHLINE = 0.35, 0.9  # m
FACING_INWARD = 0.5  # rad
SPACING = 0.5  # m between the poses that a search starts from


class Placement(StrEnum):
    OWN_HALF = "own half"  # at the start
    PENALTY_TAKER = "penalty taker"  # in a shoot-out
    GOAL_LINE = "goal line"  # as the keeper in a shoot-out
    RE_ENTRY = "re-entry"  # at the own half's touchline, unless the penalty was taken back
    TOUCHLINE = "touchline"  # the program started during play, so only a place at a touchline tells
    KICK_OFF = "kick-off"  # it should be in its own half, and may have been carried there
    RESUMED = "resumed"  # likewise, when a person starts it again with no referee

    @property
    def is_certain(self) -> bool:
        """Whether it outranks what the robot believed before."""
        return self in (Placement.OWN_HALF, Placement.PENALTY_TAKER, Placement.GOAL_LINE)

    @property
    def is_exact(self) -> bool:
        """Whether the rules leave no place but the likely poses."""
        return self in (Placement.PENALTY_TAKER, Placement.GOAL_LINE, Placement.RE_ENTRY)

    def likely_poses(self, field: Field) -> list[Pose]:
        """Up to a half turn of the field, which makes one whole touchline stand for both halves of two."""
        end = field.length / 2
        if self is Placement.GOAL_LINE:
            return [Pose(-end, 0.0, 0.0)]
        if self is Placement.PENALTY_TAKER:
            return [Pose(end - field.cross_distance - back * SPACING, 0.0, 0.0) for back in range(1, 5)]
        count = min(round(field.length / SPACING), 18)
        facing_the_goal = [Pose(-end * share, 0.0, 0.0) for share in (0.2, 0.4, 0.6, 0.8, 0.95)]
        return (facing_the_goal if self in (Placement.OWN_HALF, Placement.RESUMED) else []) + [
            Pose((step + 0.5) * field.length / count - end, -field.width / 2 - 0.2, pi / 2)
            for step in range(count)
        ]

    def end_of(self, pose: Pose, field: Field) -> int:
        """The sign of the x that the robot had if it stood here or at the mirror image; 0 for either."""
        if self is Placement.TOUCHLINE and not is_at_touchline(pose, field):
            return 0
        if self is Placement.KICK_OFF and hypot(pose.x, pose.y) < field.circle_diameter / 2:
            return 0  # whoever kicks off may be across the line
        return 1 if self is Placement.PENALTY_TAKER else -1


def is_at_touchline(pose: Pose, field: Field) -> bool:
    inward = abs(wrap_angle(pose.heading + copysign(pi / 2, pose.y))) < FACING_INWARD
    return inward and -INSIDE_TOUCHLINE < abs(pose.y) - field.width / 2 < OUTSIDE_TOUCHLINE


def placement_in(game: Game) -> Placement | None:
    """Where the robot will stand when it next may walk, if the rules say."""
    if game.phase == "shoot-out":
        if game.state == GameState.PLAYING and not game.is_removed:
            return None
        return Placement.PENALTY_TAKER if game.kicking == "us" else Placement.GOAL_LINE
    if game.state in (GameState.INITIAL, GameState.STANDBY):
        return Placement.OWN_HALF
    if game.is_removed:
        return Placement.RE_ENTRY
    return Placement.KICK_OFF if game.state == GameState.SET and game.set_play == "none" else None
