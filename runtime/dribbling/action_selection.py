"""Algorithm 1: shoot or dribble."""

from touchline.runtime.fan import BEHIND_LEFT, BEHIND_RIGHT, Fan

ACTIONS = SHOOT, DRIBBLE = ("shoot", "dribble")
GAMMA = 0.5


def select_action(fan: Fan, goal_distance: float) -> str:
    """As the paper's prose has it: only something near blocks. Free space beyond the goal does not."""
    if fan.goal_slot in (BEHIND_RIGHT, BEHIND_LEFT):
        return DRIBBLE
    for distance, towards_goal in zip(fan.distances, fan.goal_flags, strict=True):
        if towards_goal and distance < (1 - GAMMA) * goal_distance:
            return DRIBBLE
    return SHOOT
