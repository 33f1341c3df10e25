"""A robot's pictures, fetched only when a page asks, and drawn for it."""

import time
from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from touchline.runtime.bridge import Camera
from touchline.runtime.link.picture import Picture
from touchline.runtime.vision import COLUMN_STEP, ColourTable, Vision
from touchline.tools.client import Client
from touchline.tools.client.robot import Colours
from touchline.tools.coaching.threads import Threaded
from touchline.tools.frames.findings import PALETTE
from touchline.tools.frames.pictures import to_picture

LIVE_PERIOD = 0.2  # s between the pictures of a live view
SHARED_FOR = 0.15  # s in which other tabs get the same picture
TRIES = 4  # not every tick has a frame
TRY_GAP = 0.02  # s


def data_url(image: Image.Image, kind: str, **options: Any) -> str:
    image.save(file := BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"


def draw(picture: Picture, vision: Vision, own_findings: bool = False) -> dict[str, Any]:
    """A picture for the page, classed by `vision`. The findings are the robot's, unless `own_findings`."""
    frame = np.asarray(picture.frame)
    classes = Image.fromarray(np.asarray(vision.segment(frame)))
    classes.putpalette(PALETTE.tobytes())
    step, rows, ball, posts = picture.step, picture.free_rows, picture.ball, picture.posts
    robots = picture.robots
    if own_findings:
        sight = vision.see(frame, Camera(*picture.camera) if picture.camera else None)
        step, rows, posts = 1, sight.rows.tolist(), [post[:3] for post in sight.posts]
        robots = [(*robot[:3], robot.jersey) for robot in sight.robots]
        ball = None if sight.ball is None else list(sight.ball[:3])
    return {
        "photo": data_url(to_picture(frame), "jpeg", quality=85, subsampling=0),
        "classes": data_url(classes, "png", transparency=0, compress_level=1),
        "width": picture.width * step,
        "height": picture.height * step,
        "free": [(COLUMN_STEP * scanline, row) for scanline, row in enumerate(rows)],
        "ball": ball,
        "posts": posts,
        "robots": robots,
        "colours": picture.colours,
    }


class PictureSource:
    """Fetches one robot's pictures, on the thread of `client`. To spare the robot, the laptop segments."""

    def __init__(self, client: Threaded[Client]) -> None:
        self.client = client
        self.vision = Vision()
        self.colours = Colours(0, None, b"")  # the robot's, as of the latest picture
        self._colours: tuple[str | None, int] | None = None
        self._latest: dict[int, tuple[float, Picture]] = {}  # by size
        self._asked_at = float("-inf")

    def until_due(self) -> float:
        """Seconds until a live view's next picture. All consoles ask at once, so the robot makes one."""
        is_overdue = time.monotonic() - self._asked_at >= LIVE_PERIOD
        return 0.0 if is_overdue else self.client.resource.until_multiple(LIVE_PERIOD)

    def fetch(self, client: Client, size: int) -> Picture | None:
        if size in self._latest and time.monotonic() - self._latest[size][0] < SHARED_FOR:
            return self._latest[size][1]
        self._asked_at = time.monotonic()
        for _ in range(TRIES):
            if (picture := client.picture(size)) is not None:
                self._follow_colours(client, picture.colours)
                self._latest[size] = time.monotonic(), picture
                return picture
            time.sleep(TRY_GAP)
        return None

    def _follow_colours(self, client: Client, version: int) -> None:
        if self._colours != (client.run, version):
            self.colours = client.colours()
            table = self.colours.table
            self.vision.use_colours(None if table is None else ColourTable.from_bytes(table))
            self._colours = client.run, version
