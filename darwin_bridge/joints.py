"""The servos' names. A joint's index is its servo's id less one."""

_PAIRS = ("shoulder pitch", "shoulder roll", "elbow", "hip yaw", "hip roll", "hip pitch", "knee")
NAMES = (
    *(f"{side} {pair}" for pair in (*_PAIRS, "ankle pitch", "ankle roll") for side in ("right", "left")),
    "head pan",
    "head tilt",
)
JOINTS = len(NAMES)


def name_servos(joints: int) -> str:
    """A bit set of joints, in words."""
    if joints == (1 << JOINTS) - 1:
        return "every servo"
    return ", ".join(f"servo {joint + 1} ({name})" for joint, name in enumerate(NAMES) if joints >> joint & 1)
