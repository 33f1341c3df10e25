"""Teaching colours by clicking on a picture. The page keeps the clicks until they are sent."""

import asyncio
from functools import lru_cache
from typing import Any

from touchline.runtime import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision import Colour, ColourTable, Vision
from touchline.runtime.vision.taught import MAX_SAMPLES
from touchline.tools.client import Client
from touchline.tools.client.robot import Picture
from touchline.tools.console.actions.registry import action
from touchline.tools.console.camera import draw, frame_of
from touchline.tools.console.session import Call
from touchline.tools.frames.teaching import Sample, sample_at, teach_colours

_samples = schema.list_of(schema.list_of(schema.integer(0, 255), 4, 4), MAX_SAMPLES)


@lru_cache(maxsize=4)
def _taught(packed: bytes) -> ColourTable | None:
    return teach_colours(_unpacked(packed)) if packed else None


def _packed(samples: list[list[int]]) -> bytes:
    return b"".join(map(bytes, samples))


def _unpacked(packed: bytes) -> list[Sample]:
    return list(zip(packed[0::4], packed[1::4], packed[2::4], packed[3::4], strict=True))


def _shown(call: Call, number: int) -> Picture:
    if (picture := dict(call.tab.pictures).get(number)) is None:
        raise TouchlineError("that picture is gone; take a new one")
    return picture


@action(number=schema.integer(), x=schema.number(0, 1), y=schema.number(0, 1), colour=schema.integer(0, 5))
async def sample_colour(call: Call, number: int, x: float, y: float, colour: int) -> Sample:
    picture = _shown(call, number)
    column, row = (
        min(int(share * side), side - 1) for share, side in ((x, picture.width), (y, picture.height))
    )
    return sample_at(frame_of(picture), column, row, Colour(colour))


@action(number=schema.integer(), samples=_samples)
async def preview_colours(call: Call, number: int, samples: list[list[int]]) -> dict[str, Any]:
    picture = _shown(call, number)
    drawn = await asyncio.to_thread(
        lambda: draw(picture, Vision(_taught(_packed(samples))), own_findings=True)
    )
    return drawn | {"number": number}


@action()
async def robot_colours(call: Call) -> list[Sample]:
    return _unpacked((await call.robot.desk.run(Client.colours)).samples)


@action(samples=_samples, everyone=schema.boolean)
async def send_colours(call: Call, samples: list[list[int]], everyone: bool) -> str:
    packed = _packed(samples)
    table = await asyncio.to_thread(_taught, packed)

    def send(client: Client) -> str:
        client.set_colours(None if table is None else table.to_bytes(), packed)
        return "has the colours" if samples else "has forgotten the taught colours"

    return await call.change_each(send, everyone)


@action()
async def previous_colours(call: Call) -> str:
    await call.change(Client.previous_colours)
    return "The robot has the colours that it had before."
