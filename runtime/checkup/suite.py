"""The order of the checks: first those that move nothing, then those that the operator allows."""

from collections.abc import Iterable, Iterator

from touchline.runtime.bridge import Bridge, Foot, Motion, Posture
from touchline.runtime.checkup import moving, still
from touchline.runtime.checkup.findings import Diagnosable, Finding, Verdict
from touchline.runtime.checkup.operator import Operator
from touchline.runtime.checkup.probe import Probe
from touchline.runtime.clock import Clock
from touchline.runtime.control.safety import SafetyLimits
from touchline.runtime.errors import TouchlineError, describe

STANDING = "The robot will stand up and move its head. Its start button stops it."
WALKING = "The robot will walk a few steps each way. It needs a metre of free carpet all round."
KICKING = "The robot will kick with each foot, gently at first. Take the ball away, and be ready to catch it."
DEVICE_CURE = "cure that, or check the robot's power and cables, and run this again"


class _Checks:
    """Runs checks, turns their errors into findings, and remembers whether any has failed."""

    def __init__(self) -> None:
        self.failed = False

    def run(self, name: str, check: Iterator[Finding]) -> Iterator[Finding]:
        try:
            for finding in check:
                self.failed |= finding.verdict is Verdict.FAILED
                yield finding
        except Exception as error:
            self.failed = True
            cure = DEVICE_CURE if isinstance(error, TouchlineError) else still.BRIDGE_CURE
            yield Finding(name, Verdict.FAILED, describe(error), cure)

    def run_until_failure(self, checks: dict[str, Iterator[Finding]]) -> Iterator[Finding]:
        for name, check in checks.items():
            if self.failed:
                yield Finding(name, Verdict.SKIPPED, "an earlier check failed")
            else:
                yield from self.run(name, check)


def check_bridge(
    bridge: Bridge,
    clock: Clock,
    operator: Operator | None = None,
    limits: SafetyLimits | None = None,
    slack: float = 1.0,
) -> Iterator[Finding]:
    """Checks a bridge. Without an operator `act` is never called; after a failure nothing more moves.

    `slack` stretches the limits of time, for a simulation on a busy machine.
    """
    checks, probe = _Checks(), Probe(bridge, clock, slack)
    yield from checks.run("readings", still.readings(probe))
    ready = not checks.failed
    if isinstance(bridge, Diagnosable):
        yield from checks.run("devices", _diagnose(bridge))
    if not ready:
        return
    for name, check in {
        "body": still.body(probe),
        "frames": still.frames(probe),
        "frame rate": still.frame_rate(probe),
        "camera pose": still.camera_pose(probe),
        "health": still.health(probe, limits or SafetyLimits()),
        "odometry": still.odometry(probe),
    }.items():
        yield from checks.run(name, check)
    if operator is not None:
        yield from checks.run_until_failure({"button": _button(probe, operator)})
        yield from _move(checks, probe, operator)
    yield from checks.run("call time", still.call_time(probe))


def _diagnose(bridge: Diagnosable) -> Iterator[Finding]:
    """As a generator, so that an error in the call itself also becomes a finding."""
    yield from bridge.diagnose()


def _button(probe: Probe, operator: Operator) -> Iterator[Finding]:
    if not operator.press_button():
        yield Finding("button", Verdict.SKIPPED, "it was not pressed")
        return
    probe.wait_for("press", 2.0, None, lambda senses: senses.button)
    if any(senses.button for _, senses in probe.run(0.5, None)):
        yield Finding("button", Verdict.FAILED, "one press was reported twice", still.BRIDGE_CURE)
    else:
        yield Finding("button", Verdict.PASSED, "reported once")


def _skipped(names: Iterable[str], reason: str) -> Iterator[Finding]:
    return (Finding(name, Verdict.SKIPPED, reason) for name in names)


def _move(checks: _Checks, probe: Probe, operator: Operator) -> Iterator[Finding]:
    if checks.failed or not operator.allows(STANDING):
        yield from _skipped(["motion"], "an earlier check failed" if checks.failed else "not allowed")
        return

    def with_leave(question: str, group: dict[str, Iterator[Finding]]) -> Iterator[Finding]:
        if checks.failed or operator.allows(question):
            return checks.run_until_failure(group)
        return _skipped(group, "not allowed")

    body = probe.body
    head = {"head": moving.head(probe), "head holds": moving.head_holds(probe)}
    kicks = {f"{foot} kicks": moving.kick(probe, operator, foot) for foot in Foot}
    postures = {"get up": moving.get_up(probe, operator), "sit": moving.sit(probe)}
    probe.stops_at_button = probe.stops_at_fall = True
    try:
        yield from checks.run_until_failure({"stand": moving.stand(probe)})
        yield from checks.run_until_failure(head) if body.max_look_yaw else _skipped(head, "it has no neck")
        yield from with_leave(WALKING, {name: moving.walk(probe, operator, name) for name in moving.WALKS})
        yield from with_leave(KICKING, kicks) if body.kick_lengths else _skipped(kicks, "it has no kick")
        if body.gets_up:
            yield from checks.run_until_failure(postures)
        else:
            yield from _skipped(postures, "it cannot get up")
    finally:
        probe.bridge.act(Motion(posture=Posture.HOLD))
