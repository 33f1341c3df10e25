"""Pictures and raw camera dumps as YUYV frames. Colours are full-range BT.601, as in JPEG."""

import re
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from touchline.runtime.errors import TouchlineError

Pixels = NDArray[np.uint8]
Size = tuple[int, int]  # width, height

MAX_SIDE = 4096
PICTURE_SUFFIXES, RAW_SUFFIXES = (".png", ".jpg", ".jpeg"), (".yuyv", ".yuv", ".yuy2", ".yuv422")
CAMERA_SIZES = [(160, 120), (320, 240), (640, 480), (1280, 960)]
SIZE = re.compile(r"(?<![0-9])([0-9]{1,5})[xX]([0-9]{1,5})(?![0-9])")


def to_yuyv(yuv: Pixels) -> Pixels:
    """Packs (height, width, 3) pixels into a frame. An odd width gains a copy of its last column."""
    yuv = np.pad(yuv, ((0, 0), (0, yuv.shape[1] % 2), (0, 0)), "edge")
    chroma = (yuv[:, 0::2, 1:].astype(np.uint16) + yuv[:, 1::2, 1:] + 1) // 2
    return np.stack([yuv[..., 0], chroma.reshape(len(yuv), -1).astype(np.uint8)], -1)


def to_yuv(frame: Pixels) -> Pixels:
    return np.stack([frame[..., 0], frame[:, 0::2, 1].repeat(2, 1), frame[:, 1::2, 1].repeat(2, 1)], -1)


def to_frame(picture: Image.Image) -> Pixels:
    return to_yuyv(np.asarray(picture.convert("YCbCr")))


def to_picture(frame: Pixels) -> Image.Image:
    return Image.merge("YCbCr", Image.fromarray(to_yuv(frame)).split()).convert("RGB")


def read_frame(path: Path, raw_size: Size | None = None, yuv_channels: bool = False) -> Pixels:
    """Reads a picture or a raw file as a YUYV frame.

    `yuv_channels` says that a picture's red, green and blue hold Y, U and V, as some teams log them.
    """
    try:
        if path.suffix.lower() in RAW_SUFFIXES or (raw_size and path.suffix.lower() not in PICTURE_SUFFIXES):
            return _read_raw(path, raw_size)
        picture = _read_picture(path)
    except UnidentifiedImageError:
        raise TouchlineError(
            f"{path} is not a PNG or JPEG picture, or is cut short; for raw YUYV, give its size"
        ) from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TouchlineError(f"{path} is too large: a side's limit is {MAX_SIDE} pixels", "limit") from None
    except (OSError, SyntaxError, ValueError) as error:  # Pillow reports damage as any of these
        raise TouchlineError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return to_yuyv(np.asarray(picture)) if yuv_channels else to_frame(picture)


def _check_size(path: Path, width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise TouchlineError(f"{path} has {width}x{height} pixels; a side must be 1 to {MAX_SIDE}", "limit")


def _read_picture(path: Path) -> Image.Image:
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),  # about damaged EXIF
        warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
        Image.open(path, formats=("PNG", "JPEG")) as stored,
    ):
        _check_size(path, *stored.size)
        picture = ImageOps.exif_transpose(stored)
        assert picture is not None
    # What is transparent shows nothing, whatever colour is stored under it.
    black = Image.new("RGBA", picture.size, "black")
    shown = Image.alpha_composite(black, picture.convert("RGBA")).convert("RGB")
    red, green, blue = shown.split()
    if red == green == blue:
        raise TouchlineError(f"{path} is all grey or transparent, and vision finds things by their colour")
    return shown


def _read_raw(path: Path, given: Size | None) -> Pixels:
    length = path.stat().st_size
    named = [(int(width), int(height)) for width, height in SIZE.findall(path.stem)]
    sizes = [given] if given else named or CAMERA_SIZES
    for width, height in sizes:
        if 2 * width * height == length and width % 2 == 0:
            _check_size(path, width, height)
            return np.fromfile(path, np.uint8).reshape(height, width, 2)
    tried = " or ".join(f"{width}x{height}" for width, height in sizes)
    raise TouchlineError(
        f"{path} has {length:,} bytes, which is not one YUYV frame of {tried}: "
        "give its size, with an even width and two bytes a pixel"
    )
