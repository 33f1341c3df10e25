"""The start button, which NAOqi uses too: held, it shuts the robot down; pressed twice, it toggles Life."""

LONG_PRESS = 1.0  # s
DOUBLE_PRESS = 0.5  # s between a release and the next press


class Buttons:
    """Tells which presses count: any stops an active robot, and only a single short one starts it."""

    def __init__(self) -> None:
        self._chest = self._head = False
        self._changed = float("-inf")
        self._may_start = False
        self._touched = float("inf")  # since when a hand has been on the head

    def head_held(self, now: float, head: bool) -> bool:
        """Whether a hand has been on all three touch sensors for a second."""
        self._touched = min(self._touched, now) if head else float("inf")
        return now - self._touched >= LONG_PRESS

    def pressed(self, now: float, chest: bool, head: bool, halted: bool) -> bool:
        """Whether the robot is to stop or start now. `head` is a hand on all three touch sensors."""
        since = now - self._changed
        stops = head and not self._head and not halted
        starts = self._may_start and not self._chest and since >= DOUBLE_PRESS
        if starts:
            self._may_start = False
        if chest and not self._chest:
            is_first = since >= DOUBLE_PRESS
            stops |= is_first and not halted
            self._may_start = is_first and halted
        elif self._chest and since > LONG_PRESS:
            self._may_start = False
        if chest != self._chest:
            self._changed = now
        self._chest, self._head = chest, head
        return stops or starts
