"""Statuses, pictures and graphs. A page asks again when it has drawn, so a hidden one asks for nothing."""

import asyncio
import time
from contextlib import suppress
from typing import Any, Literal

from touchline.runtime.automata.bundle import read_bundle
from touchline.tools.client import Client
from touchline.tools.coaching.remote import RemoteRobot
from touchline.tools.coaching.session import Session
from touchline.tools.console import graphs
from touchline.tools.console.camera import draw
from touchline.tools.console.matches import SimulatedMatch
from touchline.tools.console.tabs import PageRequest

LONGEST_WAIT = 0.2  # s; the age of a lost link must be seen to grow


async def hello(request: PageRequest) -> dict[str, Any]:
    setup = request.console.setup
    is_match = isinstance(setup.simulation, SimulatedMatch)
    return {"wait": setup.wait, "simulated": setup.simulation is not None, "match": is_match}


async def surroundings(request: PageRequest) -> dict[str, Any]:
    return await request.read(Client.surroundings)


def _report(session: Session, robot: RemoteRobot) -> dict[str, Any]:
    report = robot.report()
    pick = session.pick_on(robot, report["status"] and report["status"]["decision"])
    return report | {"mine": session.drives(robot), "pick": pick and pick._asdict()}


async def see(request: PageRequest) -> dict[str, Any]:
    with suppress(TimeoutError):
        async with asyncio.timeout(LONGEST_WAIT):
            await request.console.changed.wait()
    session, simulation = request.tab.session, request.console.setup.simulation
    return {
        "stamp": time.monotonic(),
        "robots": [_report(session, robot) for robot in session.robots.values()],
        "lesson": (lesson := session.lesson) and lesson.report(),
        "scene": simulation and simulation.scene(),
    }


async def picture(request: PageRequest, size: Literal[160, 320], live: bool = False) -> dict[str, Any] | None:
    camera, pictures = request.console.cameras[request.robot.name], request.tab.pictures
    if live:
        await asyncio.sleep(camera.until_due())
    fetched = await camera.client.run(lambda client: camera.fetch(client, size))
    if fetched is None:
        return None
    number = pictures[-1][0] + 1 if pictures else 0
    pictures.append((number, fetched))
    drawn = await camera.client.run(lambda client: draw(fetched, camera.vision))
    return drawn | {"number": number, "robot": request.robot.name}


async def robot_graph(request: PageRequest) -> dict[str, Any] | None:
    """The graph of what the robot really runs, which the library may not hold."""
    data = await request.read(Client.bundle)
    # Graphviz is not made for threads, so all drawing takes the library's thread.
    if data is None:
        outline = await request.read(Client.outline)
        return await request.console.library.run(lambda _: graphs.draw_outline(outline))

    def draw_bundle(_: object) -> dict[str, Any]:
        bundle = read_bundle(data)
        return graphs.draw_hierarchy(bundle["root"], bundle["automata"], {})

    return await request.console.library.run(draw_bundle)
