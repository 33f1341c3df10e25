"""Moving things about on the simulated field, and pausing a match."""

import asyncio
from math import pi
from typing import Annotated, Any

from msgspec import Meta

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point, Pose
from touchline.tools.console.matches import SimulatedMatch
from touchline.tools.console.simulation import Simulation
from touchline.tools.console.tabs import PageRequest

Heading = Annotated[float, Meta(ge=-pi, le=pi)]


def _simulation(request: PageRequest) -> Simulation | SimulatedMatch:
    if request.console.setup.simulation is None:
        raise TouchlineError("only the field of `touchline coach --sim` can be arranged")
    return request.console.setup.simulation


def _practice(request: PageRequest) -> Simulation:
    if not isinstance(simulation := _simulation(request), Simulation):
        raise TouchlineError("a match has no blockers, and cannot be reset")
    return simulation


def _match(request: PageRequest) -> SimulatedMatch:
    if not isinstance(simulation := request.console.setup.simulation, SimulatedMatch):
        raise TouchlineError("there is no match; start one with `touchline coach --match A B`")
    return simulation


def _on_carpet(request: PageRequest, x: float, y: float) -> Point:
    most_x, most_y = _simulation(request).field.carpet_corner
    return schema.number(-most_x, most_x)(x, "x"), schema.number(-most_y, most_y)(y, "y")


async def place_ball(request: PageRequest, x: float, y: float) -> None:
    await asyncio.to_thread(_simulation(request).place_ball, *_on_carpet(request, x, y))


async def place_blocker(request: PageRequest, number: int, x: float, y: float) -> None:
    simulation = _practice(request)
    schema.one_of(range(len(simulation.scene()["blockers"])))(number, "the blocker")
    simulation.place_blocker(number, *_on_carpet(request, x, y))


async def place_robot(request: PageRequest, name: str, x: float, y: float, heading: Heading) -> None:
    simulation, pose = _simulation(request), Pose(*_on_carpet(request, x, y), heading)
    await asyncio.to_thread(
        simulation.place_robot, schema.one_of(simulation.endpoints)(name, "the robot"), pose
    )


async def reset_field(request: PageRequest) -> None:
    _practice(request).reset()


async def pause_match(request: PageRequest, paused: bool) -> None:
    _match(request).live.paused = paused


async def set_speed(request: PageRequest, speed: float) -> None:
    _match(request).live.speed = speed


async def timeline(request: PageRequest) -> list[dict[str, Any]]:
    return _match(request).timeline()
