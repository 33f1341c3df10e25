"""The checks that move the robot. Each leaves it standing still."""

from collections.abc import Iterator
from math import atan2, degrees, dist

from touchline.runtime.bridge import Foot, Kick, Motion, Posture, Senses
from touchline.runtime.checkup.findings import Finding, Verdict, judge
from touchline.runtime.checkup.operator import Operator
from touchline.runtime.checkup.pictures import seen_turn
from touchline.runtime.checkup.probe import Probe
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.skills.head import FAR_PITCH, GLANCE_TIME, NEAR_PITCH, has_arrived

POSTURE_TIME, KICK_TIME, GET_UP_TIME = 20.0, 10.0, 40.0  # s at most
MAX_LATENCY = 0.4  # s from an order until a frame's pose shows it
HEAD_TURN = 0.3  # rad
PICTURE_TOLERANCE = 0.06  # rad
WALK_TIME = 2.5  # s
WALK_SHARE = 0.7  # of the top speed
MAX_STOP_TIME = 2.0  # s; a gait finishes the steps that it has planned, and brings its feet together
AT_REST, REST_TIME = 0.005, 0.5  # m and rad; s
WALKS = {  # the axis and its sign
    "walk forward": (0, 1),
    "walk backward": (0, -1),
    "step to its left": (1, 1),
    "step to its right": (1, -1),
    "turn to its left": (2, 1),
    "turn to its right": (2, -1),
}


def _is_idle(senses: Senses) -> bool:
    return not senses.busy and senses.fault is None


def _is_up(senses: Senses) -> bool:
    return _is_idle(senses) and not senses.fallen


def _take_posture(probe: Probe, posture: Posture, seconds: float) -> float:
    probe.run(0.0, Motion(posture=posture))
    return probe.wait_for("end of the motion", seconds, Motion(posture=posture), _is_idle)


def _moved(before: Pose, after: Pose) -> Pose:
    return Pose(*before.to_local((after.x, after.y)), wrap_angle(after.heading - before.heading))


def _look(probe: Probe, yaw: float, pitch: float) -> Motion:
    motion = Motion(look=(yaw, pitch))
    what = f"look at {degrees(yaw):.0f} deg left and {degrees(pitch):.0f} deg down"
    probe.wait_for(what, GLANCE_TIME, motion, lambda senses: has_arrived(senses.camera, (yaw, pitch)))
    probe.run(0.3, motion)
    return motion


def stand(probe: Probe) -> Iterator[Finding]:
    took = _take_posture(probe, Posture.STAND, POSTURE_TIME)
    yield judge("stand", True, f"ready after {took:.1f} s", "", stand_s=took)


def _ball_stays(*readings: Senses) -> Finding:
    """Sightings are in the robot's frame, so turning the head must not move them."""
    bearings = [
        each.odometry.heading + atan2(ball[1], ball[0])
        for each in readings
        if each.sightings and (ball := each.sightings.ball) is not None
    ]
    if len(bearings) < len(readings):
        return Finding("head", Verdict.WARNING, "no ball shows the turn", "put a ball ahead of the robot")
    moved = abs(wrap_angle(bearings[1] - bearings[0]))
    detail = f"the ball seemed to move by {degrees(moved):.0f} deg as the head turned"
    return judge("head", moved < HEAD_TURN / 3, detail, "report sightings from the feet, not from the camera")


def head(probe: Probe) -> Iterator[Finding]:
    _look(probe, 0.0, NEAR_PITCH)
    first = probe.see(motion := _look(probe, -HEAD_TURN / 2, FAR_PITCH))
    before = None if first.frame is None else probe.photograph(motion)
    start = probe.senses.camera.yaw
    turning = Motion(look=(HEAD_TURN / 2, FAR_PITCH))
    latency = probe.wait_for("turn", GLANCE_TIME, turning, lambda senses: senses.camera.yaw > start + 0.02)
    yield judge(
        "latency",
        latency <= MAX_LATENCY * probe.slack,
        f"{latency * 1000:.0f} ms from an order to the head until a frame shows it",
        "run on the robot or over a cable, and end other busy programs",
        Verdict.WARNING,
        latency_s=latency,
    )
    motion = _look(probe, HEAD_TURN / 2, FAR_PITCH)
    if before is None:
        yield _ball_stays(first, probe.see(motion))
        return
    after = probe.photograph(motion)
    reported, seen = after.senses.camera.yaw - start, seen_turn(before, after)
    if seen is None:
        yield Finding("head", Verdict.WARNING, "the pictures do not show the turn", "face a goal or a room")
        return
    yield judge(
        "head",
        abs(seen - reported) < PICTURE_TOLERANCE,
        f"turned {degrees(reported):.0f} deg by its joints and {degrees(seen):.0f} deg by the pictures",
        "the picture is mirrored or upside down, or the camera's field of view is wrong",
        reported_rad=reported,
        seen_rad=seen,
    )


def head_holds(probe: Probe) -> Iterator[Finding]:
    yaw = probe.see(_look(probe, 0.0, FAR_PITCH)).camera.yaw
    strayed = max(abs(senses.camera.yaw - yaw) for _, senses in probe.run(1.0, Motion()))
    detail = f"strayed by {degrees(strayed):.1f} deg"
    yield judge("head holds", strayed < 0.05, detail, "end other programs that move the head")


def _time_to_rest(probe: Probe) -> float:
    """Seconds of standing still until odometry last moved."""
    began = moved = probe.clock.now()
    place = probe.senses.odometry

    def rests(senses: Senses) -> bool:
        nonlocal moved, place
        now = probe.clock.now()
        if dist(_moved(place, senses.odometry), Pose()) > AT_REST:
            moved, place = now, senses.odometry
        return now - began >= MAX_STOP_TIME and now - moved >= REST_TIME

    probe.run(MAX_STOP_TIME * probe.slack + REST_TIME, Motion(), rests)
    return moved - began


def walk(probe: Probe, operator: Operator, name: str) -> Iterator[Finding]:
    axis, sign = WALKS[name]
    limits = probe.body.max_forward, probe.body.max_sideways, probe.body.max_turn
    if not limits[axis]:
        yield Finding(name, Verdict.SKIPPED, "it cannot move that way")
        return
    motion, speed = Motion(), sign * WALK_SHARE * limits[axis]
    setattr(motion, ("forward", "sideways", "turn")[axis], speed)
    start, true_start = probe.senses.odometry, operator.locate()
    asked = speed * probe.run(WALK_TIME, motion)[-1].time
    took = _time_to_rest(probe)
    yield judge(
        f"{name}: stop",
        took <= MAX_STOP_TIME * probe.slack,
        f"at rest after {took * 1000:.0f} ms",
        "do not let this robot play: a motion of zero must end the walk",
        stop_s=took,
    )
    end, true_end = probe.senses.odometry, operator.locate()

    def is_right(moved: Pose) -> bool:
        # Each axis in seconds at its top speed, which makes metres and radians comparable.
        most = max(range(3), key=lambda each: limits[each] and abs(moved[each]) / limits[each])
        return most == axis and 0.3 < moved[axis] / asked < 2.0

    moved, unit = _moved(start, end), "rad" if axis == 2 else "m"
    detail = f"{moved[axis]:+.2f} {unit} by odometry, of {asked:+.2f} asked for"
    if true_start is not None and true_end is not None:
        really = _moved(true_start, true_end)
        confirmed: bool | None = is_right(really)
        detail += f"; really {really[axis]:+.2f}"
    else:
        confirmed = operator.saw(f"the robot {name}")
        detail += {True: "; seen to do so", False: "; not seen to do so", None: "; nobody watched"}[confirmed]
    cure = "put the robot on carpet with both feet down; in a bridge, check the signs and units"
    figures = {f"odometry_{unit}": moved[axis], f"asked_{unit}": asked}
    yield judge(name, is_right(moved) and confirmed is not False, detail, cure, Verdict.FAILED, **figures)


def kick(probe: Probe, operator: Operator, foot: Foot) -> Iterator[Finding]:
    """Tries a foot's kicks, the gentlest first. Each harder one needs leave of its own."""
    figures: dict[str, float] = {}
    at_once = True
    for strength in sorted(Kick, key=probe.body.kick_lengths.__getitem__):
        if figures and not operator.allows(f"If it kept its balance, a harder kick is next: the {strength}."):
            break
        probe.wait_for("readiness to kick", POSTURE_TIME, Motion(), _is_idle)
        probe.run(0.0, Motion(kick=strength, foot=foot))
        at_once &= probe.run(0.0, Motion())[-1].senses.busy
        figures[f"{strength}_s"] = probe.wait_for("end of the kick", KICK_TIME, Motion(), _is_idle)
    detail = ", ".join(f"{name[:-2]} {seconds:.1f} s" for name, seconds in figures.items())
    cure = "a bridge must report busy from the sense after a kick's start"
    if operator.saw(f"the robot kick with its {foot} foot") is False:
        at_once, detail, cure = False, "not seen to do so", "check the kicks in [robot_options]"
    yield judge(f"{foot} kicks", at_once, detail, cure, Verdict.FAILED, **figures)


def get_up(probe: Probe, operator: Operator) -> Iterator[Finding]:
    if not operator.lay_down():
        yield Finding("get up", Verdict.SKIPPED, "the robot was not laid down")
        return
    probe.stops_at_fall = False
    probe.wait_for("report of the fall", 3.0, Motion(posture=Posture.HOLD), lambda senses: senses.fallen)
    took = probe.wait_for("getting up", GET_UP_TIME, Motion(posture=Posture.GET_UP), _is_up)
    probe.stops_at_fall = True
    yield judge("get up", True, f"up after {took:.1f} s", "", get_up_s=took)


def sit(probe: Probe) -> Iterator[Finding]:
    standing = probe.see(Motion()).camera.height
    took = _take_posture(probe, Posture.SIT, POSTURE_TIME)
    held = Motion(posture=Posture.HOLD)
    probe.run(0.3, held)
    drop = standing - probe.see(held).camera.height
    detail = f"the camera is {drop:.2f} m lower after {took:.1f} s"
    yield judge("sit", drop > 0.03, detail, "the camera's pose must follow the posture", sit_s=took)
