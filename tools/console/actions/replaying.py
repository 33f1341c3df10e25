"""Scrubbing through a recording, and turning its moments into corrections and samples."""

import asyncio
from contextlib import suppress
from operator import methodcaller
from pathlib import Path
from typing import Any

from touchline.runtime.corrections import Choice
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision import Vision
from touchline.tools.client import Client
from touchline.tools.console.camera import draw
from touchline.tools.console.catalogue import date_and_length, date_in, goals
from touchline.tools.console.tabs import PageRequest
from touchline.tools.learn.rules import value_in_words
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, Situation, fetch, situations

DATED_AT_ONCE = 5  # recordings on a robot, for each listing; a date costs one piece of the file


def _on_laptop(request: PageRequest) -> dict[str, Path]:
    return {path.name: path for path in expanded(request.console.setup.recordings).glob("*.rec")}


async def _on_robot(request: PageRequest) -> dict[str, int]:
    with suppress(TouchlineError):  # those on the laptop open without a robot
        request.robot.require_link()
        return await request.read(Client.recordings)
    return {}


def _recording(request: PageRequest) -> Recording:
    if request.tab.recording is None:
        raise TouchlineError("open a recording first")
    return request.tab.recording


async def _situations(request: PageRequest, tick: int) -> list[Situation]:
    recording, tab = _recording(request), request.tab
    if tab.situations is None:
        tab.situations = asyncio.create_task(
            asyncio.to_thread(situations, recording, request.console.setup.trust)
        )
    return (await tab.situations).get(tick, [])


async def recordings(request: PageRequest) -> dict[str, list[dict[str, Any]]]:
    """The recordings on the robot and on the laptop, newest first. Only a whole copy has a known length."""
    on_robot, on_laptop = await _on_robot(request), _on_laptop(request)
    dates = request.console.recording_dates
    for name in [name for name in reversed(on_robot) if name not in dates][:DATED_AT_ONCE]:
        with suppress(TouchlineError):  # the robot has made room meanwhile
            beginning = await request.read(methodcaller("ask", "read_recording", name=name))
            dates[name] = date_in(beginning["data"])

    def entry(name: str) -> dict[str, Any]:
        size, date, seconds = 0, dates.get(name), None
        with suppress(KeyError, OSError):
            date, seconds = date_and_length(on_laptop[name], size := on_laptop[name].stat().st_size)
        whole = size >= on_robot.get(name, 0)
        return {
            "name": name,
            "date": date,
            "seconds": seconds if whole else None,
            "bytes": on_robot.get(name, size),
        }

    return await asyncio.to_thread(
        lambda: {
            "robot": list(map(entry, reversed(on_robot))),
            "laptop": sorted(
                map(entry, on_laptop.keys() - on_robot), key=lambda each: (-(each["date"] or 0), each["name"])
            ),
        }
    )


async def open_recording_at(request: PageRequest, tick: int) -> dict[str, Any]:
    """Opens the robot's newest recording that had begun by this tick."""
    for name in reversed(names := list(await _on_robot(request))):
        if (opened := await open_recording(request, name))["first"] <= tick or name == names[0]:
            return opened
    raise TouchlineError(f"{request.robot.name} has no recording")


async def open_recording(request: PageRequest, name: str) -> dict[str, Any]:
    """Opens a recording. One that the robot has is first copied to the laptop, or brought up to date."""

    def copy() -> Path:
        with request.robot.connect() as client:  # its own, because a long copy must not hold corrections up
            return fetch(client, expanded(request.console.setup.recordings), name)

    if name in await _on_robot(request):
        path = await asyncio.to_thread(copy)
    elif name in (known := _on_laptop(request)):
        path = known[name]
    else:
        raise schema.unknown("recording", name, known)
    recording = await asyncio.to_thread(Recording, path)
    events = [each._asdict() for each in recording.stretches] + await asyncio.to_thread(goals, recording)
    events += [
        {key: each[key] for key in ("tick", "point", "choice", "source")} for each in recording.decisions
    ]
    request.tab.recording, request.tab.situations = recording, None  # only now will the page show it
    return {
        "name": name,
        "date": recording.date,
        "first": recording.first_tick,
        "last": recording.last_tick,
        "duration": recording.duration,
        "cut_short": recording.unread > 0,
        "events": [
            each | {"seconds": recording.seconds(each["tick"])}
            for each in sorted(events, key=lambda each: each["tick"])
        ],
    }


async def moment(request: PageRequest, tick: int) -> dict[str, Any]:
    recording = _recording(request)

    def read() -> dict[str, Any]:
        _, seconds, status, picture, *_ = recording.at(tick)
        return {
            "tick": tick,
            "seconds": seconds,
            "status": status,
            "picture": picture and draw(picture, Vision()),
        }

    return await asyncio.to_thread(read)


async def correct_moment(request: PageRequest, tick: int, point: str, choice: Choice) -> str:
    """Stores a correction in the situation of the decision on show, whichever point it corrects."""
    if (decision := (await asyncio.to_thread(_recording(request).at, tick)).decision) is None:
        raise TouchlineError("nothing had been decided by then")
    return await request.do(request.tab.hindsight.correct, decision=decision, point=point, choice=choice)


async def past_situations(request: PageRequest, tick: int) -> dict[str, Any]:
    """What each automaton saw and chose, with the states that the library's one of that name has."""
    found, entries = await _situations(request, tick), await request.console.library.run(Library.entries)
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


async def sample_moment(request: PageRequest, tick: int, level: int, to: str) -> str:
    found = await _situations(request, tick)
    situation = found[schema.one_of(range(len(found)))(level, "the level")]
    moment = _recording(request).path, tick, level
    return await request.do(request.tab.hindsight.sample, moment=moment, situation=situation, to=to)


async def undo_moment(request: PageRequest) -> str:
    return await request.do(request.tab.hindsight.undo)
