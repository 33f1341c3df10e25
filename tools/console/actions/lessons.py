"""Demonstrating an automaton on one robot or several, letting it try, and asking why."""

import asyncio
from typing import Any

from touchline.runtime import schema
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import players_in
from touchline.tools.client import Client
from touchline.tools.console.actions.library import rule_fields
from touchline.tools.console.actions.registry import action
from touchline.tools.console.robot import Robot
from touchline.tools.console.session import Call


async def _group(call: Call, level: int) -> list[Robot]:
    """The linked robots of the shown robot's group, this far below the whole team."""
    call.robot.require_link()
    robots = [robot for robot in call.console.robots.values() if robot.is_linked]
    answers = await asyncio.gather(*(robot.desk.run(Client.surroundings) for robot in robots))
    own = answers[robots.index(call.robot)]
    paths = {player: path[:level] for path, player in players_in(own["formation"])}
    return [
        robot
        for robot, each in zip(robots, answers, strict=True)
        if each is own or (len(paths) > 1 and each["formation"] == own["formation"])
        if paths[each["player"]] == paths[own["player"]]
    ]


@action(root=schema.text(), everyone=schema.boolean, level=schema.or_none(schema.integer()))
async def start_lesson(call: Call, root: str, everyone: bool, level: int | None) -> None:
    """`level` is for a controller."""
    seat, pupils = call.seat, [call.robot]
    if level is not None:
        pupils = await _group(call, level)
    elif everyone:
        pupils = list(call.console.robots.values())

    def start() -> None:
        seat.open_lesson(pupils, call.console.setup.library, str(parse_call(root)), level or 0)
        try:
            seat.take_over(pupils)
        except TouchlineError:
            seat.close_lesson()
            raise

    await call.move(start, pupils)


@action()
async def end_lesson(call: Call) -> None:
    await call.seat.run(call.seat.close_lesson)


@action(run=schema.text(), tick=schema.integer(), state=schema.text(), overruling=schema.boolean)
async def pick(call: Call, run: str, tick: int, state: str, overruling: bool) -> dict[str, Any]:
    """The sample is of the moment that the page showed."""
    seen = call.robot.seen(run, tick)
    recording = await call.move(
        lambda: call.seat.teacher(call.robot).respond(state, seen, overruling), call.company
    )
    return {
        "samples": [sample.id for sample in recording.samples],
        "contradicted": [sample.id for sample in recording.contradicted],
    }


@action()
async def try_out(call: Call) -> None:
    await call.move(lambda: call.seat.teacher(call.robot).try_out(), call.company)


@action(paused=schema.boolean)
async def pause(call: Call, paused: bool) -> None:
    await call.move(lambda: call.seat.teacher(call.robot).pause(paused), call.company)


@action(run=schema.text(), tick=schema.integer())
async def why(call: Call, run: str, tick: int) -> dict[str, Any]:
    seen = call.robot.seen(run, tick)

    def ask() -> dict[str, Any]:
        trainer = call.seat.teacher(call.robot)
        trainer.seen = seen
        return rule_fields(trainer.why())

    return await call.seat.run(ask)
