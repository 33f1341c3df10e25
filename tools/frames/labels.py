"""Labelled real frames to train on: a folder with `frames/` and `labels.json`, as docs/ball.md describes."""

from pathlib import Path
from typing import Any, NamedTuple

import click
from PIL import Image

from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.geometry import Point
from touchline.tools.files.documents import read_json

Circle = tuple[float, float, float]  # column, row and radius, in pixels


class Photo(NamedTuple):
    path: Path
    ball_kind: str  # "spl", "fifa", or "msl", which is plain yellow and neither sought nor refused
    balls: list[Circle]
    has_all_balls: bool
    robots: list[list[float]]  # left, top, right and bottom
    feet: list[Point] | None  # of the posts; None unless all are labelled

    @property
    def source(self) -> str:
        return self.path.name.partition("_")[0]

    def open(self) -> Image.Image:
        with Image.open(self.path) as image:
            return image.convert("RGB")


def _photo(folder: Path, labels: dict[str, Any]) -> Photo:
    path, has_all_balls = folder / "frames" / labels["file"], "balls" in labels["labelled"]
    if not path.is_file():
        raise TouchlineError(f"{path} is labelled, but missing")
    balls = labels["balls"] if has_all_balls else labels.get("balls", [])
    feet = labels["posts"] if "posts" in labels["labelled"] else None
    return Photo(path, labels.get("ball_kind", "spl"), balls, has_all_balls, labels.get("robots", []), feet)


def read_photos(folder: Path) -> list[Photo]:
    path = folder / "labels.json"
    try:
        return [_photo(folder, each) for each in read_json(path)["frames"]]
    except (KeyError, TypeError) as error:
        raise TouchlineError(f"cannot read the labels in {path}: {describe(error)}", "invalid") from None


def _read_argument(context: click.Context, parameter: click.Parameter, folder: Path) -> list[Photo]:
    try:
        return read_photos(folder)
    except TouchlineError as error:
        raise click.BadParameter(str(error)) from None


photos_argument = click.argument(
    "photos", metavar="DATA", type=click.Path(file_okay=False, path_type=Path), callback=_read_argument
)
