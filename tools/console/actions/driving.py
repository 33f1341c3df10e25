"""Stopping, taking over, walking and kicking."""

from touchline.runtime import schema
from touchline.runtime.bridge import Kick
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call


@action()
async def stop(call: Call) -> None:
    call.console.stop()


@action(everyone=schema.boolean)
async def go(call: Call, everyone: bool) -> str:
    async def start(each: Call) -> str:
        await each.move(lambda: each.seat.client(each.robot).go())
        return "plays"

    return await call.for_each(start, everyone)


@action(teaching=schema.boolean)
async def take_over(call: Call, teaching: bool) -> None:
    robots = call.company if teaching else [call.robot]
    await call.move(lambda: call.seat.take_over(robots), robots)


@action()
async def release(call: Call) -> None:
    """The page has lost the focus, or turns to another robot."""
    call.seat.pulses += 1
    await call.seat.run(call.seat.release)


@action(strength=schema.one_of(list(Kick)))
async def kick(call: Call, strength: Kick) -> None:
    await call.move(lambda: call.seat.client(call.robot).kick(strength))


@action(
    walk=schema.list_of(schema.number(-10, 10), 3, 3),
    look=schema.or_none(schema.list_of(schema.number(-3, 3), 2, 2)),
    teaching=schema.boolean,
)
async def pulse(call: Call, walk: list[float], look: list[float] | None, teaching: bool) -> None:
    """What the coach holds down. Each one renews the order once. A lesson needs all of its robots."""
    seat, robot = call.seat, call.robot
    robots = call.company if teaching else [robot]
    seat.pulses += 1
    number = seat.pulses

    def renew() -> None:
        if number != seat.pulses or not all(map(seat.drives, robots)):
            return
        if teaching and seat.trainer is not None and robot in seat.pupils:
            seat.trainer.renew()
        else:
            seat.client(robot).drive(walk[0], walk[1], walk[2], None if look is None else (look[0], look[1]))

    await seat.move(robots, renew, call.is_fresh)
