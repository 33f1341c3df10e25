"""A bridge that reports sightings in place of frames, or lacks a kick or a way to get up."""

from math import dist, nan

import numpy as np
import pytest

from tests.support.checkup import SimulatedOperator, not_passed
from tests.support.rigs import Rig, touchline
from tests.support.sighted import SIGHTED, Sighted
from touchline.runtime.assembly import bare_runtime
from touchline.runtime.bridge import Posture, Sightings
from touchline.runtime.checkup import Verdict, check_bridge
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.tools.recordings import Recording, verify


def playing(field="spl-2010", layout="open", **options):
    clock, field = SteppedClock(), Field.named(field)
    runtime = bare_runtime(
        Sighted(clock, field=field, layout=layout, **options), clock, Settings(field=field)
    )
    runtime.supervisor.go()
    return runtime


def run(runtime, seconds, until=lambda: False):
    for _ in range(round(30 * seconds)):
        runtime.tick()
        runtime.wait()
        if until():
            return


def moved(motions):
    return any(each.forward or each.sideways or each.turn or each.kick or each.look for each in motions)


@pytest.mark.parametrize(
    "options", [{}, {"knows_pose": False}, {"field": "spl"}, {"kicks": False, "body": "darwin"}], ids=str
)
def test_the_dribbler_scores(options):
    runtime = playing(**options)
    robot = runtime.bridge.robot
    run(runtime, 180, lambda: robot.outcome)
    assert robot.outcome == "goal"
    assert any(each.kick for each in runtime.bridge.motions) == options.get("kicks", True)


def test_a_reported_pose_outranks_the_localiser_even_in_the_other_half():
    runtime = playing("spl")
    runtime.supervisor.stop("watching")
    for pose in (Pose(-2, 1, 0.5), Pose(2, -1, 0.5 - np.pi)):
        runtime.bridge.robot.put(pose)
        run(runtime, 1 / 30)
        world = runtime.world
        assert world.location.pose == pytest.approx(pose)
        assert world.location.confidence > 0.95
        assert dist(pose.to_outer(world.goal.point), (4.5, 0)) < 0.001


@pytest.mark.parametrize(
    ("free_space", "ahead", "beside"), [([5.0], 1.85, 5.0), ([1.0], 1.0, 1.0), ([], 1.85, None)]
)
def test_the_fan_is_the_free_space_cut_short_by_robots(free_space, ahead, beside):
    runtime = playing()
    seen = Sightings((0.2, 0), robots=[(2, 0, None)], free_space=free_space, pose=Pose())
    runtime.bridge.change = lambda sightings: seen
    run(runtime, 10, lambda: runtime.world.fan)
    assert runtime.world.fan.slots[7] == pytest.approx(ahead, abs=0.03)
    assert runtime.world.fan.slots[3] == pytest.approx(beside, abs=0.03)
    assert runtime.world.robots[0].position == pytest.approx((2, 0), abs=0.05)


def test_sectors_run_from_right_to_left_and_may_be_numpy():
    runtime = playing()
    seen = Sightings(np.float32([1, 0]), free_space=np.float32([1, 3]))
    runtime.bridge.change = lambda sightings: seen
    run(runtime, 1 / 30)
    boundary = runtime.world.sight.boundary
    assert boundary[1] < 0 < boundary[-2]
    assert [np.hypot(*boundary[:2]), np.hypot(*boundary[-3:-1])] == pytest.approx([1, 3])


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (Sightings((nan, 0)), "sightings.ball[0]"),
        (Sightings((1, 2, 3)), "sightings.ball must have 2"),
        (Sightings(posts=[(1, 0, "red")]), "sightings.posts[0][2]"),
        (Sightings(robots=[(1, 0, None)] * 33), "sightings.robots must have 0 to 32"),
        (Sightings(free_space=[-1]), "sightings.free_space[0]"),
        (Sightings(pose=(4500, 0, 0)), "sightings.pose[0]"),
        ({"ball": (1, 0)}, "must be a Sightings"),
    ],
)
def test_malformed_sightings_hold_the_robot_until_good_ones_come(bad, named):
    runtime = playing()
    bridge = runtime.bridge
    run(runtime, 0.3)
    reports, bridge.motions = iter([bad, None, None]), []
    bridge.change = lambda sightings: next(reports, sightings)
    run(runtime, 3 / 30)
    assert named in runtime.telemetry.status()["fault"]
    assert not moved(bridge.motions)
    run(runtime, 0.2)
    assert moved(bridge.motions)


def test_it_stands_once_sightings_cease():
    runtime = playing()
    run(runtime, 0.3)
    runtime.bridge.change = lambda sightings: None
    run(runtime, 0.6)
    assert "sightings" in runtime.telemetry.status()["fault"]
    assert not moved(runtime.bridge.motions[-2:])


def test_a_robot_that_cannot_get_up_stays_stopped_when_it_is_lifted():
    runtime = playing(gets_up=False)
    bridge = runtime.bridge
    run(runtime, 0.3)
    bridge.robot.knock_over()
    bridge.motions = []
    run(runtime, 3)
    bridge.robot.put(Pose(-2, 0, 0))
    run(runtime, 1)
    assert {each.posture for each in bridge.motions} == {Posture.HOLD}
    assert "cannot get up" in runtime.supervisor.reason
    runtime.supervisor.go()
    run(runtime, 0.2)
    assert moved(bridge.motions)


def test_over_the_link_and_in_a_recording(tmp_path):
    options = {"kicks": False, "body": "darwin"}
    with Rig(tmp_path, Settings().behaviour, robot=SIGHTED, robot_options=options) as rig:
        assert rig.client.picture(160) is None
        with pytest.raises(TouchlineError, match="no kick"):
            rig.client.kick()
        rig.client.go()
        rig.tick(30)
        reports = iter([None, Sightings((nan, 0)), None])
        rig.bridge.change = lambda sightings: next(reports, sightings)
        rig.tick(300)
        assert rig.client.status()["recording_problem"] is None
    (path,) = tmp_path.rglob("*.rec")
    verdict = verify(Recording(path))
    assert (verdict.ticks, verdict.differing_ticks, verdict.rounding, verdict.fresh) == (331, 0, 0, False)
    assert verdict.decisions
    exported = touchline("recordings", "export", path, tmp_path / "out.mcap")
    assert exported.returncode == 0, exported.stderr


def checked(change=None, **options):
    bridge = Sighted(clock := SteppedClock(), **options)
    if change:
        bridge.change = lambda sightings: change(sightings, bridge.robot.sense().camera)
    findings = check_bridge(bridge, clock, SimulatedOperator(bridge.robot))
    return {each.check: each.verdict for each in not_passed(findings)}


def test_the_checkup_skips_only_what_the_robot_lacks():
    assert checked() == {}
    lacking = dict.fromkeys(["left kicks", "right kicks", "get up", "sit"], Verdict.SKIPPED)
    assert checked(kicks=False, gets_up=False) == lacking


def test_the_checkup_finds_sightings_that_turn_with_the_head():
    def from_the_camera(sightings, camera):
        return sightings._replace(ball=Pose(0, 0, camera.yaw).to_local(sightings.ball))

    assert checked(from_the_camera)["head"] is Verdict.FAILED
