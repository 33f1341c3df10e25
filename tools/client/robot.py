"""One method for each thing that a coach can ask of a robot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Choice,
    DecisionPoints,
    MatchSettings,
    check_correction,
    correction_from,
    fields_of,
)
from touchline.runtime.corrections.features import Feature
from touchline.runtime.data.schema import LARGEST_INTEGER
from touchline.runtime.link.picture import Picture
from touchline.runtime.link.protocol import PAGE, ids_in
from touchline.tools.client.connection import Connection

if TYPE_CHECKING:  # `touchline stop` must not wait for the whole runtime to load
    from touchline.runtime.automata.offer import Offer
    from touchline.runtime.control.telemetry import StatusReport
    from touchline.runtime.corrections.decisions import DecisionReport


class CorrectionList(NamedTuple):
    corrections: list[AnyCorrection]  # oldest first, whatever their state
    fired: dict[int, int]  # by id: decisions made since the robot started


class Preview(NamedTuple):
    """What a correction would do to the other decisions that the robot remembers of its point."""

    changes: list[dict[str, Any]]  # oldest first: each decision's report, with the choice that `would_be`
    compared: int


class Colours(NamedTuple):
    version: int
    table: bytes | None  # for `ColourTable.from_bytes`
    samples: bytes  # class, Y, U and V of each click that the table was made from


class TaughtBall(NamedTuple):
    version: int
    weights: bytes | None  # None: those that ship
    samples: bytes  # for `unpack_clicks`


class Client(Connection):
    """A robot's commands as methods: `with Client("tcp://127.0.0.1:5750") as robot: ...`"""

    def status(self) -> StatusReport:
        return cast("StatusReport", self._repeat("status")["result"])

    def watch(self) -> StatusReport:
        """The status after the robot's next tick."""
        return cast("StatusReport", self._follow())

    def surroundings(self) -> dict[str, Any]:
        """The robot's `player`, its team's `formation`, the `field` and the `attacked` goal's colour."""
        return dict(self.ask("surroundings"))

    def stop(self) -> None:
        """Stand still until somebody says go or takes over. Any client may."""
        self.ask("stop")

    def go(self) -> None:
        """Let the behaviour drive: after a start or a stop, or to hand back."""
        self.move("go", max_stamp_age=0)

    def take_over(self) -> None:
        """Become the coach who drives. The robot stands until it is told otherwise."""
        self.move("take_over", max_stamp_age=0)

    def drive(
        self,
        forward: float = 0.0,
        sideways: float = 0.0,
        turn: float = 0.0,
        look: tuple[float, float] | None = None,
    ) -> None:
        """Walk (m/s, rad/s) and point the camera (yaw, pitch) for a quarter of a second. Repeat at 10 Hz."""
        self.move("drive", forward=forward, sideways=sideways, turn=turn, look=look)

    def kick(self, strength: str = "dribble", foot: str | None = None) -> None:
        """Kick once: "dribble", "pass" or "shot", by default with the foot nearer the ball."""
        self.move("kick", strength=strength, foot=foot)

    def attend(self, wait: float, lease: float = 2.0) -> None:
        """For the next `lease` seconds, have each decision announced and held for `wait` seconds."""
        self.change("attend", wait=wait, lease=lease)

    def accept(self, tick: int) -> None:
        """Let the robot go ahead with the decision that was pending at `tick`."""
        self.change("accept", tick=tick)

    def decision_points(self) -> DecisionPoints:
        result = self.ask("decision_points")
        features: dict[str, Mapping[str, Feature]] = {
            point: {name: Feature(**each) for name, each in own.items()}
            for point, own in result.get("features", {}).items()
        }
        return DecisionPoints(result["choices"], MatchSettings(**result["settings"]), features)

    def decisions(self) -> list[DecisionReport]:
        """The robot's recent decisions, oldest first."""
        return cast("list[DecisionReport]", self.ask("decisions")["decisions"])

    def correct(self, point: str, choice: Choice, tick: int) -> int:
        """Store what `point` should choose in the state of the decision seen at `tick`; return its id.

        A decision that is still pending is overruled as well.
        """
        return int(self.change("correct", point=point, choice=choice, tick=tick)["id"])

    def preview(self, point: str, choice: Choice, tick: int) -> Preview:
        """The robot's other recent decisions that `correct` would change. Nothing is stored."""
        result = self.ask("preview", point=point, choice=choice, tick=tick)
        return Preview(result["changes"], result["compared"])

    def corrections(self, after: int = 0, most: float = inf) -> CorrectionList:
        """Oldest first. Ids count up from 1, and `after` is the last one to leave out."""
        corrections: list[AnyCorrection] = []
        fired = {}
        while True:
            page = self.ask("list_corrections", after=corrections[-1].id if corrections else after)
            for fields, way in zip_longest(page["corrections"], page.get("ways", ())):
                fired[fields["id"]] = fields.pop("fired")
                corrections.append(correction_from(fields | {"way": way} if way else fields))
                if len(corrections) >= most:
                    return CorrectionList(corrections, fired)
            if len(page["corrections"]) < PAGE:
                return CorrectionList(corrections, fired)

    def count_corrections(self) -> int:
        """With the disabled and undone ones."""
        return int(self.ask("list_corrections", after=LARGEST_INTEGER)["total"])

    def disable(self, ids: Iterable[int] | None) -> list[int]:
        """Switch these corrections off, or with None all. Returns those that changed."""
        return ids_in(self.change("disable", ids=None if ids is None else list(ids)))

    def enable(self, ids: Iterable[int] | None) -> list[int]:
        """Switch these on, even undone ones; or with None all disabled ones. Returns those that changed."""
        return ids_in(self.change("enable", ids=None if ids is None else list(ids)))

    def undo(self) -> list[int]:
        """Take back the latest correction, import, disabling or enabling. Returns the ids that it touched."""
        return ids_in(self.change("undo"))

    def import_corrections(
        self, corrections: Sequence[AnyCorrection], any_features: bool = False
    ) -> list[int]:
        """Add those that the robot does not have yet, as one step to undo. Returns their new ids.

        With `any_features`, one that does not fit its point's features is stored too. It does not fire.
        """
        from touchline.runtime.corrections.table import without_repeats  # it loads SQLite

        points, options = self.decision_points(), {"any_features": True} if any_features else {}
        for place, each in enumerate(corrections):  # all of them, before the first page changes anything
            where = f"corrections[{place}]"
            points.check_usable(check_correction(each._asdict(), where), where, any_features)
        records = [fields_of(each) for each in without_repeats(corrections)]
        added: list[int] = []
        change = None
        for start in range(0, len(records), PAGE):
            result = self.change(
                "import_corrections", corrections=records[start : start + PAGE], change=change, **options
            )
            added += result["ids"]
            change = result["change"]
        return added

    def offer(self) -> Offer:
        """The features, skills and targets that this robot's automata can use."""
        return cast("Offer", self.ask("offer"))

    def install(self, bundle: bytes) -> int:
        """Have the robot check, store and run a behaviour bundle from `Library.bundle`; gives its version."""
        return int(self.change("install", bundle=bundle)["version"])

    def roll_back(self, version: int | None = None) -> int:
        """Go back to the behaviour bundle before, or to any version; 0 is the behaviour of the settings."""
        return int(self.change("roll_back", version=version)["version"])

    def bundle(self) -> bytes | None:
        """The installed behaviour bundle."""
        return cast("bytes | None", self.ask("get_bundle")["bundle"])

    def picture(self, size: int = 160) -> Picture | None:
        """The latest tick's frame, if it had one, with no side over `size` pixels (at most 320)."""
        fields = self._repeat("picture", size=size)["result"]["picture"]
        return (
            None if fields is None else Picture(*(fields[name] for name in Picture._fields if name in fields))
        )

    def colours(self) -> Colours:
        result = self.ask("get_colours")
        return Colours(result["version"], result["table"], result["samples"])

    def colours_of_settings(self) -> bytes | None:
        """The table that the robot's settings name, even while a taught one is in force."""
        return cast("bytes | None", self.ask("get_colours", of_settings=True)["table"])

    def set_colours(self, table: bytes | None, samples: bytes = b"") -> int:
        """Have the robot store and use a `ColourTable.to_bytes()`, or with None forget it."""
        return int(self.change("set_colours", table=table, samples=samples)["version"])

    def previous_colours(self) -> int:
        """Swap the taught colours with those before them."""
        return int(self.change("previous_colours")["version"])

    def ball(self) -> TaughtBall:
        result = self.ask("get_ball")
        return TaughtBall(result["version"], result["weights"], result["samples"])

    def set_ball(self, weights: bytes | None, samples: bytes = b"") -> int:
        """Have the robot store and use the weights from `teach_ball`, or with None forget them."""
        return int(self.change("set_ball", weights=weights, samples=samples)["version"])

    def previous_ball(self) -> int:
        """Swap the taught ball with the one before it."""
        return int(self.change("previous_ball")["version"])

    def outline(self) -> dict[str, list[str]]:
        """The states that a hand-coded behaviour declares, each with those that can follow it."""
        return cast("dict[str, list[str]]", self.ask("outline")["states"])

    def recordings(self) -> dict[str, int]:
        """The bytes of each recording on the robot, oldest first."""
        return {each["name"]: each["bytes"] for each in self.ask("recordings")["recordings"]}
