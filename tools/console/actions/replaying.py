"""Scrubbing through a recording, and turning its moments into corrections and samples."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from touchline.runtime import schema
from touchline.runtime.corrections import Choice
from touchline.runtime.corrections.correction import check_choice
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision import Vision
from touchline.tools.client import Client
from touchline.tools.console.actions.correcting import numbers
from touchline.tools.console.actions.registry import action
from touchline.tools.console.camera import draw
from touchline.tools.console.session import Call
from touchline.tools.learn.rules import value_in_words
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, Situation, fetch, situations


def _on_laptop(call: Call) -> dict[str, Path]:
    return {path.name: path for path in call.console.setup.recordings.expanduser().glob("*.rec")}


async def _on_robot(call: Call) -> dict[str, int]:
    with suppress(TouchlineError):  # those on the laptop open without a robot
        call.robot.require_link()
        return await call.robot.desk.run(Client.recordings)
    return {}


def _recording(call: Call) -> Recording:
    if call.tab.recording is None:
        raise TouchlineError("open a recording first")
    return call.tab.recording


async def _situations(call: Call, tick: int) -> list[Situation]:
    recording, tab = _recording(call), call.tab
    if tab.situations is None:
        tab.situations = asyncio.create_task(
            asyncio.to_thread(situations, recording, call.console.setup.trust)
        )
    return (await tab.situations).get(tick, [])


@action()
async def recordings(call: Call) -> dict[str, list[str]]:
    """Newest first."""
    on_robot = await _on_robot(call)
    return {"robot": list(on_robot)[::-1], "laptop": sorted(_on_laptop(call).keys() - on_robot, reverse=True)}


@action(name=schema.text())
async def open_recording(call: Call, name: str) -> dict[str, Any]:
    """One that the robot has is first copied to the laptop, or brought up to date there."""

    def copy() -> Path:
        with call.robot.connect() as client:  # its own, because a long copy must not hold corrections up
            return fetch(client, call.console.setup.recordings.expanduser(), name)

    if name in await _on_robot(call):
        path = await asyncio.to_thread(copy)
    elif name in (known := _on_laptop(call)):
        path = known[name]
    else:
        raise schema.unknown("recording", name, known)
    recording = await asyncio.to_thread(Recording, path)
    call.tab.recording, call.tab.situations = recording, None
    events = [each._asdict() for each in recording.stretches]
    events += [
        {key: each[key] for key in ("tick", "point", "choice", "source")} for each in recording.decisions
    ]
    return {
        "name": name,
        "first": recording.first_tick,
        "last": recording.last_tick,
        "duration": recording.duration,
        "cut_short": recording.unread > 0,
        "events": [
            each | {"seconds": recording.seconds(each["tick"])}
            for each in sorted(events, key=lambda each: each["tick"])
        ],
    }


@action(tick=schema.integer())
async def moment(call: Call, tick: int) -> dict[str, Any]:
    recording = _recording(call)

    def read() -> dict[str, Any]:
        _, seconds, status, picture, *_ = recording.at(tick)
        return {
            "tick": tick,
            "seconds": seconds,
            "status": status,
            "picture": picture and draw(picture, Vision()),
        }

    return await asyncio.to_thread(read)


@action(tick=schema.integer(), point=schema.name, choice=check_choice)
async def correct_moment(call: Call, tick: int, point: str, choice: Choice) -> str:
    """The situation is that of the decision on show, whichever point is corrected in it."""
    correction = _recording(call).correction(tick, choice)._replace(point=point, created=time.time())
    ids = await call.change(lambda client: client.import_corrections([correction]))
    return f"Stored correction {ids[0]} on {call.robot.name}: {point} {choice}."


@action(tick=schema.integer())
async def past_situations(call: Call, tick: int) -> dict[str, Any]:
    """What each automaton saw and chose, with the states that the library's one of that name has."""
    found, entries = await _situations(call, tick), await call.console.library.run(Library.entries)
    return {
        "tick": tick,
        "situations": [
            each._asdict()
            | {
                "values": [(name, value_in_words(value)) for name, value in each.values.items()],
                "states": entries[each.automaton].definition["states"][1:]
                if each.automaton in entries
                else [],
            }
            for each in found
        ],
    }


@action(tick=schema.integer(), level=schema.integer(), to=schema.text())
async def sample_moment(call: Call, tick: int, level: int, to: str) -> str:
    found = await _situations(call, tick)
    situation = found[schema.one_of(range(len(found)))(level, "the level")]
    samples = await call.console.library.run(lambda library: situation.teach(library, to))
    stored = numbers("sample", [sample.id for sample in samples])
    return f"Stored {stored} for {situation.automaton}. Save it under Teach, and send it again."
