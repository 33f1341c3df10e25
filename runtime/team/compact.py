"""A report in at most 100 bytes. Names go as their places in lists that every teammate has."""

from collections.abc import Iterable, Mapping, Sequence
from math import isinf, isnan, nan
from struct import Struct, error, pack, unpack_from
from zlib import crc32

from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose, clamp
from touchline.runtime.team.formation import MAX_LEVELS
from touchline.runtime.team.group import Group
from touchline.runtime.team.messages import OUTCOMES, Directive, MemberReport, Order
from touchline.runtime.team.signing import MAX_CONTENT
from touchline.runtime.team.statistics import Sighting, Tally

# Measures are half-precision floats, which keep a place on the field to 2 mm. NaN stands for none.
# Settings, player, run, ms, bundle, flags; three counts; eleven measures; signals, order, its serial, term.
_REPORT = Struct("<HBHIIB 3B 11e IHHH")
_DIRECTIVE = Struct("<HHB")  # controller, serial, chosen; then a subgroup's ball, the orders and the path
_BALL = Struct("<4e")
_DIRECTED, _READY, _HAS_BUNDLE, _LEADS, _DONE, _FAILED = 1, 2, 4, 8, 16, 32
_OUTCOME_FLAGS = dict(zip(OUTCOMES, (_DONE, _FAILED), strict=True))
_NO_BALL = (nan,) * 4
_LARGEST = 60_000.0  # of a measure


class Phrases:
    """Numbers all that a bundle's controllers can order or be in. 0 stands for nothing."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts: list[str | None] = [None, *sorted({*texts})]
        self.numbers = {text: number for number, text in enumerate(self.texts)}


_NO_PHRASES = Phrases()


def _measures(*values: float) -> list[float]:
    return [each if isnan(each) else clamp(each, _LARGEST) for each in values]


def _sighting(values: Sequence[float]) -> Sighting | None:
    return Sighting(*values) if all(abs(each) <= _LARGEST for each in values) else None


class CompactFormat:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._groups = groups
        self.phrases: dict[str | None, Phrases] = {}  # by the bundle's checksum
        self._signals: list[str] = []
        self._marks = self._mark_groups()

    def add_signal(self, signal: str) -> None:
        self._signals = sorted([*self._signals, signal])
        self._marks = self._mark_groups()

    def _mark_groups(self) -> list[int]:
        """Marks tell groups apart, and robots that mean other members or signals by the same numbers."""
        marks = []
        for level, group in enumerate(self._groups):
            meaning = repr((level, group.name, sorted(group.members.items()), self._signals))
            marks.append((crc32(meaning.encode()) * MAX_LEVELS + level) % 2**16)
        return marks

    def pack(self, group: Group, report: MemberReport) -> bytes:
        tally, order = report.tally, report.order
        numbers = self.phrases.get(report.bundle, _NO_PHRASES).numbers
        flags = (
            _DIRECTED * report.directed
            | _READY * report.ready
            | _HAS_BUNDLE * (report.bundle is not None)
            | _LEADS * (report.term is not None)
            | _OUTCOME_FLAGS.get(report.outcome or "", 0)
        )
        data = _REPORT.pack(
            self._marks[self._groups.index(group)],
            report.player,
            report.run % 2**16,
            round(report.time * 1000) % 2**32,
            int(report.bundle or "0", 16),
            flags,
            *tally[:3],
            *_measures(*report.pose or (nan,) * 3, *tally.centroid or (0.0, 0.0), tally.spread or 0.0),
            *_measures(nan if tally.ball_distance is None else tally.ball_distance, *tally.ball or _NO_BALL),
            sum(1 << bit for bit, signal in enumerate(self._signals) if signal in tally.signals),
            numbers.get(order and order.behaviour, 0),
            order.serial if order else 0,
            min(report.term or 0, 2**16 - 1),
        )
        if (directive := report.directive) is None:
            return data
        members = sorted(group.formation)
        chosen = 0 if directive.chosen is None else 1 + members.index(directive.chosen)
        data += _DIRECTIVE.pack(numbers.get(directive.controller, 0), directive.serial, chosen)
        if group.name:
            data += _BALL.pack(*_measures(*directive.ball or _NO_BALL))
        texts = [*map(directive.orders.get, members), *directive.path]
        # What does not fit is the end of the path. A successor then starts those controllers afresh.
        del texts[max(len(members), (MAX_CONTENT - len(data)) // 2) :]
        return data + pack(f"<{len(texts)}H", *(numbers.get(text, 0) for text in texts))

    def unpack(self, data: bytes) -> tuple[Group | None, MemberReport]:
        """The group is None if it is not one of this robot's."""
        try:
            return self._unpack(data)
        except (error, IndexError, ValueError):
            raise TouchlineError("a team message is not readable", "invalid") from None

    def _unpack(self, data: bytes) -> tuple[Group | None, MemberReport]:
        mark, player, run, time, checksum, flags, *rest = _REPORT.unpack_from(data)
        playing, fallen, located, x, y, heading, mean_x, mean_y, spread, distance = rest[:10]
        signals, role, serial, term = rest[14:]
        if any(map(isinf, rest[3:14])) or isnan(mean_x + mean_y + spread):
            raise ValueError
        level, group = mark % MAX_LEVELS, None
        if level < len(self._marks) and mark == self._marks[level]:
            group = self._groups[level]
        elif level == 0:
            raise TouchlineError(f"player {player} has other team settings, or other signals")
        bundle = f"{checksum:08x}" if flags & _HAS_BUNDLE else None
        texts = self.phrases[bundle].texts if group and bundle in self.phrases else None
        behaviour = texts[role] if texts else None
        tally = Tally(
            playing,
            fallen,
            located,
            located * mean_x,
            located * mean_y,
            located * (mean_x**2 + mean_y**2 + spread**2),
            distance if distance >= 0 else None,
            _sighting(rest[10:14]),
            [signal for bit, signal in enumerate(self._signals) if signals >> bit & 1],
        )
        return group, MemberReport(
            player,
            run,
            time / 1000,
            bundle,
            bool(flags & _DIRECTED),
            bool(flags & _READY),
            None if isnan(x + y + heading) else Pose(x, y, heading),
            tally,
            Order(behaviour, serial) if behaviour else None,
            next((outcome for outcome, flag in _OUTCOME_FLAGS.items() if flags & flag), None),
            term if flags & _LEADS else None,
            _directive(data[_REPORT.size :], group, texts) if group and texts else None,
        )


def _directive(data: bytes, group: Group, texts: Sequence[str | None]) -> Directive | None:
    if not data:
        return None
    controller, serial, chosen = _DIRECTIVE.unpack_from(data)
    start, ball, members = _DIRECTIVE.size, None, sorted(group.formation)
    if group.name:
        start, ball = start + _BALL.size, _sighting(_BALL.unpack_from(data, start))
    said = [texts[number] for number in unpack_from(f"<{(len(data) - start) // 2}H", data, start)]
    given = zip(members, said[: len(members)], strict=True)
    orders: Mapping[str, str] = {member: behaviour for member, behaviour in given if behaviour}
    path = [state for state in said[len(members) :] if state]
    return Directive(texts[controller], path, serial, orders, [None, *members][chosen], ball)
