"""Collects the events of the recording under way, from the recorder and from the parts that take inputs."""

from collections.abc import Collection
from operator import attrgetter
from typing import Any

import msgpack

from touchline.runtime.corrections import Correction, State
from touchline.runtime.errors import describe
from touchline.runtime.recording.writer import Tape, Writer
from touchline.runtime.referee.channel import Channel
from touchline.runtime.team.radio import Radio

# The fields of `Senses` in a tick's event. New ones go last, so that older recordings still open.
READINGS = ("camera", "odometry", "busy", "fallen", "battery", "temperature", "button", "fault")
readings_of = attrgetter(*READINGS)


def _plain(value: Any) -> Any:
    """A user's bridge may report numpy's numbers, and a user's behaviour anything."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


class Journal:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.tape = writer, Tape()
        self._pack = msgpack.Packer(default=_plain, unicode_errors="replace").pack
        self.events: list[bytes] = []  # of the block under way
        self.in_force: dict[int, bytes] = {}  # the event of each active correction

    def fail(self, cause: str) -> None:
        self.writer.fail(self.tape, cause)

    def note(self, *event: object) -> None:
        try:
            self.events.append(self._pack(event))
        except Exception as error:
            self.fail(describe(error))

    def note_correction(self, correction: Correction) -> None:
        self.note("correction", correction)
        if correction.state == State.ACTIVE:
            self.in_force[correction.id] = self.events[-1]
        else:
            self.in_force.pop(correction.id, None)


class NotedRadio:
    """A radio whose incoming messages are recorded."""

    def __init__(self, radio: Radio, journal: Journal) -> None:
        self._radio, self._journal = radio, journal

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        self._radio.listen(topic, players)

    def ignore(self, topic: bytes) -> None:
        self._radio.ignore(topic)

    def send(self, data: bytes) -> None:
        self._radio.send(data)

    def receive(self) -> bytes | None:
        if (data := self._radio.receive()) is not None:
            self._journal.note("radio", data)
        return data


class NotedChannel:
    """A referee's channel whose incoming packets are recorded."""

    def __init__(self, channel: Channel, journal: Journal) -> None:
        self._channel, self._journal = channel, journal

    def send(self, packet: bytes, controller: str) -> None:
        self._channel.send(packet, controller)

    def receive(self) -> tuple[bytes, str] | None:
        if (received := self._channel.receive()) is not None:
            self._journal.note("referee", *received)
        return received
