"""The compiled localiser, fed with sightings made by geometry rather than from pixels."""

from array import array
from math import atan2, dist, inf, isfinite, nan, pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.field import reference
from touchline.ext.localisation import Localiser
from touchline.runtime.bridge import Camera
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.vision import Post, Sight
from touchline.runtime.world import Field

LARGE = Field(9.0, 6.0, 1.6, 1.65, 4.0, 1.5, 1.3, goal_area_depth=0.6, goal_area_width=2.2)
CAMERA = Camera(0.04, 0.02, 0.48, 0.3, 0.3, 0.0, 1.06, 0.83)
HINTS = {"yellow": 1, "blue": -1}
NOTHING = memoryview(b"")


def sight_of(posts, points):
    return Sight(None, tuple(posts), NOTHING, NOTHING, memoryview(array("f", np.ravel(points))))


def seen_from(pose, field, random, count=14):
    """The posts and some line points of the half circle ahead, with noise."""

    def local(point):
        return tuple(pose.to_local(point) + random.normal(0, 0.015, 2))

    posts = [
        Post(
            colour, 0, 0, side, local((goal * field.length / 2, goal * sign * field.goal_width / 2)), 0, True
        )
        for colour, goal in (("yellow", 1), ("blue", -1))
        for side, sign in (("left", 1), ("right", -1))
    ]
    near = (pose.to_outer(point) for point in random.uniform((0.3, -2), (3, 2), (count, 2)))
    points = [local(reference.nearest_on_lines(field, np.array(point))) for point in near]
    return (
        [post for post in posts if abs(atan2(*post.position[::-1])) < pi / 2],
        np.float32([point for point in points if dist(point, (0, 0)) < 4.4]).astype(float),
    )


def somewhere(field, random):
    return Pose(*random.uniform(-0.4, 0.4, 2) * field[:2], random.uniform(-pi, pi))


@pytest.mark.parametrize("seed", range(12))
def test_the_filter_agrees_with_the_textbook(seed):
    random, field = np.random.default_rng(seed), (Field(), LARGE)[seed % 2]
    localiser, pose, odometry = Localiser(field), somewhere(field, random), Pose(3.0, -1.0, 3.0)
    localiser.update(0.0, odometry, CAMERA, None, HINTS)
    localiser.place(pose + random.normal(0, 0.04, 3), 0.1, 0.1)
    for tick in range(1, 5):
        step = random.normal(0, 0.05, 3)
        expected = reference.walk(*map(np.array, localiser.state()), step, 0.25)
        pose, odometry = (
            Pose(*each.to_outer(step[:2]), wrap_angle(each.heading + step[2])) for each in (pose, odometry)
        )
        posts, points = seen_from(pose, field, random)
        posts = [post._replace(grounded=tick != 2, side=post.side if tick % 2 else None) for post in posts]
        points[0] += 0.4  # not on a line
        localiser.update(tick * 0.25, odometry, CAMERA, sight_of(posts, points), HINTS)
        for _ in range(2):  # a search under way takes its turn
            localiser.update(tick * 0.25, odometry, CAMERA, None, HINTS)
        mean, covariance = reference.correct(*expected, field, CAMERA, posts, points)
        mean[2] = wrap_angle(mean[2])
        assert np.allclose(localiser.state()[0], mean, atol=2e-4)
        assert np.allclose(localiser.state()[1], covariance, rtol=0.01, atol=2e-6)


@pytest.mark.parametrize("sign", [1, -1])
def test_it_finds_itself_on_a_field_of_another_size(sign):
    random = np.random.default_rng(0)
    for _ in range(15):
        localiser, pose = Localiser(LARGE), somewhere(LARGE, random)
        pose = pose._replace(heading=atan2(-pose.y, 4.5 - pose.x))
        sight = sight_of(*seen_from(pose, LARGE, random))
        for tick in range(90):
            localiser.update(tick / 30, Pose(), CAMERA, sight, {"yellow": sign, "blue": -sign})
        assert dist(localiser.estimate()[:2], (sign * pose.x, sign * pose.y)) < 0.1


@pytest.mark.parametrize("kept", ["lines", "one post"])
def test_it_does_not_guess(kept):
    localiser = Localiser(Field())
    posts, points = seen_from(Pose(1.0, 0.5, 0.0), Field(), np.random.default_rng(0))
    sight = sight_of([], points) if kept == "lines" else sight_of(posts[:1], [])
    for tick in range(300):
        localiser.update(tick / 30, Pose(), CAMERA, sight, HINTS)
        assert localiser.estimate() is None


def test_a_false_post_lowers_the_confidence_but_does_not_move_the_robot():
    localiser, pose = Localiser(Field()), Pose(-1.0, 0.5, 0.0)
    posts, points = seen_from(pose, Field(), np.random.default_rng(0))
    leg = Post("blue", 0, 0, None, (1.5, 0.3), 0, True)
    localiser.place(pose, 0.1, 0.1)
    for start, shown, trusted in ((0, [leg], False), (150, posts, True)):
        for tick in range(start, start + 150):
            localiser.update(tick / 30, Pose(), CAMERA, sight_of(shown, points), HINTS)
            assert dist(localiser.state()[0][:2], pose[:2]) < 0.1
        assert bool(localiser.estimate() and localiser.estimate()[3] > 0.5) == trusted


@pytest.mark.parametrize("end", [1, -1])
def test_posts_whose_colour_hints_at_no_end_correct_a_pose_but_find_none(end):
    pose = Pose(end * 1.0, 0.5, atan2(0, end))
    posts, points = seen_from(pose, Field(), np.random.default_rng(0))
    placed, lost = Localiser(Field()), Localiser(Field())
    placed.place(pose._replace(y=0.7), 0.2, 0.02)
    for tick in range(90):
        placed.update(tick / 30, Pose(), CAMERA, sight_of(posts, []), {})
        lost.update(tick / 30, Pose(), CAMERA, sight_of(posts, points), {})
    assert dist(placed.estimate()[:2], pose[:2]) < 0.08
    assert lost.estimate() is None


def test_the_confidence_fades_as_it_walks_blind():
    localiser, confidences = Localiser(Field()), []
    localiser.place(Pose(), 0.02, 0.02)
    for tick in range(1000):
        localiser.update(tick / 10, Pose(tick / 100, 0.0, 0.0), CAMERA, None, HINTS)
        confidences.append(localiser.estimate() and localiser.estimate()[3])
    known = confidences[: confidences.index(None)]
    assert known == sorted(known, reverse=True)
    assert known[0] > 0.95
    assert known[-1] < 0.1


_number = st.floats(-8, 8) | st.sampled_from([0.0, nan, inf, 1e30])
_post = st.builds(
    Post,
    st.sampled_from(["yellow", "blue"]),
    st.just(0),
    st.just(0),
    st.sampled_from(["left", "right", None]),
    st.none() | st.tuples(_number, _number),
    st.just(0),
    st.booleans(),
)


@given(st.lists(_post, max_size=6), st.lists(_number, max_size=41), st.booleans())
def test_no_sighting_breaks_it(posts, points, placed):
    localiser = Localiser(Field())
    if placed:
        localiser.place(Pose(), 0.1, 0.1)
    for tick in range(60):
        localiser.update(tick / 10, Pose(), CAMERA, sight_of(posts, points), HINTS)
    assert all(map(isfinite, localiser.state()[0]))
    assert 0 <= (localiser.estimate() or [0])[-1] <= 1


def test_readings_that_are_not_finite_are_refused():
    localiser = Localiser(Field())
    with pytest.raises(ValueError, match="odometry is out of range"):
        localiser.update(0.0, Pose(nan), CAMERA, None, HINTS)
    with pytest.raises(ValueError, match="camera is out of range"):
        localiser.update(0.0, Pose(), CAMERA._replace(yaw=nan), sight_of([], []), HINTS)


@pytest.mark.parametrize("length", range(5))
def test_a_saved_state_that_is_too_short_is_refused(length):
    localiser = Localiser(Field())
    with pytest.raises(ValueError, match="to unpack"):
        localiser.load(list(localiser.save()[:length]))
