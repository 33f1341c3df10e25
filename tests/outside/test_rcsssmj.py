"""Teaching, correcting and replaying in RoboCup's own simulator, through the example bridge."""

from math import cos, dist, pi, sin
from random import Random

import numpy as np
import pytest

from tests.outside.server import Game
from tests.support.rigs import ROOT
from touchline.runtime.checkup import Operator, Verdict, check_bridge
from touchline.runtime.geometry import Pose
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, verify

pytestmark = [pytest.mark.outside, pytest.mark.timeout(900)]

GOAL = 27.5, 0.0
TIME_LIMIT = 70  # s for one start, so that four fit into a game
FIND, WALK, LINE_UP, PUSH = STATES = "find(ball)", "walk to(ball)", "line up(goal)", "dribble"


@pytest.fixture
def weights(test_data, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return test_data / "rcsssmj/walk.npz"


def start(seed):
    """The ball 8 m from the goal's middle, and the robot 1 to 2 m behind it, facing anywhere."""
    random = Random(seed)
    angle, behind, aside = random.uniform(-0.5, 0.5), random.uniform(1, 2), random.uniform(-1, 1)
    x, y = GOAL[0] - 8 * cos(angle), 8 * sin(angle)
    return Pose(x - behind, y + aside, random.uniform(-pi, pi)), (x, y)


def begin_afresh(game, pose, ball):
    game.set_scene(pose, ball)
    game.runtime.world.forget()  # or it would first walk to where the ball lay before


def wanted(state, done, failed):
    """What the scripted coach picks."""
    if state == "start" or failed:
        return FIND
    return {FIND: WALK, WALK: LINE_UP, LINE_UP: PUSH, PUSH: WALK}[state] if done else state


def teach(game, library):
    """Show it one attack, with the ball put behind it once as it walks up and once as it lines up."""
    library.adopt(game.serve(game.client.offer))
    library.define("attack", ["done", "failed"], STATES)
    begin_afresh(game, Pose(20, 2, 2.0), (22, 1))
    trainer = game.serve(lambda: Trainer(game.client, library, "attack"))
    game.serve(game.client.take_over)
    thefts, shown = [LINE_UP, WALK], set()

    def look_and_pick():
        trainer.keep_up(game.client.status())
        state, values = trainer.lesson["state"], trainer.lesson["values"]
        if (to := wanted(state, *values)) != state or (state, *values) not in shown:
            shown.add((state, *values))
            trainer.pick(to)
        return to

    for _ in range(10 * TIME_LIMIT):
        game.run(0.1)
        if [game.serve(look_and_pick)] == thefts[-1:]:
            thefts.pop()
            game.place_ball(*game.runtime.world.senses.odometry.to_outer((-1.5, 0)))
        if game.goals:
            break
    assert (game.goals, thefts) == (1, [])
    game.serve(trainer.close)
    library.save("attack")
    game.serve(lambda: game.client.install(library.bundle("attack")))


def test_a_taught_automaton_scores_from_8_m(weights, tmp_path):
    with Library(tmp_path / "library") as library, Game(tmp_path, weights) as game:
        teach(game, library)
    seconds = []
    for seeds in ((101, 102, 103, 104), (105, 106, 107), (108, 109, 110)):
        with Game(tmp_path, weights) as game:
            seconds += [attack(game, seed) for seed in seeds]
    print("seconds to each goal:", seconds)
    assert sum(each is not None for each in seconds) >= 9, seconds


def attack(game, seed):
    """The seconds that it takes to score, or None."""
    begin_afresh(game, *start(seed))
    before, began = game.goals, game.runtime.world.now
    game.serve(game.client.go)
    game.tick()
    assert game.runtime.telemetry.status()["automata"]
    scored = game.run(TIME_LIMIT, lambda: game.goals > before)
    return round(game.runtime.world.now - began, 1) if scored else None


def test_a_correction_fires_and_the_recording_replays_exactly(weights, tmp_path):
    def decide():
        game.set_scene(Pose(18, 0, 0), (19.5, 0))
        since, recent = game.runtime.ticks, game.runtime.corrections.recent
        game.serve(game.client.go)
        assert game.run(30, lambda: recent and recent[-1].tick > since)
        game.run(3)
        decisions = game.serve(game.client.decisions)
        return next(each for each in decisions if each["tick"] > since and each["point"] == "action")

    with Game(tmp_path, weights) as game:
        first = decide()
        assert (first["choice"], first["source"], first["slots"]) == ("shoot", "controller", [5.0] * 15)
        taught = game.serve(lambda: game.client.correct("action", "dribble", first["tick"]))
        second = decide()
        assert (second["choice"], second["source"], second["correction"]) == ("dribble", "correction", taught)
    recordings = [Recording(path) for path in tmp_path.rglob("*.rec")]
    assert taught in [each["correction"] for recording in recordings for each in recording.decisions]
    for verdict in map(verify, recordings):
        assert (verdict.differing_ticks, verdict.rounding, verdict.fresh) == (0, 0, False)


class NoWalking(Operator):
    """The policy twists on for seconds after a walk, for which the checkup rightly fails it."""

    def allows(self, motion):
        return "walk" not in motion


def test_sightings_lie_where_things_are_and_the_standing_checks_pass(weights, tmp_path):
    with Game(tmp_path, weights) as game:
        game.set_scene(Pose(20, 1, -0.3), (23, -1))
        world = game.runtime.world
        assert game.run(1, lambda: world.sight)
        seen, pose = world.senses.sightings, world.location.pose
        assert dist(pose.to_outer(seen.ball), (23, -1)) < 0.05
        posts = sorted((pose.to_outer(post[:2]) for post in seen.posts), key=lambda post: -post[1])
        assert np.allclose(posts, world.field.posts(1), atol=0.1)
        findings = list(check_bridge(game.bridge, game.runtime.clock, NoWalking()))
    assert [each for each in findings if each.verdict is Verdict.FAILED] == []
    assert {"sightings", "head"} <= {each.check for each in findings if each.verdict is Verdict.PASSED}
