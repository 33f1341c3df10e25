"""Teaching colours by clicking on a picture. The page keeps the clicks until they are sent."""

import asyncio
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from touchline.runtime.field import Field
from touchline.runtime.vision import Colour, ColourTable, Vision
from touchline.runtime.vision.taught import MAX_SAMPLES
from touchline.tools.client import Client
from touchline.tools.client.robot import Colours
from touchline.tools.console.camera import draw
from touchline.tools.console.tabs import PageRequest
from touchline.tools.frames.teaching import Sample, sample_at, teach_colours

Share = Annotated[float, Meta(ge=0, le=1)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Samples = Annotated[list[tuple[Byte, Byte, Byte, Byte]], Meta(max_length=MAX_SAMPLES)]


@lru_cache(maxsize=4)
def _claims(packed: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Which cells these clicks decide, and the class that they give each."""
    samples = _unpacked(packed)
    classes = claimed = np.frombuffer(teach_colours(samples).cells, np.uint8)
    if Colour.OTHER in packed[::4]:  # its cells look like those that no click reaches
        marked = [(colour or Colour.FIELD, y, u, v) for colour, y, u, v in samples]
        claimed = np.frombuffer(teach_colours(marked).cells, np.uint8)
    return claimed > 0, classes


def _cells(table: bytes | None) -> np.ndarray | np.uint8:
    return np.frombuffer(ColourTable.from_bytes(table).cells, np.uint8) if table else np.uint8(Colour.OTHER)


@lru_cache(maxsize=4)
def _taught(packed: bytes, held: Colours, uncovered: bytes | None) -> ColourTable:
    """These clicks in place of the robot's, laid over what else its table holds."""
    claimed, classes = _claims(packed)
    below = np.where(_claims(held.samples)[0], _cells(uncovered), _cells(held.table))
    return ColourTable(np.where(claimed, classes, below).tobytes())


@lru_cache(maxsize=4)
def _of_settings(client: Client, run: str | None) -> bytes | None:
    """Fetched once in a robot's `run`, as each preview may need it."""
    return client.colours_of_settings()


def _uncovered(client: Client, packed: bytes, held: Colours) -> bytes | None:
    """The table that shows again where one of the robot's clicks is taken back, if one is."""
    return None if packed.startswith(held.samples) else _of_settings(client, client.run)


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
    """What the robot would find with these clicks; or with its own, what it did find."""
    picture, packed = request.tab.shown(number), _packed(samples)
    held, field = request.console.cameras[request.robot.name].colours, request.robot.surroundings["field"]
    is_changed = (packed, picture.colours) != (held.samples, held.version)
    uncovered = await request.read(lambda client: _uncovered(client, packed, held))
    return await asyncio.to_thread(
        lambda: draw(
            picture, Vision(_taught(packed, held, uncovered), Field(**field)), own_findings=is_changed
        )
    )


async def robot_colours(request: PageRequest) -> list[Sample]:
    return _unpacked((await request.read(Client.colours)).samples)


async def send_colours(request: PageRequest, samples: Samples, everyone: bool) -> str:
    packed = _packed(samples)

    def send(client: Client) -> str:
        if not packed:
            client.set_colours(None)
            return "has forgotten the taught colours"
        held = client.colours()
        client.set_colours(_taught(packed, held, _uncovered(client, packed, held)).to_bytes(), packed)
        return "has the colours"

    return await request.change_each(send, everyone)


async def previous_colours(request: PageRequest, everyone: bool) -> str:
    def back(client: Client) -> str:
        client.previous_colours()
        return "has the colours that it had before"

    return await request.change_each(back, everyone)
