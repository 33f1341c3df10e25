"""Teaching a patterned ball by clicking on it. The page keeps the clicks, in base64, until they are sent."""

import asyncio
from base64 import b64encode
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from touchline.runtime.field import Field
from touchline.runtime.vision import Vision
from touchline.runtime.vision.taught import CLICK_BYTES, MAX_CLICKS
from touchline.tools.ball.teaching import Click, click_at, pack_clicks, teach_ball, unpack_clicks
from touchline.tools.client import Client
from touchline.tools.console.actions.colours import Share
from touchline.tools.console.camera import data_url
from touchline.tools.console.tabs import PageRequest
from touchline.tools.frames.pictures import to_picture, to_yuv, to_yuyv

Packed = Annotated[bytes, Meta(min_length=CLICK_BYTES, max_length=CLICK_BYTES)]
Clicks = Annotated[list[Packed], Meta(max_length=MAX_CLICKS)]


@lru_cache(maxsize=4)
def _taught(samples: bytes) -> bytes | None:
    return teach_ball(unpack_clicks(samples)) if samples else None


def _for_page(click: Click) -> dict[str, Any]:
    photo = data_url(to_picture(click.frame), "jpeg")
    return {"is_ball": click.is_ball, "packed": b64encode(pack_clicks([click])).decode(), "photo": photo}


async def click_ball(request: PageRequest, number: int, x: Share, y: Share, is_ball: bool) -> dict[str, Any]:
    picture = request.tab.shown(number)
    place = x * picture.width - 0.5, y * picture.height - 0.5
    return _for_page(await asyncio.to_thread(click_at, picture.frame, *place, is_ball))


async def preview_ball(request: PageRequest, number: int, clicks: Clicks) -> list[float] | None:
    """The ball that these clicks would find in a picture, in pixels of the whole frame."""
    picture, field = request.tab.shown(number), Field(**request.robot.surroundings["field"])
    vision = Vision(field=field._replace(ball_look="patterned"))
    vision.use_ball(await asyncio.to_thread(_taught, b"".join(clicks)))
    # Doubled, since a small frame with no pose gets one look, and the robot's own gets more.
    ball = vision.see(to_yuyv(to_yuv(np.asarray(picture.frame)).repeat(2, 0).repeat(2, 1)).data).ball
    return None if ball is None else [each * picture.step / 2 for each in ball[:3]]


async def robot_ball(request: PageRequest) -> list[dict[str, Any]]:
    return [_for_page(click) for click in unpack_clicks((await request.read(Client.ball)).samples)]


async def send_ball(request: PageRequest, clicks: Clicks, everyone: bool) -> str:
    samples = b"".join(clicks)
    weights = await asyncio.to_thread(_taught, samples)

    def send(client: Client) -> str:
        client.set_ball(weights, samples)
        return "has the ball" if clicks else "has forgotten the taught ball"

    return await request.change_each(send, everyone)


async def previous_ball(request: PageRequest, everyone: bool) -> str:
    def back(client: Client) -> str:
        client.previous_ball()
        return "has the ball that it had before"

    return await request.change_each(back, everyone)
