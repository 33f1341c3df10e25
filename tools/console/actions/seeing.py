"""Statuses, pictures and graphs. A page asks again when it has drawn, so a hidden one asks for nothing."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from touchline.runtime import schema
from touchline.runtime.automata.bundle import read_bundle
from touchline.tools.client import Client
from touchline.tools.console import graphs
from touchline.tools.console.actions.registry import action
from touchline.tools.console.camera import draw
from touchline.tools.console.session import Call

LONGEST_WAIT = 0.2  # s; the age of a lost link must be seen to grow


@action()
async def hello(call: Call) -> dict[str, Any]:
    return {"wait": call.console.setup.wait, "simulated": call.console.setup.simulation is not None}


@action()
async def surroundings(call: Call) -> dict[str, Any]:
    return await call.robot.desk.run(Client.surroundings)


@action()
async def see(call: Call) -> dict[str, Any]:
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT):
            await call.console.changed.wait()
    seat, simulation = call.seat, call.console.setup.simulation
    root = seat.trainer and seat.trainer.root
    robots = [
        robot.report() | {"mine": seat.drives(robot), "lesson": root if robot in seat.pupils else None}
        for robot in call.console.robots.values()
    ]
    return {"stamp": time.monotonic(), "robots": robots, "scene": simulation and simulation.scene()}


@action(size=schema.one_of([160, 320]))
async def picture(call: Call, size: int) -> dict[str, Any] | None:
    camera, pictures = call.robot.camera, call.tab.pictures
    fetched = await camera.lane.run(lambda client: camera.fetch(client, size))
    if fetched is None:
        return None
    number = pictures[-1][0] + 1 if pictures else 0
    pictures.append((number, fetched))
    return await camera.lane.run(lambda client: draw(fetched, camera.vision)) | {"number": number}


@action()
async def robot_graph(call: Call) -> dict[str, Any] | None:
    """Of what the robot really runs, which the library may not hold."""
    data = await call.robot.desk.run(Client.bundle)
    # Graphviz is not made for threads, so all drawing takes the library's lane.
    if data is None:
        outline = await call.robot.desk.run(Client.outline)
        return await call.console.library.run(lambda _: graphs.draw_outline(outline))

    def draw_bundle(_: object) -> dict[str, Any]:
        bundle = read_bundle(data)
        return graphs.draw_hierarchy(bundle["root"], bundle["automata"], {})

    return await call.console.library.run(draw_bundle)
