"""The keys and speeds that teleop and the console share."""

from collections.abc import Collection

from touchline.runtime.geometry import clamp

# Pairs of keys for more and less.
WALK_KEYS = ("ws", "ad", "qe")  # forward, left, turn left
LOOK_KEYS = ("jl", "ki")  # left, down
KICK_KEYS = {"1": "dribble", "2": "pass", "3": "shot"}
STATE_KEYS = "0123456789abcdefhijkmnoqvz"  # in the order of the states, so 0 is Start

FORWARD, BACK, SIDEWAYS, TURN = 0.3, 0.1, 0.1, 0.6  # m/s and rad/s; the robot cuts them to what it can do
HEAD_SPEED = 1.2  # rad/s
AHEAD = (0.0, 0.35)  # rad: yaw, pitch
REPEATS_WITHIN = 0.6  # s: a double click, or the first repeat of a key that is held in a terminal
ATTEND_PERIOD = 0.5  # s between reminders to a robot that waits for the coach

Sticks = tuple[float, float, float, float, float]  # -1 to 1, in the order of the pairs of keys
Look = tuple[float, float] | None


def steer(
    keys: Collection[str], sticks: Sticks, look: Look, seconds: float
) -> tuple[float, float, float, Look]:
    """The arguments of `Client.drive`, once these keys have been held for `seconds` since `look`."""
    forward, left, turn, yaw, pitch = (
        clamp((more in keys) - (less in keys) + stick, 1.0)
        for (more, less), stick in zip(map(tuple, WALK_KEYS + LOOK_KEYS), sticks, strict=True)
    )
    if yaw or pitch:
        before, step = look or AHEAD, HEAD_SPEED * seconds
        look = clamp(before[0] + step * yaw, 2.0), min(max(before[1] + step * pitch, 0.0), 1.2)
    return forward * (FORWARD if forward > 0 else BACK), left * SIDEWAYS, turn * TURN, look
