"""Collects the events of the recording under way, from the recorder and from the parts that take inputs."""

from operator import attrgetter
from typing import Any

from touchline.runtime.corrections import AnyCorrection, State
from touchline.runtime.data.packing import make_pack
from touchline.runtime.errors import describe
from touchline.runtime.recording.writer import OpenRecording, Writer
from touchline.runtime.referee.channel import Channel
from touchline.runtime.team.radio import Radio

# The fields of `Senses` in a tick's event. New ones go last, so that older recordings still open.
READINGS = ("camera", "odometry", "busy", "fallen", "battery", "temperature", "button", "fault")
readings_of = attrgetter(*READINGS)


class Journal:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.recording = writer, OpenRecording()
        self._pack = make_pack()
        self.events: list[bytes] = []  # of the block under way
        self.in_force: dict[int, bytes] = {}  # the event of each active correction
        self._disabled: dict[int, bytes] = {}  # and of those that may be switched on again

    def fail(self, cause: str) -> None:
        self.writer.fail(self.recording, cause)

    def note(self, *event: object) -> None:
        try:
            self.events.append(self._pack(event))
        except Exception as error:
            self.fail(describe(error))

    def note_packed(self, kind: str, content: bytes) -> None:
        self.events.append(self._pack((kind, None))[:-1] + content)

    def note_correction(self, correction: AnyCorrection) -> None:
        self._disabled.pop(correction.id, None)
        self.note("correction", correction)
        if correction.state == State.ACTIVE:
            self.in_force[correction.id] = self.events[-1]
        else:
            self.in_force.pop(correction.id, None)

    def note_switched(self, ids: list[int], active: bool) -> None:
        if active:
            events = {each: self._disabled.pop(each) for each in ids}
            self.in_force |= events
            self.events += events.values()
        else:
            self._disabled |= {each: self.in_force.pop(each) for each in ids if each in self.in_force}
            self.note("disabled", ids)


class Noted:
    """Wraps the team's radio or the referee's channel, and notes all that it receives as `kind` of event."""

    def __init__(self, source: Radio | Channel, journal: Journal, kind: str) -> None:
        self._source, self._journal, self._kind = source, journal, kind

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def receive(self) -> Any:
        if (received := self._source.receive()) is not None:
            self._journal.note(self._kind, *received if isinstance(received, tuple) else [received])
        return received
