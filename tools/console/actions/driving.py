"""Stopping, taking over, walking and kicking."""

from touchline.runtime import schema
from touchline.runtime.bridge import Kick
from touchline.tools.client import Client
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call, in_this_run


@action()
async def stop(call: Call) -> None:
    """Every robot: there is no time to choose one."""
    for robot in call.console.robots.values():
        robot.stop()


@action()
async def go(call: Call) -> None:
    await call.move(Client.go)


@action()
async def take_over(call: Call) -> None:
    await call.move(Client.take_over)


@action()
async def release(call: Call) -> None:
    """The page has lost the focus, or turns to another robot."""
    seat = call.seat
    seat.pulses += 1
    await seat.lane.run(seat.release)
    call.robot.refresh()


@action(strength=schema.one_of(list(Kick)))
async def kick(call: Call, strength: Kick) -> None:
    await call.move(lambda client: client.kick(strength))


@action(
    walk=schema.list_of(schema.number(-10, 10), 3, 3),
    look=schema.or_none(schema.list_of(schema.number(-3, 3), 2, 2)),
    teaching=schema.boolean,
)
async def pulse(call: Call, walk: list[float], look: list[float] | None, teaching: bool) -> None:
    """What the coach holds down. Each one renews the robot's order once."""
    seat = call.seat
    seat.pulses += 1
    number = seat.pulses

    def renew(client: Client) -> None:
        if number != seat.pulses or not seat.drives:
            return
        if teaching and seat.trainer is not None and seat.robot.status is not None:
            seat.trainer.seen = seat.robot.status
            seat.trainer.renew()
        else:
            client.drive(walk[0], walk[1], walk[2], None if look is None else (look[0], look[1]))

    await seat.move(renew, call.is_fresh)


@action(waiting=schema.boolean)
async def attend(call: Call, waiting: bool) -> None:
    """Have the robot hold its decisions. That lapses two seconds after the page last asked."""
    wait, lease = call.console.setup.wait, 2.0 if waiting else 0.0
    await call.robot.desk.run(lambda client: in_this_run(client, lambda _: client.attend(wait, lease)))
