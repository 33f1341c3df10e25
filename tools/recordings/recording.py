"""One recording, opened for looking at any tick."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.corrections import AnyCorrection, Choice
from touchline.runtime.corrections.correction import check_correction, situation_of
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.link.picture import Picture
from touchline.runtime.recording.blocks import MAX_BLOCK_BYTES, read_block, read_first_line
from touchline.tools.recordings.ticks import Event, Tick, gather, read_body


class Moment(NamedTuple):
    tick: int
    seconds: float  # since the recording began
    status: StatusReport  # as the robot's; what `at` does not name is up to half a second older
    picture: Picture | None  # the latest
    picture_tick: int | None
    decision: DecisionReport | None  # the latest, as it ended: with a coach's overruling


class Stretch(NamedTuple):
    """A span of ticks with one driver and activity, which lasts until the next."""

    tick: int
    driver: str
    activity: str | None


def _events(content: bytes) -> Iterator[Event]:
    return msgpack.Unpacker(BytesIO(content), max_buffer_size=MAX_BLOCK_BYTES, strict_map_key=False)


def _latest(ticks: list[int], tick: int) -> int | None:
    place = bisect_right(ticks, tick)
    return ticks[place - 1] if place else None


class Recording:
    """An open recording. It reads the file through once, and then only the second that is asked for."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.about: dict[str, Any] = {}  # the robot and its settings
        self.decisions: list[DecisionReport] = []  # as they ended
        self.stretches: list[Stretch] = []
        self.unread = 0  # bytes at the end that were cut short or damaged
        self._times: list[float] = []
        self._blocks: list[tuple[int, int]] = []  # the first tick and the offset of each
        self._statuses: list[int] = []
        self._pictures: list[int] = []
        self._block = lru_cache(8)(self._read_ticks)
        with self.reading():
            self._index()
            if not self._times:
                raise TouchlineError(f"{self.path} was cut off before its first tick", "invalid")
            self.body = read_body(self.about["body"])
            self.date: float = schema.number(0, 2**32 - 10**6)(self.about["date"], f"the date of {self.path}")
            self.first_tick = self.stretches[0].tick
            self.last_tick = self.first_tick + len(self._times) - 1
            self.duration = self.seconds(self.last_tick)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Names the file when its content is not what a robot writes."""
        try:
            yield
        except OSError as error:
            raise TouchlineError(f"cannot read {self.path}: {error.strerror}") from error
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise TouchlineError(
                f"cannot make sense of {self.path} ({describe(error)})", "invalid"
            ) from error

    def _index(self) -> None:
        number = 0
        with self.path.open("rb") as file:
            read_first_line(file, str(self.path))
            offset = file.tell()
            while (content := read_block(file)) is not None:
                first = None
                for event in _events(content):
                    if event[0] == "tick":
                        number = self._index_tick(event, number)
                        first = number if first is None else first
                    elif event[0] in ("status", "picture"):
                        # They precede their tick, whose number is not known yet.
                        (self._statuses if event[0] == "status" else self._pictures).append(len(self._times))
                    else:
                        self._index_other(event)
                if first is not None:
                    self._blocks.append((first, offset))
                offset = file.tell()
            self._end, self.unread = offset, file.seek(0, 2) - offset

    def _index_tick(self, event: Event, before: int) -> int:
        _, number, time, *_, (driver, activity, *_) = event
        number, time = int(number), float(time)
        if self._times and not (number == before + 1 and time >= self._times[-1]):
            raise ValueError(f"tick {number} follows tick {before}")
        self._times.append(time)
        if not self.stretches or self.stretches[-1][1:] != (driver, activity):
            self.stretches.append(Stretch(number, driver, activity))
        return number

    def _index_other(self, event: Event) -> None:
        if event[0] == "start":
            self.about = event[1]
        elif event[0] == "decision":
            self.decisions.append(event[1] | {"seconds_left": 0.0})
        elif event[0] == "overruled" and self.decisions and self.decisions[-1]["tick"] == event[1]["tick"]:
            self.decisions[-1] = event[1]

    def events(self) -> Iterator[Event]:
        with self.reading(), self.path.open("rb") as file:
            read_first_line(file, str(self.path))
            while file.tell() < self._end and (content := read_block(file)) is not None:
                yield from _events(content)

    def ticks(self) -> Iterator[Tick]:
        with self.reading():
            yield from gather(self.events())

    def _read_ticks(self, offset: int) -> list[Tick]:
        with self.path.open("rb") as file:
            file.seek(offset)
            return list(gather(_events(read_block(file) or b"")))

    def _require(self, tick: int) -> None:
        if not self.first_tick <= tick <= self.last_tick:
            span = f"{self.first_tick} to {self.last_tick}"
            raise TouchlineError(f"{self.path.name} has the ticks {span}, and no tick {tick}", "invalid")

    def _tick(self, number: int) -> Tick:
        first, offset = self._blocks[bisect_right(self._blocks, number, key=itemgetter(0)) - 1]
        return self._block(offset)[number - first]

    def seconds(self, tick: int) -> float:
        self._require(tick)
        return self._times[tick - self.first_tick] - self._times[0]

    def at(self, tick: int) -> Moment:
        """A tick as it was. Its driver, activity, walk, ball, health and decision are of this very tick."""
        seconds, first = self.seconds(tick), self.first_tick
        with self.reading():
            this, shown = self._tick(tick), _latest(self._pictures, tick - first)
            status = self._tick(first + (_latest(self._statuses, tick - first) or 0)).status
            if status is None:
                raise ValueError("it has no status")
            place = bisect_right(self.decisions, tick, key=itemgetter("tick"))
            status = status | {
                "tick": tick,
                "driver": this.outcome.driver,
                "activity": this.outcome.activity,
                "walk": this.outcome.walk,
                "ball": this.ball and this.ball[:2],
                "busy": this.senses.busy,
                "battery": this.senses.battery,
                "temperature": this.senses.temperature,
                "decision": self.decisions[place - 1] if place else status["decision"],
            }
            picture_tick = None if shown is None else first + shown
            picture = None if picture_tick is None else self._tick(picture_tick).picture
            return Moment(tick, seconds, status, picture, picture_tick, status["decision"])

    def correction(self, tick: int, choice: Choice, point: str | None = None) -> AnyCorrection:
        """What the latest decision at `tick`, or the latest of `point`, should have been.

        Give it to `Client.import_corrections`. Giving the same one twice stores it once.
        """
        earlier = [self.at(tick).decision, *(each for each in self.decisions[::-1] if each["tick"] <= tick)]
        for seen in earlier:
            if seen is not None and point in (None, seen["point"]):
                made = self.date + self.seconds(max(seen["tick"], self.first_tick))
                state = {"point": seen["point"], **situation_of(seen)}
                return check_correction(state | {"choice": choice, "created": made}, "the correction")
        which = "decision" if point is None else f"'{point}' decision"
        raise TouchlineError(f"{self.path.name} has no {which} at or before tick {tick}")
