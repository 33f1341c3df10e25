"""How far a camera turned, judged from its pixels alone."""

from math import cos, sin, tan

from touchline.runtime.checkup.probe import LumaPicture
from touchline.runtime.vision.projection import project

FAR = 1000.0  # m, so that only a ray's direction counts
GRID = 24  # rays across and down
STEP, STEPS = 0.01, 45  # rad between the turns that are tried, and their number to each side
DISTINCT = 0.75  # the best turn must leave at most this share of the usual difference


def _panorama(picture: LumaPicture, pitch: float, reach: int) -> list[dict[int, int]]:
    """For rows of equal elevation, the luma at each multiple of STEP to the left of the optical axis."""
    camera, (width, height) = picture.senses.camera._replace(yaw=0.0), picture.size
    rows: list[dict[int, int]] = [{} for _ in range(GRID)]
    for index, row in enumerate(rows):
        level = -FAR * tan(pitch + (index / (GRID - 1) - 0.5) * 0.8 * camera.vertical_view)
        for step in range(-reach, reach + 1):
            pixel = project(camera, picture.size, (FAR * cos(step * STEP), FAR * sin(step * STEP)), level)
            if pixel is not None and 0 <= pixel[0] < width - 1 and 0 <= pixel[1] < height - 1:
                at = int(pixel[1]) * width + int(pixel[0])
                row[step] = sum(picture.luma[at : at + 2] + picture.luma[at + width : at + width + 2])
    return rows


def seen_turn(before: LumaPicture, after: LumaPicture) -> float | None:
    """Radians to the left between two pictures; None if they show too little to tell."""
    camera = before.senses.camera
    reach = int(camera.horizontal_view / 2 / STEP)
    rows = list(
        zip(_panorama(before, camera.pitch, reach), _panorama(after, camera.pitch, reach), strict=True)
    )
    differences = {}
    for turn in range(-STEPS, STEPS + 1):
        pairs = [abs(old[at + turn] - new[at]) for old, new in rows for at in new if at + turn in old]
        if len(pairs) > 10 * GRID:
            differences[turn] = sum(pairs) / len(pairs)
    ranked = sorted(differences, key=differences.__getitem__)
    if not ranked or not differences[ranked[0]] < DISTINCT * differences[ranked[len(ranked) // 2]]:
        return None
    return ranked[0] * STEP
