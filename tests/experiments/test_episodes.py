"""Reset and step, scripted coaches, and the Gymnasium environment."""

import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image

from tests.experiments.players import SHORT
from tests.support.rigs import ROOT
from touchline.runtime.errors import TouchlineError
from touchline.tools.experiments import Episode

ID = "touchline.tools.experiments:touchline/Dribble-v0"


def test_stepping_through_decisions_or_having_a_link_changes_nothing(tmp_path):
    episode = Episode(SHORT, seed=3)
    assert [decision.choice for decision in episode.decisions()] == ["shoot"]
    stepped = episode.finish()
    assert stepped.scored
    episode.reset(3)
    assert episode.finish() == stepped
    with Episode(SHORT, seed=3, data_dir=tmp_path) as linked:
        linked.step()
        assert linked.finish() == stepped


@pytest.mark.parametrize("linked", [False, True])
def test_an_overruled_decision_is_not_stored_and_a_corrected_one_is(linked, tmp_path):
    with Episode(SHORT, data_dir=tmp_path if linked else None) as episode:
        episode.step()
        assert episode.step("dribble").point == "direction"
        assert episode.finish().kicks[0].cause == "dribble"
        episode.reset(0)
        assert episode.step().choice == "shoot"
        episode.correct("dribble")
        assert episode.step().point == "direction"
        episode.reset(0)
        assert (episode.step().source, episode.decision.choice) == ("correction", "dribble")
        assert len(episode.runtime.corrections.points["action"]) == 1
    assert Episode(SHORT, episode.behaviour).step().choice == "dribble"


def test_a_choice_must_be_one_that_the_robot_waits_for():
    episode = Episode(SHORT)
    with pytest.raises(TouchlineError, match="no decision"):
        episode.overrule("shoot")
    episode.step()
    with pytest.raises(TouchlineError, match="the action must be one of"):
        episode.step(7)
    episode.step("dribble")
    episode.overrule(np.int64(7))
    assert episode.decision.choice == 7


def test_a_controller_that_acts_at_once_waits_for_the_script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    episode = Episode(SHORT.replace(seconds=5), "keeper:Keeper")
    assert not episode.step().settled
    episode.overrule("advance")
    episode.finish()
    assert episode.robot.pose.x > 1.6


@pytest.mark.filterwarnings("error")
def test_the_environment_passes_gymnasiums_checker():
    check_env(gymnasium.make(ID).unwrapped)


def test_following_the_proposals_earns_what_the_hand_coded_player_takes():
    scenario = SHORT.replace(
        ball=(1, 0), blockers=[(2, 0)], robots=[SHORT.robots[0]._replace(pose=(0.5, 0, 0))]
    )
    for each in (SHORT, scenario.replace(seconds=60), SHORT.replace(seconds=6)):
        env, rewards, ended = gymnasium.make(ID, scenario=each), [], False
        _, info = env.reset(seed=4)
        while not ended:
            observation, reward, terminated, truncated, info = env.step(info["proposal"])
            rewards.append(reward)
            ended = terminated or truncated
            assert observation[-1] == (not ended)
        trial = Episode(each, seed=4).finish()
        assert (sum(rewards), info["outcome"]) == (pytest.approx(-trial.seconds), trial.outcome)
        assert truncated == (trial.outcome == "timeout")


def test_an_action_overrules_the_robot():
    env = gymnasium.make(ID, scenario=SHORT)
    env.reset(seed=0)
    assert env.step(0)[4]["proposal"] == 15
    env.step(10)
    kick = env.unwrapped.episode.truth.path[-1]
    assert kick.cause == "dribble"
    assert kick.end[1] > kick.start[1] + 0.2


def test_all_but_the_extras_works_without_them():
    code = "import sys; sys.modules.update(gymnasium=None, pandas=None, dask=None)"
    code += "; from touchline.tools.experiments import *; run_trials(Scenario(seconds=1), seeds=1).rows()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_example_plots_a_learning_curve(tmp_path):
    example = ROOT / "examples/learning_curve.py"
    assert len(example.read_text().splitlines()) < 40
    lines = subprocess.check_output([sys.executable, example, "2", "3"], cwd=tmp_path, text=True).splitlines()
    first, _, last = (float(line.split()[-2]) for line in lines)
    assert last < 0.9 * first
    with Image.open(tmp_path / "learning_curve.png") as picture:
        assert picture.width > 500


def test_the_manuals_python_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/experiments.md").read_text(), re.DOTALL)
    assert len(blocks) == 3
    for block in blocks:
        exec(block, {})
