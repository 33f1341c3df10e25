"""Moving things about on the simulated field."""

from math import pi

from touchline.runtime import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call
from touchline.tools.console.simulation import Simulation
from touchline.tools.simulator.field import CARPET_HALF_LENGTH, CARPET_HALF_WIDTH

_x = schema.number(-CARPET_HALF_LENGTH, CARPET_HALF_LENGTH)
_y = schema.number(-CARPET_HALF_WIDTH, CARPET_HALF_WIDTH)


def _simulation(call: Call) -> Simulation:
    if call.console.setup.simulation is None:
        raise TouchlineError("only the field of `touchline coach --sim` can be arranged")
    return call.console.setup.simulation


@action(x=_x, y=_y)
async def place_ball(call: Call, x: float, y: float) -> None:
    _simulation(call).place_ball(x, y)


@action(number=schema.integer(), x=_x, y=_y)
async def place_blocker(call: Call, number: int, x: float, y: float) -> None:
    simulation = _simulation(call)
    schema.one_of(range(len(simulation.scene()["blockers"])))(number, "the blocker")
    simulation.place_blocker(number, x, y)


@action(name=schema.text(), x=_x, y=_y, heading=schema.number(-pi, pi))
async def place_robot(call: Call, name: str, x: float, y: float, heading: float) -> None:
    simulation = _simulation(call)
    simulation.place_robot(schema.one_of(simulation.endpoints)(name, "the robot"), Pose(x, y, heading))


@action()
async def reset_field(call: Call) -> None:
    _simulation(call).reset()
