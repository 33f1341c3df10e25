"""The hand-coded player among lines, other robots and the rough world. `benchmarks.coping` plays more."""

from statistics import mean

import pytest

from tests.play.starts import contest, open_start, play
from tests.support.pitch import Pitch
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.geometry import Pose


@pytest.mark.parametrize("attacked", ["blue", "yellow"])
@pytest.mark.parametrize("seeds", [[0], pytest.param(range(1, 7), marks=pytest.mark.trials)])
def test_two_dribblers_move_the_ball(attacked, seeds):
    assert max(contest(seed, attacked) for seed in seeds) < 30


@pytest.mark.parametrize(
    ("pose", "ball"), [(Pose(2.35, 0.6, 1.46), (2.38, 1.47)), (Pose(-1.9, 0.9, 1.9), (-2.1, 1.5))]
)
def test_a_ball_near_the_lines_is_kept_in_play(pose, ball):
    pitch = Pitch(seed=16)
    pitch.truth.robot = pose
    pitch.truth.place_ball(ball)
    pitch.world.localiser.place(pose, 0.05, 0.02)
    assert play(pitch) < 120


def test_a_ball_that_is_lost_beside_a_far_post_is_sought_there():
    pitch = Pitch(seed=14)
    pitch.start(Dribbler(pitch.corrections))
    pitch.play(3)
    pitch.truth.kick_ball("shot", -0.142, 4.45)
    assert pitch.play(60, lambda: pitch.truth.robot.x > 2.2)


@pytest.mark.parametrize(("corrected", "kick"), [(False, "pass"), (True, "shot")])
def test_a_shot_at_a_narrow_goal_becomes_a_pass_unless_a_coach_asked_for_it(corrected, kick):
    pitch = Pitch()
    pitch.truth.robot = Pose(-2.9, 0, 0)
    pitch.truth.place_ball((-2.3, 0))
    pitch.corrections.attend(wait=0.5, lease=100)
    pitch.start(Dribbler(pitch.corrections))
    assert pitch.play(20, lambda: pitch.corrections.pending)
    if corrected:
        pitch.corrections.pending.overrule("shoot")
    assert pitch.play(20, lambda: pitch.truth.path)
    assert pitch.truth.path[0].cause == kick


@pytest.mark.trials
@pytest.mark.parametrize("body", ["nao", "darwin"])
def test_it_scores_in_the_rough_world(body):
    seconds = [play(Pitch(layout, seed, body=body, rough=True)) for layout in "123" for seed in range(4)]
    assert sum(each < 180 for each in seconds) >= 10


@pytest.mark.trials
def test_a_delay_costs_little_time():
    prompt, late = (mean(play(Pitch("2", seed, delay=delay)) for seed in range(8)) for delay in (0, 0.6))
    assert late < 1.3 * prompt


@pytest.mark.trials
def test_it_scores_from_open_starts():
    assert sum(play(open_start(seed)) < 180 for seed in range(25)) >= 24
