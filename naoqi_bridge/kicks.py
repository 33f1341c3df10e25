"""Kicks, as calls to NAOqi's whole-body balancer. They have never run on a robot."""

from collections.abc import Mapping

from touchline.naoqi_bridge.companion.session import ROBOT_FRAME
from touchline.runtime.bridge import Foot, Kick

Call = tuple[object, ...]  # a method of ALMotion, and its arguments

KICKS = [(kick, foot) for kick in Kick for foot in Foot]
# Seconds from the back to the front. In the shortest, the ankle nears its top speed of 6.4 rad/s.
SWING_TIMES, SHORTEST_SWING = {Kick.DRIBBLE: 0.33, Kick.PASS: 0.28, Kick.SHOT: 0.25}, 0.22
LENGTHS = {Kick.DRIBBLE: 1.0, Kick.PASS: 1.4, Kick.SHOT: 1.8}  # m; estimates, until a team measures
BACK, FRONT, LIFT = -0.04, 0.08, 0.03  # m from where the foot stood
SHIFT_TIME, DRAW_TIME, LOWER_TIME = 1.0, 0.6, 0.7  # s
ALL_AXES = 63


def kick_calls(kick: Kick, foot: Foot, swing_times: Mapping[str, float]) -> tuple[list[Call], list[Call]]:
    """The calls that kick, and those that bring the robot back onto both feet from wherever they ended."""
    kicking, standing = ("LLeg", "RLeg") if foot is Foot.LEFT else ("RLeg", "LLeg")
    struck = DRAW_TIME + swing_times.get(kick, SWING_TIMES[kick])
    path = [[x, 0.0, z, 0.0, 0.0, 0.0] for x, z in ((BACK, LIFT), (FRONT, LIFT), (0.0, 0.0))]
    times = [DRAW_TIME, struck, struck + LOWER_TIME]
    steps: list[Call] = [
        ("wbEnable", True),
        ("wbFootState", "Fixed", "Legs"),
        ("wbEnableBalanceConstraint", True, "Legs"),
        ("wbGoToBalance", standing, SHIFT_TIME),
        ("wbFootState", "Free", kicking),
        # The only Cartesian call that takes a relative path in every NAOqi from 1.14 to 2.8.
        ("positionInterpolation", kicking, ROBOT_FRAME, path, ALL_AXES, times, False),
    ]
    recovery: list[Call] = [
        ("wbEnableEffectorOptimization", kicking, False),
        ("wbFootState", "Fixed", "Legs"),
        ("wbGoToBalance", "Legs", SHIFT_TIME),
        ("wbEnable", False),
        ("moveInit",),
    ]
    return steps, recovery
