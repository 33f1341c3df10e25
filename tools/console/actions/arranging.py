"""Moving things about on the simulated field."""

from math import pi
from typing import Annotated

from msgspec import Meta

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.console.simulation import Simulation
from touchline.tools.console.tabs import PageRequest
from touchline.tools.simulator.field import CARPET_HALF_LENGTH, CARPET_HALF_WIDTH

X = Annotated[float, Meta(ge=-CARPET_HALF_LENGTH, le=CARPET_HALF_LENGTH)]
Y = Annotated[float, Meta(ge=-CARPET_HALF_WIDTH, le=CARPET_HALF_WIDTH)]
Heading = Annotated[float, Meta(ge=-pi, le=pi)]


def _simulation(request: PageRequest) -> Simulation:
    if request.console.setup.simulation is None:
        raise TouchlineError("only the field of `touchline coach --sim` can be arranged")
    return request.console.setup.simulation


async def place_ball(request: PageRequest, x: X, y: Y) -> None:
    _simulation(request).place_ball(x, y)


async def place_blocker(request: PageRequest, number: int, x: X, y: Y) -> None:
    simulation = _simulation(request)
    schema.one_of(range(len(simulation.scene()["blockers"])))(number, "the blocker")
    simulation.place_blocker(number, x, y)


async def place_robot(request: PageRequest, name: str, x: X, y: Y, heading: Heading) -> None:
    simulation = _simulation(request)
    simulation.place_robot(schema.one_of(simulation.endpoints)(name, "the robot"), Pose(x, y, heading))


async def reset_field(request: PageRequest) -> None:
    _simulation(request).reset()
