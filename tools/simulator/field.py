"""The 2010 Standard Platform League field and the dribbling challenge's layouts, in metres.

The origin is the centre spot, and the yellow goal at positive x is attacked.
"""

from random import Random

from touchline.runtime.geometry import Point, Pose

HALF_LENGTH, HALF_WIDTH = 3.0, 2.0
CARPET_HALF_LENGTH, CARPET_HALF_WIDTH = 3.7, 2.7
LINE_WIDTH = 0.05
CIRCLE_RADIUS = 0.6
PENALTY_AREA_DEPTH, PENALTY_AREA_HALF_WIDTH = 0.6, 1.1
PENALTY_CROSS_X, PENALTY_CROSS_SIZE = 1.2, 0.1
POST_Y, POST_RADIUS, GOAL_HEIGHT = 0.7, 0.05, 0.8
POSTS = [(x, y) for x in (HALF_LENGTH, -HALF_LENGTH) for y in (POST_Y, -POST_Y)]
BALL_RADIUS = 0.0325
BLOCKER_RADIUS = 0.15

BALL_START: Point = (-1.5, 0.0)
ROBOT_START = Pose(-2.4, 0.0, 0.0)
TIME_LIMIT = 180.0  # s

FIXED_LAYOUTS: dict[str, list[Point]] = {
    "1": [(0.0, 0.6), (0.0, -0.6), (1.2, 1.0)],
    "2": [(0.0, 0.0), (0.2, -0.9), (1.6, 1.1)],
    "3": [(0.0, 0.0), (1.2, 0.8), (1.2, -0.8)],
    "open": [],
}
LAYOUTS = ("1", "2", "3", "unseen", "open")


def place_blockers(layout: str, random: Random) -> list[Point]:
    if layout == "unseen":
        return [(random.uniform(-0.5, 2.0), random.uniform(-1.3, 1.3)) for _ in range(3)]
    return list(FIXED_LAYOUTS[layout])


def line_rectangles() -> list[tuple[float, float, float, float]]:
    """Every straight white line, as its least x and y and its greatest x and y."""
    middles = [(0.0, -HALF_WIDTH, 0.0, HALF_WIDTH)]
    arm = (PENALTY_CROSS_SIZE - LINE_WIDTH) / 2
    for side in (1, -1):
        end, front = side * HALF_LENGTH, side * (HALF_LENGTH - PENALTY_AREA_DEPTH)
        cross, area = side * PENALTY_CROSS_X, PENALTY_AREA_HALF_WIDTH
        middles += [
            (-HALF_LENGTH, side * HALF_WIDTH, HALF_LENGTH, side * HALF_WIDTH),
            (end, -HALF_WIDTH, end, HALF_WIDTH),
            (front, -area, front, area),
            (min(end, front), area, max(end, front), area),
            (min(end, front), -area, max(end, front), -area),
            (cross - arm, 0.0, cross + arm, 0.0),
            (cross, -arm, cross, arm),
        ]
    half = LINE_WIDTH / 2
    return [(x - half, y - half, x2 + half, y2 + half) for x, y, x2, y2 in middles]
