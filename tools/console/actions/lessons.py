"""Demonstrating an automaton on a robot, letting it try, and asking why."""

from typing import Any

from touchline.runtime import schema
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.client.trainer import Trainer
from touchline.tools.console.actions.library import rule_fields
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call, in_this_run


def _trainer(call: Call) -> Trainer:
    if call.seat.trainer is None:
        raise TouchlineError("start the lesson first")
    return call.seat.trainer


@action(root=schema.text())
async def start_lesson(call: Call, root: str) -> None:
    seat, folder = call.seat, call.console.setup.library

    def start(client: Client) -> None:
        seat.open_lesson(client, folder, str(parse_call(root)))
        client.take_over()

    await call.move(lambda client: in_this_run(client, start))


@action()
async def end_lesson(call: Call) -> None:
    seat = call.seat
    await seat.lane.run(seat.release)
    await seat.lane.run(seat.close_lesson)


@action(run=schema.text(), tick=schema.integer(), state=schema.text(), overruling=schema.boolean)
async def pick(call: Call, run: str, tick: int, state: str, overruling: bool) -> dict[str, Any]:
    """The sample is of the moment that the page showed."""
    trainer, seen = _trainer(call), call.robot.seen(run, tick)
    recording = await call.move(lambda _: trainer.respond(state, seen, overruling))
    return {
        "samples": [sample.id for sample in recording.samples],
        "contradicted": [sample.id for sample in recording.contradicted],
    }


@action()
async def try_out(call: Call) -> None:
    trainer = _trainer(call)
    await call.move(lambda _: trainer.try_out())


@action(paused=schema.boolean)
async def pause(call: Call, paused: bool) -> None:
    trainer = _trainer(call)
    await call.move(lambda _: trainer.pause(paused))


@action(run=schema.text(), tick=schema.integer())
async def why(call: Call, run: str, tick: int) -> dict[str, Any]:
    trainer, seen = _trainer(call), call.robot.seen(run, tick)

    def ask(_: Client) -> dict[str, Any]:
        trainer.seen = seen
        return rule_fields(trainer.why())

    return await call.seat.lane.run(ask)
