"""Algorithm 2: the slot to dribble into."""

from touchline.runtime.fan import BEHIND_LEFT, BEHIND_RIGHT, SLOTS, Fan


def select_direction(fan: Fan) -> int:
    """The rightmost of the slots with most room. If none has any, the goal's slot."""
    if fan.goal_slot == BEHIND_RIGHT:
        return 0
    if fan.goal_slot == BEHIND_LEFT:
        return SLOTS - 1
    distances = fan.distances
    best_slot, most_room = fan.goal_slot, 0.0
    for slot in range(1, SLOTS - 1):
        room = 0.25 * distances[slot - 1] + 0.5 * distances[slot] + 0.25 * distances[slot + 1]
        if room > most_room:
            best_slot, most_room = slot, room
    return best_slot
