"""Requests that do not wait their turn in the session: the stop, and the held keys that keep it off."""

import asyncio

from touchline.tools.coaching.controls import Sticks
from touchline.tools.console.tabs import PageRequest


async def stop(request: PageRequest) -> None:
    request.tab.session.stop()


async def hold(request: PageRequest, keys: list[str], sticks: Sticks, teaching: bool) -> None:
    await asyncio.wrap_future(request.tab.session.hold(request.gesture, keys, sticks, teaching))


async def release(request: PageRequest) -> None:
    """Stops driving, as the page has lost the focus or turns to another robot."""
    await asyncio.wrap_future(request.tab.session.release())
