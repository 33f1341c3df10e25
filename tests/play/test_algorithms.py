import pytest

from touchline.runtime.dribbling import select_action, select_direction
from touchline.runtime.fan import Fan

GOAL_AHEAD = tuple(slot in (6, 7, 8) for slot in range(15))


def fan(changes=(), rest=3.0, goal_slot=7):
    return Fan(tuple(dict(changes).get(slot, rest) for slot in range(15)), goal_slot, GOAL_AHEAD)


@pytest.mark.parametrize(
    ("state", "action"),
    [
        (fan(), "shoot"),
        (fan({8: 1.49}), "dribble"),
        (fan({8: 1.5}), "shoot"),
        (fan({9: 0.2}), "shoot"),
        (fan({7: None}), "dribble"),
        (fan(rest=5.0), "shoot"),
        (fan(goal_slot=-1), "dribble"),
        (fan(goal_slot=15), "dribble"),
    ],
)
def test_only_something_near_in_a_goal_slot_blocks_the_shot(state, action):
    assert select_action(state, goal_distance=3.0) == action


@pytest.mark.parametrize(
    ("state", "slot"),
    [
        (fan({10: 4.0}), 10),
        (fan({2: 5.0, 9: 4.2, 10: 4.2, 11: 4.2}), 10),
        (fan({14: 5.0}), 13),
        (fan(), 1),
        (fan(rest=0.0, goal_slot=4), 4),
        (fan(rest=None, goal_slot=9), 9),
        (fan({10: 5.0}, goal_slot=-1), 0),
        (fan({3: 5.0}, goal_slot=15), 14),
    ],
)
def test_the_dribble_goes_where_a_slot_and_its_neighbours_have_most_room(state, slot):
    assert select_direction(state) == slot
