"""Replay does what the robot did, says so when it does not, and tells what a change would alter."""

import json
from contextlib import closing
from itertools import groupby

import msgpack
import pytest

from tests.field.controller import INITIAL, PLAYER, READY, SET, US, Controller, control
from tests.support.doubles import BenchRobot
from tests.support.recorded import Session, chaser, run
from tests.support.rigs import WALKER
from tests.support.swarm import above, automaton, bundle, fours
from touchline.runtime.assembly import open_bridge
from touchline.runtime.checkup import check_bridge
from touchline.runtime.checkup.findings import Verdict as Finding
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import State
from touchline.runtime.dribbling import dribbler
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.recording import recorder
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.tools.client.trainer import Trainer
from touchline.tools.experiments import cast
from touchline.tools.library import Library
from touchline.tools.recordings import Replay, ReplayBridge, situations, verify, with_bundle, with_corrections
from touchline.tools.recordings import replay as replaying
from touchline.tools.simulator.air import Air
from touchline.tools.simulator.robot import SimulatedRobot


def assert_exact(recording, **options):
    verdict = verify(recording, **options)
    assert (verdict.first_difference, verdict.rounding) == (None, 0.0)
    assert verdict.ticks == recording.last_tick - recording.first_tick + 1


def test_a_coached_run_with_a_fall_and_two_swaps_replays_exactly(dribble):
    recording = dribble[0]
    assert [each["source"] for each in recording.decisions if each["point"] == "action"] == [
        "coach",
        "correction",
        "controller",
    ]
    assert {each.driver for each in recording.stretches} == {"safety", "coach", "behaviour"}
    assert any("chase" in (each.activity or "") for each in recording.stretches)
    assert_exact(recording)


def test_robots_in_sight_are_recorded_as_they_were_seen(tmp_path):
    with Session(tmp_path, lambda clock: SimulatedRobot(clock, body="darwin")) as session:
        session.robot.put(Pose(-1.85, 0.0))
        session.robot.truth.blockers[:] = [(-0.7, 0.2), (0.0, -0.4)]
        session.say("go")
        seen = {}
        for _ in range(20):
            session.tick()
            seen[session.runtime.ticks] = session.runtime.world.sight.robots
        recording = session.fetch()
    recorded = {tick.number: tick.sight.robots for tick in recording.ticks() if tick.sight}
    assert any(len(robots) == 2 for robots in seen.values())
    assert {number: recorded[number] for number in seen} == seen
    assert_exact(recording)


@pytest.mark.parametrize("kind", ["command", "correction", "bundle"])
def test_each_kind_of_input_matters(dribble, monkeypatch, kind):
    take = Replay._take
    monkeypatch.setattr(Replay, "_take", lambda self, event: event[0] == kind or take(self, event))
    assert verify(dribble[0]).differing_ticks


def test_changed_code_is_found_at_its_first_tick(dribble, monkeypatch):
    recording = dribble[0]
    first = recording.decisions[0]
    other = "shoot" if first["proposal"] == "dribble" else "dribble"
    monkeypatch.setattr(dribbler, "select_action", lambda fan, distance: other)
    assert verify(recording).first_difference[:2] == (first["tick"], "decisions")


def test_time_that_passes_within_a_tick_changes_nothing(opened, tmp_path, monkeypatch):
    class Restless(SteppedClock):
        def now(self):
            self._now += 0.004
            return self._now

    monkeypatch.setattr(cast, "SteppedClock", Restless)
    session = opened(Session(tmp_path, BenchRobot))
    session.say("take_over")
    for delay in range(9):
        session.runtime.clock.wait_needed(session.runtime.clock.now() + 0.004 * delay)
        session.say("drive", forward=0.1)
        session.run(0.4)
    assert_exact(session.fetch())


def test_a_recording_that_begins_long_after_the_start_is_exact_too(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "LINGER", 1.0)
    session = opened(Session(tmp_path))
    session.say("attend", 0.5, lease=600)
    session.say("go")
    action = session.pending()
    session.say("correct", "action", "shoot", action.tick)
    session.run(1)
    session.say("stop")
    session.run(2.1)
    session.say("go")
    session.pending()
    session.run(1.5)
    recording = session.fetch()
    assert recording.first_tick > action.tick and recording.decisions[0]["source"] == "correction"
    assert_exact(recording)
    with Replay(recording) as replay:
        for _ in replay:
            pass
        assert not replay.fresh and session.runtime.world.location is not None
        assert replay.runtime.world.save() == session.runtime.world.save()


def test_a_state_that_other_code_saved_gives_way_to_a_fresh_one(chase, monkeypatch):
    load = Replay._load

    def as_other(replay, saved):
        saved["world"]["attacked"] = "blue"
        del saved["supervisor"]["coach"]
        load(replay, saved)

    monkeypatch.setattr(Replay, "_load", as_other)
    with Replay(chase) as replay:
        next(replay.prepared())
        assert replay.fresh and replay.runtime.world.attacked == "yellow"
    assert_exact(chase)


def test_the_gaze_and_the_luck_of_automata_carry_over(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "LINGER", 0.0)
    toss = [{"chance": 0.5, "yes": 1, "no": 2}, {"to": "turn left"}, {"to": "turn right"}]
    session = opened(Session(tmp_path, BenchRobot))
    session.say("install", bundle(automaton("look", {"start": "look left"})))
    session.say("go")
    session.run(0.2)
    session.say(
        "install", bundle(automaton("toss", dict.fromkeys(["start", "turn left", "turn right"], toss)))
    )
    session.run(0.2)
    session.say("stop")
    session.run(1)
    session.say("go")
    session.run(1)
    recording = session.fetch()
    assert recording.first_tick > 1 and len(recording.stretches) > 5
    assert_exact(recording)


def test_a_lesson_replays(opened, tmp_path):
    session, library = opened(Session(tmp_path, BenchRobot)), opened(Library(tmp_path / "library"))

    def teach():
        library.define("turn", ["timer"], ["turn left", "walk forward"])
        trainer = Trainer(session.client, library, "turn")
        session.client.take_over()
        trainer.watch()
        for step in (
            lambda: trainer.pick("turn left"),
            lambda: trainer.pick("walk forward"),
            trainer.try_out,
            trainer.undo,  # which retrains the running lesson
            lambda: trainer.correct("turn left"),
        ):
            step()
            for _ in range(12 if step == trainer.try_out else 8):
                trainer.watch()
        trainer.close()
        session.client.watch()

    session.serve(teach)
    recording = session.fetch()
    assert [each.activity for each in recording.stretches].count("turn > walk forward") == 2
    assert_exact(recording)


def test_team_play_over_a_lossy_radio_replays_on_leader_and_follower(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "LEAD_IN", 1.5)
    orders = {"early": {"all": "turn left"}, "late": {"all": "turn right"}}
    steps = {"start": "early", "early": above(0.7, "late", "early")}
    session = opened(Session(tmp_path, BenchRobot, fours(1), Air(loss=0.3, delay=0.05)))
    phases = bundle(automaton("phases", steps, [("timer", "continuous")], orders))
    session.serve(lambda: [client.install(phases) for client in session.clients])
    session.run(2.5)
    session.serve(lambda: [client.go() for client in session.clients])
    session.run(2)
    session.say("stop")  # the next player takes the lead
    session.run(1.5)
    recordings = [session.fetch(player=player) for player in (1, 2, 4)]
    for recording in recordings:
        assert recording.first_tick > 1 and "turn right" in [each.activity for each in recording.stretches]
        assert_exact(recording)
    monkeypatch.setattr(replaying.RecordedNetwork, "receive", lambda self: None)
    assert verify(recordings[2]).differing_ticks


def test_the_referees_calls_replay_and_nothing_is_sent_to_it(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "LEAD_IN", 0.9)
    controller = opened(Controller())
    referee = RefereeSettings(US, "127.0.0.1", None, 0, controller.port)
    session = opened(Session(tmp_path, player=PLAYER, referee=referee))
    session.say("go")
    second_half = [{"state": INITIAL}, {"state": READY}, {"state": SET}, {}, {"penalty": 2}, {}]
    for number, call in enumerate(second_half):
        controller.send(session.runtime.agent.referee, b"noise")
        controller.send(session.runtime.agent.referee, control(first_half=0, **call))
        session.run(0.4 if number else 1.2)
    session.robot.press_button()
    session.run(0.2)
    recording = session.fetch()
    drivers = [driver for driver, _ in groupby(each.driver for each in recording.stretches)]
    assert recording.first_tick > 1 and drivers == ["referee", "behaviour"] * 3 + ["referee"]
    while controller.has_answer:
        controller.answer()
    assert_exact(recording)
    assert not controller.has_answer
    with Replay(recording) as replay:
        next(replay.prepared())
        assert replay.runtime.agent.referee.report(replay.runtime.world.now)["controller"] == "127.0.0.1"


def test_code_that_a_recording_names_runs_only_if_trusted(opened, tmp_path):
    session = opened(Session(tmp_path, BenchRobot, behaviour=WALKER))
    session.say("go")
    session.run(0.2)
    recording = session.fetch()
    with pytest.raises(TouchlineError, match=r"doubles:Walker.*--trust"):
        verify(recording)
    assert recording.at(recording.last_tick).status["activity"] == "Walker"
    assert_exact(recording, trust=True)


def test_faults_and_odd_readings_replay(opened, tmp_path):
    session = opened(Session(tmp_path, BenchRobot))
    good = session.robot.senses
    session.say("go")
    nan = float("nan")
    for odd in (
        {"frame": None},
        {"frame": b"x"},
        {"fault": "cable"},
        {"odometry": (nan, 0, 0)},
        {"battery": nan},
    ):
        session.robot.set(**odd)
        session.run(0.7)
        session.robot.senses = good
        session.run(0.2)
    recording = session.fetch()
    assert len(recording.stretches) >= 10
    shown = run("recordings", "show", recording.path, "--tick", recording.last_tick - 10, "--json")
    assert json.loads(shown)["battery"] is None
    assert_exact(recording)


def test_other_corrections_change_just_the_decisions_that_they_reach(dribble):
    recording, _, (taught,) = dribble
    overruled, fired, plain = (each for each in recording.decisions if each["point"] == "action")
    assert [each[:5] for each in with_corrections(recording, [])] == [
        (overruled["tick"], "action", taught.choice, "coach", overruled["proposal"]),
        (fired["tick"], "action", taught.choice, "correction", fired["proposal"]),
    ]
    again = taught._replace(state=State.ACTIVE)
    assert [(each.tick, each.correction) for each in with_corrections(recording, [again])] == [
        (plain["tick"], taught.id)
    ]
    narrow = with_corrections(recording, [again], {"scale": 0.001})
    assert [each.tick for each in narrow] == [fired["tick"]]


def test_a_bundle_changes_just_the_transitions_that_it_would_make_otherwise(chase):
    assert_exact(chase)
    assert with_bundle(chase, chaser()) == []
    seen = situations(chase)
    distances = {
        tick: found[-1].values["distance(ball)"]
        for tick, found in seen.items()
        if found[-1].state == "walk to(ball)"
    }
    expected = [tick for tick, distance in distances.items() if 0.3 < distance <= 0.33]
    changes = with_bundle(chase, chaser(0.33))
    assert (
        expected and [tick for each in changes for tick in range(each.tick, each.last_tick + 1)] == expected
    )
    assert {each[2:] for each in changes} == {("approach", "walk to(ball)", "walk to(ball)", "done")}
    assert len(changes) < len(expected)
    later = with_bundle(chase, chaser(0.1))
    assert [each.tick for each in later] == [tick for tick, distance in distances.items() if distance <= 0.3]


def test_a_bundle_that_the_robot_never_played_is_compared_as_a_whole(chase):
    changes = with_bundle(chase, bundle(automaton("rest", {"start": "stand"})))
    assert {each.would_be for each in changes} == {"rest > stand"}
    assert [each.was for each in changes] == [each.activity for each in chase.stretches if each.activity]
    with pytest.raises(TouchlineError):
        with_bundle(chase, msgpack.packb({}))


def test_a_past_moment_becomes_a_sample_that_changes_it(opened, tmp_path):
    session, library = opened(Session(tmp_path, BenchRobot)), opened(Library(tmp_path / "library"))
    library.define("spare", ["battery"], ["walk forward", "stand"])
    library.record("spare", "start", [1.0], "walk forward")
    library.save("spare")
    session.say("install", library.bundle("spare"))
    session.say("go")
    for charge in (0.9, 0.5, 0.4):
        session.robot.set(battery=charge)
        session.run(0.1)
    recording = session.fetch()
    tick = recording.last_tick - 4
    (situation,) = situations(recording)[tick]
    assert situation == ("spare", "walk forward", {"battery": 0.5}, "walk forward")
    situation.teach(library, "stand")
    library.save("spare")
    assert with_bundle(recording, library.bundle("spare")) == [
        (tick - 1, recording.last_tick, "spare", "walk forward", "walk forward", "stand")
    ]
    output = run("replay", recording.path, "--bundle", "spare", "--library", tmp_path / "library")
    assert f"spare in walk forward: stayed, would go to stand (until tick {recording.last_tick})" in output


def test_the_bridge_passes_the_checks_that_move_nothing(opened, tmp_path):
    session = opened(Session(tmp_path, recording={"pictures_per_second": 30}))
    session.say("take_over")
    session.say("drive")
    session.run(4)
    clock = SteppedClock()
    bridge = ReplayBridge(clock, session.fetch().path)
    findings = list(check_bridge(bridge, clock))
    assert len(findings) > 8 and [each for each in findings if each.verdict is not Finding.PASSED] == []
    assert [bridge.sense() for _ in range(120)][-1].fault == "the recording has ended"


def test_the_settings_can_name_the_bridge(opened, chase):
    settings = Settings(robot="touchline.tools.recordings:ReplayBridge", robot_options={"file": chase.path})
    assert opened(closing(open_bridge(settings, SteppedClock()))).body == chase.body
