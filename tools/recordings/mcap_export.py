"""A recording as MCAP, with JSON messages and JPEG pictures, for Foxglove, PlotJuggler and the like."""

from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from mcap.writer import Writer

from touchline.runtime import VERSION
from touchline.runtime.data.files import replacing
from touchline.tools.frames.pictures import to_picture
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.ticks import Tick

Schema = dict[str, Any]
NUMBER, WHOLE, TEXT, FLAG = ({"type": kind} for kind in ("number", "integer", "string", "boolean"))


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _numbers(names: str) -> Schema:
    return _object(**dict.fromkeys(names.split(), NUMBER))


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_STAMP = _object(sec=WHOLE, nsec=WHOLE)
_SEEN = _numbers("column row x y")
# By topic: the schema's name, and the schema. A value that is unknown is left out of its message.
TOPICS: dict[str, tuple[str, Schema]] = {
    "/camera": (
        "foxglove.CompressedImage",
        _object(timestamp=_STAMP, frame_id=TEXT, data=TEXT | {"contentEncoding": "base64"}, format=TEXT),
    ),
    "/senses": (
        "touchline.Senses",
        _object(
            camera=_numbers("x y height yaw pitch roll horizontal_view vertical_view"),
            odometry=_numbers("x y heading"),
            busy=FLAG,
            fallen=FLAG,
            battery=NUMBER,
            temperature=NUMBER,
            button=FLAG,
            fault=TEXT,
        ),
    ),
    "/sight": (
        "touchline.Sight",
        _object(
            ball=_SEEN,
            posts=_list(_object(colour=TEXT, **_SEEN["properties"])),
            robots=_list(_object(jersey=TEXT, width=NUMBER, **_SEEN["properties"])),
            free_rows=_list(WHOLE),
        ),
    ),
    "/tick": (
        "touchline.Tick",
        _object(
            tick=WHOLE,
            driver=TEXT,
            activity=TEXT,
            walk=_numbers("forward sideways turn"),
            look=_numbers("yaw pitch"),
            kick=TEXT,
            foot=TEXT,
            posture=TEXT,
            ball=_numbers("x y age"),
        ),
    ),
    "/decision": (
        "touchline.Decision",
        _object(
            tick=WHOLE,
            point=TEXT,
            slots=_list(NUMBER),
            goal_slot=WHOLE,
            proposal=TEXT,
            choice=TEXT,
            source=TEXT,
            correction=WHOLE,
            similarity=NUMBER,
        ),
    ),
    "/status": (
        "touchline.Status",
        _object(
            reason=TEXT, coach=TEXT, corrections=WHOLE, tick_seconds=NUMBER, late_ticks=WHOLE, last_error=TEXT
        ),
    ),
    "/command": ("touchline.Command", _object(client=TEXT, command=TEXT, arguments=TEXT)),
}


def _json(value: Any) -> bytes:
    return orjson.dumps(value, lambda data: f"({len(data)} bytes)", orjson.OPT_NON_STR_KEYS)


def _known(message: Any) -> Any:
    """Without the fields that are None or NaN, for which the schemas have no type."""
    if not isinstance(message, dict):
        return message
    return {key: _known(each) for key, each in message.items() if each is not None and each == each}


def _named(names: str, values: Any) -> dict[str, Any] | None:
    return None if values is None else dict(zip(names.split(), values, strict=False))


def _seen(thing: Any) -> dict[str, Any]:
    return {"column": thing.column, "row": thing.row} | (_named("x y", thing.position) or {})


def _messages(tick: Tick, stamp: int) -> Iterator[tuple[str, Any]]:
    for event in tick.inputs:
        if event[0] == "command":
            yield "/command", {"client": event[2], "command": event[3], "arguments": _json(event[4]).decode()}
    senses, sight, outcome, picture = tick.senses, tick.sight, tick.outcome, tick.picture
    poses = {"camera": senses.camera._asdict(), "odometry": senses.odometry._asdict()}
    yield "/senses", senses._asdict() | poses | {"sightings": None}  # /sight has them
    if sight is not None:
        posts = [{"colour": post.colour} | _seen(post) for post in sight.posts]
        robots = [_known({"jersey": each.jersey, "width": each.width}) | _seen(each) for each in sight.robots]
        ball, rows = sight.ball and _seen(sight.ball), sight.rows.tolist()
        yield "/sight", {"ball": ball, "posts": posts, "robots": robots, "free_rows": rows}
    if picture is not None:
        to_picture(np.asarray(picture.frame)).save(jpeg := BytesIO(), "JPEG", quality=90)
        time, data = _named("sec nsec", divmod(stamp, 10**9)), b64encode(jpeg.getvalue()).decode()
        yield "/camera", {"timestamp": time, "frame_id": "camera", "data": data, "format": "jpeg"}
    motion = {
        "walk": _named("forward sideways turn", outcome.walk),
        "look": _named("yaw pitch", outcome.look),
    }
    yield "/tick", {"tick": tick.number, "ball": _named("x y age", tick.ball)} | outcome._asdict() | motion
    if tick.status is not None:
        yield "/status", tick.status


def _decisions(recording: Recording) -> dict[int, list[tuple[str, Any]]]:
    by_tick: dict[int, list[tuple[str, Any]]] = {}
    for each in recording.decisions:
        typed: dict[str, Any] = {"proposal": str(each["proposal"]), "choice": str(each["choice"])}
        if "slots" in each:
            typed["slots"] = [-1.0 if slot is None else slot for slot in each["slots"]]
        by_tick.setdefault(each["tick"], []).append(("/decision", {**each, **typed, "seconds_left": None}))
    return by_tick


def _topics(recording: Recording) -> dict[str, tuple[str, Schema]]:
    """TOPICS with the features of this recording's decisions, since a viewer plots only what they name."""
    types: dict[type, Schema] = {float: NUMBER, int: NUMBER, str: TEXT, bool: FLAG}
    values = (pair for each in recording.decisions for pair in each.get("features", {}).items())
    features = _object(**{name: types[type(value)] for name, value in values if type(value) in types})
    name, schema = TOPICS["/decision"]
    return TOPICS | {"/decision": (name, _object(**schema["properties"] | {"features": features}))}


def export_mcap(recording: Recording, path: Path) -> None:
    with replacing(path) as file:
        writer = Writer(file)
        writer.start(library=f"touchline {VERSION}")
        channels = {
            topic: writer.register_channel(
                topic, "json", writer.register_schema(name, "jsonschema", _json(schema))
            )
            for topic, (name, schema) in _topics(recording).items()
        }
        writer.add_metadata("touchline", {"about": _json(recording.about).decode()})
        decisions = _decisions(recording)
        for tick in recording.ticks():
            stamp = round(recording.date * 1e9) + round(recording.seconds(tick.number) * 1e9)
            with recording.reading():
                messages = [*_messages(tick, stamp), *decisions.get(tick.number, ())]
            for topic, message in messages:
                writer.add_message(channels[topic], stamp, _json(_known(message)), stamp, tick.number % 2**32)
        writer.finish()  # type: ignore[no-untyped-call]
