"""Which pages sit, get up and kick."""

from collections.abc import Mapping
from itertools import pairwise

from touchline.darwin_bridge.joints import NAMES
from touchline.darwin_bridge.pages import KEEP, KeyFrame, MotionFile
from touchline.runtime.bridge import Foot, Kick

SIT, RISE_FROM_FRONT, RISE_FROM_BACK = 15, 10, 11
# Behaviours count on equal feet, and the factory's left kick is weaker, so the right one serves both.
# Its passes go sideways, so ours are this kick with a swing that takes this many times as long.
RIGHT_KICK = 12
SLOWING = {Kick.DRIBBLE: 2.2, Kick.PASS: 1.7, Kick.SHOT: 1.0}
KICKS = [(kick, foot) for kick in Kick for foot in (Foot.RIGHT, Foot.LEFT)]

_KNEE, _PAN = NAMES.index("right knee"), NAMES.index("head pan")


def mirror(frame: KeyFrame) -> KeyFrame:
    """Left for right. Each pair of servos turns in opposite senses; the head is left as it is."""
    targets, gains = list(frame.targets), list(frame.gains)
    for joint in range(_PAN):
        target = frame.targets[joint ^ 1]
        targets[joint], gains[joint] = KEEP if target == KEEP else 4096 - target, frame.gains[joint ^ 1]
    return frame._replace(targets=tuple(targets), gains=tuple(gains))


def soften(script: list[KeyFrame], slowing: float) -> list[KeyFrame]:
    """Slow down the key frame that straightens the right knee most."""
    straightening = {
        index: before.targets[_KNEE] - after.targets[_KNEE]
        for index, (before, after) in enumerate(pairwise(script), 1)
        if KEEP not in (before.targets[_KNEE], after.targets[_KNEE])
    }
    strike = max(straightening, key=straightening.__getitem__, default=0)
    swing = script[strike]
    slower = swing.taking(round(swing.cycles * slowing), round(swing.ramp * slowing))
    return [*script[:strike], slower, *script[strike + 1 :]]


def read_scripts(motions: MotionFile, kick_pages: Mapping[str, list[int]]) -> list[list[KeyFrame]]:
    """In the order that the motion cycle takes them, which ends with that of KICKS."""
    scripts = [motions.script(page) for page in (SIT, RISE_FROM_FRONT, RISE_FROM_BACK)]
    for kick in Kick:
        if kick in kick_pages:
            scripts += map(motions.script, kick_pages[kick])
        else:
            right = soften(motions.script(RIGHT_KICK), SLOWING[kick])
            scripts += right, list(map(mirror, right))
    return scripts
