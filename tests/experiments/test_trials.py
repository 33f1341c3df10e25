"""Trials and comparisons, from Python and from the command line."""

import csv
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random
from select import select
from statistics import fmean

import numpy as np
import pytest
from distributed import Client, LocalCluster
from PIL import Image

from tests.experiments.players import SHORT, SHORT_FILE, Late, die_at_2, raise_at_2
from tests.library.helpers import teach
from tests.support.recorded import run
from tests.support.rigs import PATIENCE, ROOT
from touchline.runtime.corrections import Correction, MatchSettings
from touchline.runtime.errors import TouchlineError
from touchline.tools.bench.processes import console_of
from touchline.tools.experiments import (
    Behaviour,
    Comparison,
    Episode,
    Results,
    Robot,
    Trial,
    compare,
    record,
    run_trials,
)
from touchline.tools.experiments.reports import progress_bars
from touchline.tools.experiments.statistics import mean_of, share_of
from touchline.tools.files.corrections import write_corrections
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata
from touchline.tools.recordings import Recording, verify

BRIEF = SHORT.replace(seconds=0.2)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "short.toml").write_text(SHORT_FILE)
    return tmp_path


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_same_seeds_give_the_same_bytes_on_one_core_two_and_dask(tmp_path):
    scenario = SHORT.replace(rough=True, robots=[*SHORT.robots, Robot((0, 1, 0))])

    def played(**where):
        results = run_trials(scenario, seeds=3, **where)
        assert len({trial.seconds for trial in results.trials}) > 1
        results.to_csv(tmp_path / "trials.csv")
        return (tmp_path / "trials.csv").read_bytes()

    loopback = "127.0.0.1:0"
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": loopback},
            local_directory=tmp_path,
        ) as cluster,
        Client(cluster) as client,
    ):
        on_dask = played(executor=client.get_executor())
    assert played(workers=1) == played(workers=2) == on_dask


def test_a_behaviour_does_not_differ_from_itself_and_a_planted_difference_is_found():
    assert compare(SHORT, "hand-coded", "hand-coded", 3, workers=1).verdict == "no difference"
    planted = compare(SHORT, "hand-coded", Late, 10)
    assert planted.verdict == "slower"
    assert planted.seconds.value == pytest.approx(2, abs=0.7)
    assert planted.to_pandas().groupby("behaviour").seconds.mean()["Late"] == pytest.approx(
        planted.b.seconds.value
    )


def compared(a, b):
    return Comparison(
        *(
            Results(name, SHORT, [Trial(seed, "goal", each, each) for seed, each in enumerate(seconds)])
            for name, seconds in (("A", a), ("B", b))
        )
    )


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([40, 42] * 8, "B is faster than A, by 9.0 ± 0.6 s"),
        ([60, 62] * 8, "B is slower"),
        (
            [20, 70] * 8,
            "Cannot tell yet: B takes -5.0 ± 13.8 s against A. "
            "A difference of that size would take about 250",
        ),
        ([40, 42], "Cannot tell yet: that takes at least 10"),
    ],
)
def test_only_a_change_beyond_the_noise_is_claimed(seconds, expected):
    assert compared([50] * len(seconds), seconds).sentence.startswith(expected)


def test_equally_good_players_are_told_apart_about_one_time_in_twenty():
    random = Random(0)

    def times():
        return [180 if random.random() < 0.05 else random.lognormvariate(3.7, 0.3) for _ in range(20)]

    assert 5 <= sum(compared(times(), times()).verdict != "cannot tell yet" for _ in range(400)) <= 28


@pytest.mark.parametrize(("rate_a", "rate_b"), [(1.0, 0.95), (0.9, 0.5), (0.0, 0.97)])
def test_the_interval_of_a_difference_in_goals_holds_the_true_one(rate_a, rate_b):
    random = Random(0)

    def played(rate):
        outcomes = ("goal" if random.random() < rate else "out" for _ in range(20))
        return Results("", SHORT, [Trial(seed, outcome, 10.0) for seed, outcome in enumerate(outcomes)])

    intervals = [Comparison(played(rate_a), played(rate_b)).goal_rate for _ in range(400)]
    assert sum(low <= rate_b - rate_a <= high for _, low, high in intervals) >= 370
    assert all(-1 <= low <= value <= high <= 1 for value, low, high in intervals)
    assert fmean(each.margin for each in intervals) < 0.3


def test_the_intervals_are_scipys():
    from scipy import stats

    for count in (2, 3, 4, 5, 6, 7, 12, 60):
        values = [each**1.5 for each in range(count)]
        low, high = stats.ttest_1samp(values, 0).confidence_interval()
        assert mean_of(values).margin == pytest.approx((high - low) / 2, rel=1e-3)
        for hits in (0, count // 2, count):
            wilson = stats.binomtest(hits, count).proportion_ci(method="wilson")
            assert share_of(hits, count)[1:] == pytest.approx(tuple(wilson), abs=1e-6)


def test_a_script_that_raises_or_dies_costs_no_finished_trial():
    with ThreadPoolExecutor(2) as threads:
        results = run_trials(BRIEF, seeds=4, script=raise_at_2, executor=threads)
    assert [row.get("quotient") for row in results.rows()] == [-0.5, -1, None, 1]
    assert [(each.seed, each.outcome) for each in results.errors] == [(2, "error")]
    assert "ZeroDivisionError" in results.errors[0].error
    assert "players.py, line" in results.errors[0].error
    died = run_trials(BRIEF, seeds=8, script=die_at_2, workers=2)
    assert [each.seed for each in died.errors] == [2]


def test_workers_end_with_a_program_that_is_killed():
    code = "from tests.experiments.players import *; from touchline.tools.experiments import run_trials\n"
    code += "run_trials(SHORT, seeds=2, script=announce_and_wait, workers=2)"
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT, start_new_session=True) as program:
        try:
            assert program.stdout.read(2) == b"\n\n"
            program.kill()
            assert select([program.stdout], [], [], PATIENCE)[0]  # the end, once no worker holds the pipe
        finally:
            os.killpg(program.pid, signal.SIGKILL)


def test_what_cannot_be_played_is_refused_before_any_trial(tmp_path):
    stray = Behaviour("stray", corrections=[Correction("dive", "left", [1.0] * 15, 7)])
    for arguments, options, message in [
        ((BRIEF, stray), {}, "cannot play 'stray': unknown decision point"),
        ((BRIEF, "nowhere:Class"), {}, "No module named 'nowhere'"),
        ((BRIEF, f"striker@{tmp_path}/none"), {}, "no library"),
        ((BRIEF, "still+a:B"), {}, "controller twice"),
        ((BRIEF.replace(robots=[Robot(behaviour="still")]), Late), {}, "no robot would play 'Late'"),
        ((BRIEF,), {"seeds": [1, 1]}, "none twice"),
        ((BRIEF,), {"seeds": 10**12}, "100,000"),
        ((BRIEF,), {"script": lambda episode: None, "workers": 2}, "workers=1"),
    ]:
        with pytest.raises(TouchlineError, match=message):
            run_trials(*arguments, **options)
    assert list(tmp_path.iterdir()) == []


def test_users_text_stays_text_in_the_csv(tmp_path):
    measures = {
        "=name": "@SUM(A1)",
        "note": 'a,"b"\nc',
        "gain": -1.5,
        "count": np.int64(-3),
        "loss": np.float32(-0.5),
    }
    results = run_trials(BRIEF, Behaviour("=1+1"), 1, script=lambda episode: measures)
    results.to_csv(tmp_path / "rows.csv")
    (row,) = rows_of(tmp_path / "rows.csv")
    assert [row[key] for key in ("behaviour", "'=name", "note")] == ["'=1+1", "'@SUM(A1)", 'a,"b"\nc']
    assert [row[key] for key in ("gain", "count", "loss")] == ["-1.5", "-3", "-0.5"]


def test_trials_writes_its_rows_a_picture_and_a_recording_of_the_worst(folder):
    output = run("trials", "short.toml", "--trials", 3, "--seed", 5, "--csv", "rows.csv", "--worst", 1)
    assert "3/3" in output
    rows = rows_of(folder / "rows.csv")
    assert [(row["seed"], row["outcome"]) for row in rows] == [(seed, "goal") for seed in "567"]
    with Image.open(folder / "touchline-trials/trials.png") as picture:
        assert picture.width > 500
    worst = max(rows, key=lambda row: float(row["seconds"]))
    (path,) = (folder / "touchline-trials/recordings").glob(f"*seed-{worst['seed']}-*.rec")
    recording = Recording(path)
    assert recording.duration == pytest.approx(float(worst["seconds"]), abs=0.05)
    assert verify(recording).first_difference is None
    with console_of(folder / "touchline-trials", "--sim") as console:
        assert console.ask("open_recording", name=path.name)["duration"] == recording.duration


def test_a_behaviour_that_raises_is_reported_with_its_seed_and_the_others_are_kept(folder):
    fussy = "tests.experiments.players:Fussy"
    output = run("trials", "short.toml", "--behaviour", fussy, "--trials", 5, "--worst", 1, code=1)
    rows = rows_of(folder / "touchline-trials/trials.csv")
    assert {row["outcome"] for row in rows} == {"goal", "error"}
    raised = [row["seed"] for row in rows if "ValueError: =ball on the left" in row["error"]]
    assert all(f"seed {seed}: " in output for seed in raised)
    assert list((folder / "touchline-trials/recordings").glob(f"*seed-{raised[0]}-*.rec"))


def test_behaviours_whose_names_are_alike_keep_their_own_recordings(folder):
    for name in ("new.json", "-new.json"):
        write_corrections(folder / name, [], MatchSettings())
    (folder / "brief.toml").write_text("seconds = 0.2")
    run("compare", "new.json", "./-new.json", "--scenario", "brief.toml", "--trials", 1)
    assert len(list((folder / "touchline-trials/recordings").iterdir())) == 2


def test_a_recording_replaces_all_parts_of_an_earlier_one(tmp_path):
    (first,) = record(BRIEF, "still", 0, tmp_path)
    first.with_stem(f"{first.stem}-part-2").touch()
    assert record(BRIEF, "still", 0, tmp_path) == list(tmp_path.iterdir())
    assert verify(Recording(first)).first_difference is None


def test_no_thread_draws_the_progress_while_workers_are_forked(monkeypatch):
    """A worker that printed would wait for ever for a lock which that thread held."""
    monkeypatch.setenv("FORCE_COLOR", "1")
    before = set(threading.enumerate())
    with progress_bars() as show:
        show("Playing", 1, 2)
        assert set(threading.enumerate()) <= before


def test_a_class_is_found_in_the_current_folder(folder):
    (folder / "mine.py").write_text("from tests.experiments.players import Late as Player")
    assert "2/2" in run("trials", "short.toml", "--behaviour", "mine:Player", "--trials", 2, "--worst", 0)


def test_an_automaton_plays_from_a_folder_for_git_and_says_if_it_has_changed_since_saving(folder, caplog):
    with Library(folder / "library") as library:
        teach(library)
        export_automata(library, None, folder / "automata")
        assert Behaviour.of("top@automata").bundle == library.bundle("top") and not caplog.text
        library.record("near", "walk to(X)", [0.6], "done")
    Behaviour.of("top", "library")
    assert "'near' has changes that are not saved" in caplog.text


def test_compare_takes_an_automaton_and_a_file_of_corrections(folder):
    with Library(folder / "library") as library:
        library.define("retreat", ["timer"], ["walk back"])
        library.record("retreat", "start", [0.0], "walk back")
        library.save("retreat")
        export_automata(library, ["retreat"], folder / "old.json")
    assert Behaviour.of("retreat@old.json").bundle == Behaviour.of("retreat", "library").bundle
    episode = Episode(SHORT)
    episode.step()
    episode.correct("dribble")
    write_corrections(folder / "$a_$.json", episode.behaviour.corrections, MatchSettings())
    options = "--scenario", "short.toml", "--library", "library", "--trials", 1, "--worst", 1, "--json"
    report = json.loads(run("compare", "retreat", "$a_$.json", *options).splitlines()[-1])
    assert (report["a"]["outcomes"], report["verdict"]) == ({"timeout": 1}, "cannot tell yet")
    retreat, corrected = map(Recording, report["recordings"])
    assert retreat.stretches[-1].activity == "retreat > walk back"
    assert (corrected.decisions[0]["source"], corrected.decisions[0]["choice"]) == ("correction", "dribble")
    assert [float(row["played"]) for row in rows_of(folder / report["csv"])] == pytest.approx(
        [retreat.duration, corrected.duration], abs=0.05
    )
