"""Which pages sit, get up and kick."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from touchline.darwin_bridge.joints import NAMES
from touchline.darwin_bridge.pages import KEEP, KeyFrame, MotionFile
from touchline.runtime.bridge import Foot, Kick
from touchline.runtime.errors import TouchlineError

SIT, GET_UPS = 15, (10, 11)  # from the front, from the back
# Behaviours count on equal feet, and the factory's left kick is weaker, so the right one serves both.
# Its passes go sideways, so ours are this kick with a swing that takes this many times as long.
RIGHT_KICK = 12
SLOWING = {Kick.DRIBBLE: 2.2, Kick.PASS: 1.7, Kick.SHOT: 1.0}
KICKS = [(kick, foot) for kick in Kick for foot in (Foot.RIGHT, Foot.LEFT)]

# Degrees. The factory's pages kneel with knees at 128, and stand with knees up to 56 and hips up to 46.
KNEELING_KNEE, STANDING_KNEE, STANDING_HIP = 100, 90, 70

_HIP, _KNEE, _PAN = map(NAMES.index, ("right hip pitch", "right knee", "head pan"))


def mirror(frame: KeyFrame) -> KeyFrame:
    """Swaps left and right. Each pair of servos turns in opposite senses; the head is left as it is."""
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


def last_pose(script: list[KeyFrame]) -> list[int]:
    """Where a script leaves the joints, in ticks. One that it never moves counts as centred."""
    paths = zip(*(frame.targets for frame in reversed(script)), strict=True)
    return [next((target for target in path if target != KEEP), 2048) for path in paths]


def _ending(script: list[KeyFrame]) -> str | None:
    degrees = [(ticks - 2048) * 360 / 4096 for ticks in last_pose(script)]
    knees, hips = (degrees[_KNEE], -degrees[_KNEE + 1]), (degrees[_HIP], degrees[_HIP + 1])
    if min(knees) >= KNEELING_KNEE:
        return "kneeling"
    return "standing" if max(knees) <= STANDING_KNEE and max(map(abs, hips)) <= STANDING_HIP else None


def read_scripts(
    motions: MotionFile,
    kick_pages: Mapping[str, list[int]],
    sit_page: int = SIT,
    get_up_pages: Sequence[int] = GET_UPS,
) -> list[list[KeyFrame]]:
    """The scripts that sit, get up and kick, in the motion cycle's order, which ends with that of KICKS."""

    def read(page: int, option: str, ending: str = "standing") -> list[KeyFrame]:
        try:
            if _ending(script := motions.script(page)) != ending:  # teams reuse the factory's pages
                raise motions.refusal(page, f"does not end {ending}")
        except TouchlineError as error:
            raise TouchlineError(
                f"{error}: name another in `{option}` in [robot_options]", "invalid"
            ) from None
        return script

    scripts = [read(sit_page, "sit_page", "kneeling"), *(read(page, "get_up_pages") for page in get_up_pages)]
    for kick in Kick:
        if kick in kick_pages:
            scripts += (read(page, "kick_pages") for page in kick_pages[kick])
        else:
            right = soften(read(RIGHT_KICK, "kick_pages"), SLOWING[kick])
            scripts += right, list(map(mirror, right))
    return scripts
