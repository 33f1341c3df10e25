"""Teaching colours by clicking on a picture. The page keeps the clicks until they are sent."""

import asyncio
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from touchline.runtime.vision import Colour, ColourTable, Vision
from touchline.runtime.vision.taught import MAX_SAMPLES
from touchline.tools.client import Client
from touchline.tools.console.camera import draw
from touchline.tools.console.tabs import PageRequest
from touchline.tools.frames.teaching import Sample, sample_at, teach_colours

Share = Annotated[float, Meta(ge=0, le=1)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Samples = Annotated[list[tuple[Byte, Byte, Byte, Byte]], Meta(max_length=MAX_SAMPLES)]


@lru_cache(maxsize=4)
def _taught(packed: bytes) -> ColourTable | None:
    return teach_colours(_unpacked(packed)) if packed else None


def _packed(samples: Samples) -> bytes:
    return b"".join(map(bytes, samples))


def _unpacked(packed: bytes) -> list[Sample]:
    return list(zip(packed[0::4], packed[1::4], packed[2::4], packed[3::4], strict=True))


async def sample_colour(request: PageRequest, number: int, x: Share, y: Share, colour: Colour) -> Sample:
    picture = request.tab.shown(number)
    column, row = (
        min(int(share * side), side - 1) for share, side in ((x, picture.width), (y, picture.height))
    )
    return sample_at(np.asarray(picture.frame), column, row, colour)


async def preview_colours(request: PageRequest, number: int, samples: Samples) -> dict[str, Any]:
    picture = request.tab.shown(number)
    drawn = await asyncio.to_thread(
        lambda: draw(picture, Vision(_taught(_packed(samples))), own_findings=True)
    )
    return drawn | {"number": number}


async def robot_colours(request: PageRequest) -> list[Sample]:
    return _unpacked((await request.read(Client.colours)).samples)


async def send_colours(request: PageRequest, samples: Samples, everyone: bool) -> str:
    packed = _packed(samples)
    table = await asyncio.to_thread(_taught, packed)

    def send(client: Client) -> str:
        client.set_colours(None if table is None else table.to_bytes(), packed)
        return "has the colours" if samples else "has forgotten the taught colours"

    return await request.change_each(send, everyone)


async def previous_colours(request: PageRequest) -> str:
    await request.change(Client.previous_colours)
    return "The robot has the colours that it had before."
