"""The checks that move nothing: they never call `act`."""

from collections.abc import Iterator
from itertools import pairwise
from math import degrees, dist, isfinite, pi

from touchline.runtime.bridge import Kick
from touchline.runtime.checkup.findings import Finding, Verdict, judge
from touchline.runtime.checkup.probe import Probe, shows_something
from touchline.runtime.control.safety import COOLING, MAX_FRAME_AGE, SafetyLimits
from touchline.runtime.vision.sightings import check_sightings

START_TIME = 10.0  # s for a bridge's first good readings
LISTENING_TIME = 2.0  # s
GOOD_FRAME_RATE = 20.0  # 1/s
DARKEST, BRIGHTEST = 30, 220  # mean luma
LOW_BATTERY = 0.3  # share of a full charge
MAX_CALL_TIME = 0.005  # s, of a 33 ms tick
BRIDGE_CURE = "correct the bridge; runtime/bridge.py says what it must report"


def readings(probe: Probe) -> Iterator[Finding]:
    took = probe.wait_for("readings", START_TIME, None, lambda senses: senses.fault is None)
    yield judge("readings", True, f"free of faults after {took:.1f} s", "", ready_s=took)


def body(probe: Probe) -> Iterator[Finding]:
    name, forward, sideways, turn, yaw, spot, lengths, _ = probe.body
    good = all(0 < each < 10 for each in (forward, turn, spot[0]))
    good &= all(0 <= each < 10 for each in (sideways, yaw, spot[1]))  # a cart has none of these
    if lengths:
        good &= set(lengths) == set(Kick) and 0 < lengths[Kick.DRIBBLE] <= min(lengths.values())
    detail = f"{name}: {forward:g} m/s forward, {sideways:g} m/s sideways, {turn:g} rad/s"
    yield judge("body", good, detail, BRIDGE_CURE)


def frames(probe: Probe) -> Iterator[Finding]:
    if (senses := probe.see(None)).frame is None and senses.sightings is not None:
        ball, posts, robots, free_space, pose = check_sightings(senses.sightings)
        seen = {
            "the ball": ball,
            "posts": posts,
            "robots": robots,
            "free space": free_space,
            "its pose": pose,
        }
        detail = ", ".join(name for name, each in seen.items() if each) or "nothing"
        yield judge("sightings", any(seen.values()), detail, "put a ball in view", Verdict.WARNING)
        return
    first, second = probe.photograph(None), probe.photograph(None)
    fresh = first.luma != second.luma  # any sensor has noise
    detail = "{}x{} YUYV".format(*first.size) + ("" if fresh else ", but the same picture twice")
    yield judge("frames", fresh, detail, "the camera has frozen or is covered: uncover it, or restart it")
    luma = sum(second.luma) / len(second.luma)
    cure = f"{'raise' if luma < DARKEST else 'lower'} the exposure or the gain in [robot_options]"
    detail = f"mean brightness {luma:.0f} of 255"
    yield judge("exposure", DARKEST <= luma <= BRIGHTEST, detail, cure, Verdict.WARNING, mean_luma=luma)


def frame_rate(probe: Probe) -> Iterator[Finding]:
    samples = probe.run(LISTENING_TIME, None)
    times, end = [time for time, senses in samples[1:] if shows_something(senses)], samples[-1].time
    rate, gap = len(times) / end, max(later - earlier for earlier, later in pairwise([0.0, *times, end]))
    usable = gap < MAX_FRAME_AGE * probe.slack
    yield judge(
        "frame rate",
        usable and rate * probe.slack >= GOOD_FRAME_RATE,
        f"{rate:.1f} a second, longest gap {gap * 1000:.0f} ms",
        "run on the robot or over a cable, shorten the exposure, or end other programs that use the camera",
        Verdict.WARNING if usable else Verdict.FAILED,
        frames_per_s=rate,
        longest_gap_s=gap,
    )


def camera_pose(probe: Probe) -> Iterator[Finding]:
    camera = probe.see(None).camera
    good = all(map(isfinite, camera)) and 0 < camera.height < 2 and abs(camera.pitch) <= pi / 2
    good &= 0.2 < camera.vertical_view < 3 and 0.2 < camera.horizontal_view < 3
    detail = (
        f"{camera.height:.2f} m high, {degrees(camera.pitch):.0f} deg down, "
        f"sees {degrees(camera.horizontal_view):.0f} by {degrees(camera.vertical_view):.0f} deg"
    )
    yield judge("camera pose", good, detail, f"{BRIDGE_CURE}, in metres and radians")


def health(probe: Probe, limits: SafetyLimits) -> Iterator[Finding]:
    battery, heat = probe.senses.battery, probe.senses.temperature
    yield judge(
        "battery",
        max(LOW_BATTERY, limits.min_battery) <= battery <= 1,
        f"{battery:.0%}",
        BRIDGE_CURE if battery > 1 else "charge it",
        Verdict.WARNING if limits.min_battery <= battery <= 1 else Verdict.FAILED,
        battery_share=battery,
    )
    yield judge(
        "joint heat",
        heat < limits.max_temperature - 2 * COOLING,
        f"the hottest joint has {heat:.0f} C",
        "let the robot cool with its motors off",
        Verdict.WARNING if heat < limits.max_temperature else Verdict.FAILED,
        temperature_c=heat,
    )
    fallen = probe.senses.fallen
    yield judge("upright", not fallen, "it lies" if fallen else "yes", "put the robot on its feet")


def odometry(probe: Probe) -> Iterator[Finding]:
    before = probe.senses.odometry
    drift = dist(before, probe.run(0.5, None)[-1].senses.odometry)
    detail = f"moved by {drift:.3f} at rest"
    yield judge("odometry", drift < 0.02, detail, "put the robot down, and end other programs that move it")


def call_time(probe: Probe) -> Iterator[Finding]:
    times = sorted(probe.call_seconds)
    median, slow, slowest = times[len(times) // 2], times[len(times) * 95 // 100], times[-1]
    yield judge(
        "call time",
        slow <= MAX_CALL_TIME * probe.slack,
        f"{median * 1000:.2f} ms a tick; 95% within {slow * 1000:.2f} ms, all within {slowest * 1000:.1f} ms",
        "end other busy programs; in a bridge, move slow calls out of sense and act",
        median_s=median,
        p95_s=slow,
        longest_s=slowest,
    )
