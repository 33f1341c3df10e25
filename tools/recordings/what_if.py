"""The decisions that other corrections, or another behaviour bundle, would change.

Each is asked again in the very situation that the robot was in. What would have followed from a change is
not in the recording.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from touchline.ext.automata import Machine
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.program import Program
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import AnyCorrection, Choice, Corrections
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.fan import Fan
from touchline.runtime.world import World
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.replay import Replay
from touchline.tools.recordings.situations import watching


class ChangedDecision(NamedTuple):
    tick: int
    point: str
    was: Choice
    was_by: str  # controller, correction or coach
    would_be: Choice
    correction: int | None  # of the new set; None if the controller would decide


class ChangedTransition(NamedTuple):
    """The same change in consecutive ticks."""

    tick: int
    last_tick: int
    automaton: str
    state: str
    was: str  # the state that it chose, which is `state` if it stayed
    would_be: str


def with_corrections(
    recording: Recording,
    corrections: Sequence[AnyCorrection],
    matching: Mapping[str, Any] | None = None,
    trust: bool = False,
) -> list[ChangedDecision]:
    """The decisions that would change with these in force in place of the recorded ones, and no coach."""
    if len({each.id for each in corrections}) < len(corrections):
        corrections = [each._replace(id=place) for place, each in enumerate(corrections, 1)]
    with Replay(recording, trust) as replay:
        own = replay.runtime.corrections
        if not own.points.keys() >= {each["point"] for each in recording.decisions}:
            for _ in replay:  # some skill asks for its point only when it first runs
                pass
    new = Corrections(SteppedClock(), own.settings._replace(**matching or {}))
    new.apply(corrections)
    changes = []
    with recording.reading():
        for was in recording.decisions:
            if (present := own.points.get(was["point"])) is None:
                raise TouchlineError(f"the behaviour no longer has the decision point '{was['point']}'")
            point: Any = new.point(present.name, present.choices, present.features)
            if "features" in was:
                now = point.decide(was["features"], was["proposal"])
            else:
                now = point.decide(
                    Fan(tuple(was["slots"]), was["goal_slot"]), was["proposal"], was.get("way")
                )
            if now.choice != was["choice"]:
                changes.append(
                    ChangedDecision(
                        was["tick"], point.name, was["choice"], was["source"], now.choice, now.correction
                    )
                )
    return changes


def with_bundle(recording: Recording, bundle: bytes, trust: bool = False) -> list[ChangedTransition]:
    """The transitions that a behaviour bundle would change. Its automata are asked beside the recorded."""
    changes: list[ChangedTransition] = []
    latest: dict[Machine, int] = {}  # the place in `changes` of each machine's last one
    rivals: dict[Machine, Machine | None] = {}

    def rival_of(program: Program, machine: Machine) -> Machine | None:
        call = next(call for call, each in program.machines.items() if each is machine)
        if call.name not in new.automata or len(new.automata[call.name]["parameters"]) != len(call.targets):
            return None
        rival = new.behaviour(call)
        return rival if isinstance(rival, Machine) else None

    def watch(program: Program, machine: Machine, world: World) -> None:
        if machine not in rivals:
            rivals[machine] = rival_of(program, machine)
        if (rival := rivals[machine]) is None:
            return
        was = machine.foresee(machine, world)
        try:
            would_be = rival.foresee(machine, world)
        except Exception as error:
            would_be = f"(stop, since a feature fails: {describe(error)})"
        # A state that the new automaton lacks is listed once, where the old one chose it.
        if was is not None and would_be not in (was, None):
            tick, state = replay.runtime.ticks, machine.trees.states[machine.state]
            change = ChangedTransition(tick, tick, machine.name, state, was, str(would_be))
            if machine in latest and changes[latest[machine]][1:] == (tick - 1, *change[2:]):
                changes[latest[machine]] = changes[latest[machine]]._replace(last_tick=tick)
            else:
                latest[machine] = len(changes)
                changes.append(change)

    with Replay(recording, trust) as replay:
        new = Program(bundle, replay.host.repertoire)
        for tick in watching(replay, watch, lessons=False):
            if replay.outcome.activity != tick.outcome.activity:
                raise TouchlineError(
                    f"{recording.path.name} does not replay as recorded from tick {tick.number} on, so "
                    "its situations are not known; `touchline replay` alone says more"
                )
    root = parse_call(new.bundle["root"]).name
    if any(rival is not None and rival.name == root for rival in rivals.values()):
        return changes
    return _as_a_whole(recording, bundle, trust)


def _as_a_whole(recording: Recording, bundle: bytes, trust: bool) -> list[ChangedTransition]:
    """Runs the bundle on the recorded inputs by itself, for a robot that played something else altogether."""
    changes: list[ChangedTransition] = []
    with Replay(recording, trust, bundle) as replay:
        for tick in replay:
            was, would_be = (each.activity or "standing" for each in (tick.outcome, replay.outcome))
            if was == would_be:
                continue
            change = ChangedTransition(tick.number, tick.number, "", "", was, would_be)
            if changes and changes[-1][1:] == (tick.number - 1, *change[2:]):
                change = change._replace(tick=changes.pop().tick)
            changes.append(change)
    return changes
