"""Teaching a robot through the link, with its temperature as the feature that a test controls."""

import pytest

from tests.support.rigs import Rig
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library

STATES = ["walk forward", "turn left", "shoot with left", "done"]


class Classroom:
    def __init__(self, opened, folder):
        self.rig = opened(Rig(folder / "robot", extensions=["tests.support.doubles:extend"]))
        self.library = opened(Library(folder / "laptop"))
        self.library.adopt(self.rig.client.offer())
        self.library.define("cool", ["heat", "done"], STATES)
        self.trainer = Trainer(self.rig.client, self.library, "cool")
        self.rig.client.take_over()

    def at(self, heat, ticks=1):
        """The lesson's state after so many ticks at this temperature."""
        self.rig.bridge.set(temperature=heat)
        for _ in range(ticks):
            self.rig.tick()
            self.trainer.keep_up(self.rig.client.status())
        return self.trainer.lesson["state"]

    def show(self, *steps):
        for heat, state in steps:
            self.at(heat)
            self.trainer.pick(state)

    def samples(self):
        return [(state, values[0], to) for _, state, values, to in self.library.samples("cool")]


@pytest.fixture
def room(opened, tmp_path):
    return Classroom(opened, tmp_path)


def test_what_is_recorded_for_each_kind_of_pick(room):
    room.show(
        (20, "walk forward"), (25, "walk forward"), (30, "shoot with left"), (31, "start"), (32, "done")
    )
    assert room.samples() == [
        ("start", 20, "walk forward"),
        ("walk forward", 20, "walk forward"),
        ("walk forward", 25, "walk forward"),
        ("walk forward", 30, "shoot with left"),
        ("start", 32, "done"),
    ]
    assert room.rig.bridge.kicks == ["shot"]


def test_a_sample_holds_what_the_coach_saw_and_is_saved_at_once(room, tmp_path):
    room.at(21)
    seen = room.trainer.seen
    room.at(44, ticks=5)
    room.trainer.pick("turn left", seen)
    room.trainer.pick("walk forward", seen)
    with Library(tmp_path / "laptop") as other:
        assert [each[1:] for each in other.samples("cool")][::2] == [
            ("start", [21, False], "turn left"),
            ("turn left", [21, False], "walk forward"),
        ]


def test_learn_try_jump_in_and_undo(room):
    room.show((20, "walk forward"), (40, "turn left"), (25, "done"))
    room.trainer.try_out()
    assert [room.at(20, 2), room.at(39), room.at(40)] == ["walk forward", "walk forward", "turn left"]
    assert str(room.trainer.why()) == "walk forward -> turn left when heat >= 40"
    room.at(30)
    room.trainer.correct("walk forward")
    assert [room.at(31, 2), room.at(45), room.at(30)] == ["walk forward", "turn left", "walk forward"]
    room.trainer.undo()
    room.trainer.try_out(state="turn left")
    assert [room.at(30, 3), room.at(25)] == ["turn left", "start"]
    assert (room.trainer.lesson["mode"], room.at(20, 3)) == ("show", "start")  # it does not start again


def test_overruling_names_the_old_sample_and_retiring_is_reversible(room):
    room.show((20, "walk forward"), (40, "turn left"))
    room.trainer.try_out()
    room.at(20, 2)
    assert room.at(42) == "turn left"
    (old,) = room.trainer.overrule("walk forward").contradicted
    assert old[1:] == ("walk forward", [40, False], "turn left")
    room.library.retire("cool", [old.id])
    assert room.library.learn("cool").next_state("walk forward", [40, False]) == "walk forward"
    room.library.restore("cool", [old.id])
    assert room.library.learn("cool").next_state("walk forward", [40, False]) == "turn left"


def test_the_robot_stops_with_its_coach_and_never_resumes_by_itself(room):
    room.show((20, "walk forward"))
    room.at(20, 20)
    assert room.rig.bridge.moving
    room.rig.tick(9)
    assert not room.rig.bridge.moving
    assert room.at(20, 6) == "start"
    room.trainer.pick("shoot with left")
    room.rig.client.stop()
    room.rig.client.take_over()
    room.at(20, 6)
    assert not room.rig.bridge.moving
    assert room.rig.bridge.kicks == []


def test_a_paused_pick_is_recorded_without_moving(room):
    room.at(20)
    room.trainer.pick("shoot with left", paused=True)
    assert room.at(20, 5) == "shoot with left"
    assert (len(room.samples()), room.rig.bridge.kicks) == (1, [])


def test_nothing_is_recorded_or_run_for_a_coach_who_does_not_drive(room):
    room.show((20, "walk forward"))
    with pytest.raises(TouchlineError, match="another coach"):
        Trainer(room.rig.connect(), room.library, "cool")
    room.rig.client.stop()
    room.at(20)
    with pytest.raises(TouchlineError, match="take over first"):
        room.trainer.pick("turn left")
    assert len(room.samples()) == 2


def test_a_feature_that_raises_is_reported_and_the_loop_ticks_on(room):
    room.library.define("odd", ["broken"], ["stand"])
    room.trainer = Trainer(room.rig.client, room.library, "odd")
    room.at(20, 2)
    with pytest.raises(TouchlineError, match="ZeroDivisionError"):
        room.trainer.pick("stand")


def test_a_saved_automaton_is_a_state_one_level_up_and_retraining_names_its_parents(room):
    with pytest.raises(TouchlineError, match="unknown behaviour in 'top': 'cool'"):
        room.library.define("top", ["done"], ["cool", "walk back"])
    room.show((20, "walk forward"), (40, "done"))
    assert room.trainer.save() == []
    room.library.define("top", ["done"], ["cool", "walk back"])
    room.trainer = Trainer(room.rig.client, room.library, "top")
    room.show((20, "cool"))
    room.at(20, 2)
    assert room.trainer.seen["activity"] == "top > cool > walk forward"
    room.at(40)
    assert room.trainer.lesson["values"] == [True]
    room.trainer.pick("walk back")
    room.trainer.save()
    assert [each.values for each in room.library.samples("top")][-1] == [False]  # the stay sample
    room.library.record("cool", "walk forward", [30, False], "turn left")
    assert room.library.save("cool") == ["top"]
    assert "retrained child" in [finding.kind for finding in room.library.check("top")]
    with pytest.raises(TouchlineError, match="may not contain themselves"):
        room.library.define("cool", ["heat", "done"], [*STATES, "top"])


def test_the_robot_reports_a_situation_far_from_all_it_was_shown(room):
    room.show((20, "walk forward"), (30, "turn left"), (22, "walk forward"))
    room.trainer.save()
    room.rig.client.install(room.library.bundle("cool"))
    room.rig.client.go()
    room.at(26, 6)
    assert room.trainer.seen["automata"]["unfamiliar"] == []
    room.at(65, 6)
    (report,) = room.trainer.seen["automata"]["unfamiliar"]
    assert (report["automaton"], report["state"], report["values"]) == ("cool", "turn left", [65, False])


def test_a_paused_robot_that_is_laid_down_stays_down(room):
    room.at(20)
    room.trainer.pause()
    room.rig.bridge.set(fallen=True)
    room.at(20, 70)
    assert {motion.posture for motion in room.rig.bridge.motions} == {"hold"}


def test_a_pick_during_a_fault_does_not_come_back_after_it(room):
    room.rig.bridge.set(fault="the cable is out")
    room.at(20, 2)
    room.trainer.pick("shoot with left")
    room.at(20, 30)
    room.rig.bridge.set(fault=None)
    assert room.at(20, 5) == "start"
    assert room.rig.bridge.kicks == []


def test_an_idle_lesson_shows_a_fresh_timer_and_counter_and_reading_changes_nothing(room):
    room.library.define("count", ["timer", "counter"], ["increment counter"])
    room.trainer = Trainer(room.rig.client, room.library, "count")
    room.show((20, "increment counter"))
    room.at(20, 3)
    assert room.trainer.lesson["values"][1] == 1
    rig, machine = room.rig, room.rig.runtime.supervisor.running.program.root
    rig.client.stop()
    rig.tick(3)
    before = rig.between_ticks(lambda: machine.values(rig.runtime.world))
    assert rig.client.status()["lesson"]["values"] == [0, 0]
    assert rig.between_ticks(lambda: machine.values(rig.runtime.world)) == before


def test_the_robot_says_at_once_what_an_order_makes_of_its_lesson(room):
    room.show((20, "walk forward"))
    assert room.trainer.lesson["state"] == "walk forward"
    room.trainer.pick("done")
    assert room.trainer.lesson["state"] == "start"
    room.trainer.pause()
    assert room.trainer.lesson["mode"] == "pause"


def counting(room):
    """Trying an automaton that has counted once and walked for a second."""
    states = ["increment counter", "reset timer", "walk forward", "turn left", "done"]
    room.library.define("count", ["heat", "timer", "counter"], states)
    room.library.record("count", "start", [20, 0, 0], "increment counter")
    room.library.record("count", "increment counter", [20, 0, 0], "walk forward")
    room.trainer = Trainer(room.rig.client, room.library, "count")
    room.trainer.try_out()
    assert room.at(20, 31) == "walk forward"


@pytest.mark.parametrize("learning_ticks", [0, 15])
def test_the_timer_and_the_counter_run_on_through_a_correction(room, monkeypatch, learning_ticks):
    counting(room)
    learn = room.library.model
    monkeypatch.setattr(room.library, "model", lambda name: (room.rig.tick(learning_ticks), learn(name))[1])
    room.trainer.correct("turn left")
    assert room.at(20, 30 - learning_ticks) == "turn left"
    assert room.trainer.lesson["mode"] == "try"
    assert room.trainer.correct("done").samples[0].values == [20, pytest.approx(2, abs=0.1), 1]
    assert (room.at(20, 5), room.trainer.lesson["mode"]) == ("start", "show")


def test_the_timers_stand_still_during_a_pause(room):
    room.library.define("brief", ["timer"], ["walk forward", "done"])
    room.library.record("brief", "start", [0], "walk forward")
    room.library.record("brief", "walk forward", [2], "done")
    room.library.save("brief")
    room.library.define("outer", ["timer"], ["brief", "stand"])
    room.library.record("outer", "start", [0], "brief")
    room.trainer = Trainer(room.rig.client, room.library, "outer")
    room.trainer.try_out()
    room.at(20, 30)
    room.trainer.pause()
    room.at(20, 90)
    room.trainer.resume_trying()
    room.at(20)
    assert room.trainer.lesson["values"] == [pytest.approx(1, abs=0.1)]
    assert room.trainer.seen["activity"] == "outer > brief > walk forward"
    room.trainer.overrule("stand")
    room.at(20)
    assert room.trainer.lesson["values"] == [pytest.approx(1, abs=0.15)]


@pytest.mark.parametrize("wrong", ["increment counter", "reset timer", "done"])
def test_overruling_takes_back_what_the_transition_did_to_timer_and_counter(room, wrong):
    counting(room)
    room.library.record("count", "walk forward", [20, 1, 1], "walk forward")
    room.library.record("count", "walk forward", [40, 1, 1], wrong)
    room.at(20, 4)
    room.at(40)
    assert room.trainer.lesson["transition"]["to"] == wrong
    room.trainer.overrule("turn left")
    room.at(40)
    assert room.trainer.lesson["values"] == [40, pytest.approx(1.2, abs=0.1), 1]


@pytest.mark.parametrize("then", ["bundle", "start", "done"])
def test_a_turned_head_comes_back_when_an_automaton_starts(room, then):
    room.library.define("peek", [], ["look left", "walk forward", "done"])
    room.show((20, "walk forward"))
    room.trainer.save()
    room.trainer = Trainer(room.rig.client, room.library, "peek")
    room.show((20, "look left"), (20, "walk forward"))
    room.at(20, 2)
    assert room.rig.bridge.motions[-1].look[0] == 1.5
    if then == "bundle":
        room.rig.client.install(room.library.bundle("cool"))
        room.rig.client.go()
    else:
        room.show((20, then), (20, "walk forward"))
    room.rig.tick(2)
    assert room.rig.bridge.moving
    assert room.rig.bridge.motions[-1].look == (0, 0.3)  # None would hold it where it is


@pytest.mark.parametrize("how", ["undo", "retire elsewhere"])
def test_a_trying_robot_follows_the_library(room, tmp_path, how):
    room.show((20, "walk forward"), (40, "turn left"))
    room.trainer.try_out()
    room.at(20, 2)
    if how == "undo":
        room.trainer.undo()
    else:
        with Library(tmp_path / "laptop") as other:
            other.retire("cool", [each.id for each in other.samples("cool")[2:]])
        room.at(20, 3)
    assert (room.at(45, 3), room.trainer.lesson["mode"]) == ("walk forward", "try")


def test_a_sample_that_is_not_learnt_yet_is_contradicted_until_the_pick_is_undone(room):
    room.show((20, "walk forward"), (20, "start"))
    room.at(20)
    (old,) = room.trainer.pick("turn left").contradicted
    assert (old.to, room.trainer.contradicted) == ("walk forward", [old.id])
    room.library.undo("cool")
    assert room.trainer.retire_contradicted() == []
    assert old in room.library.samples("cool")


def test_values_never_go_under_the_features_of_another_definition(room):
    room.at(20)
    before = room.trainer.seen
    room.library.define("cool", ["battery", "done"], STATES)
    with pytest.raises(TouchlineError, match="features of 'cool' have changed"):
        room.trainer.pick("walk forward")
    room.trainer.learn()
    with pytest.raises(TouchlineError, match="features of 'cool' have changed"):
        room.trainer.pick("walk forward", before)
    room.show((20, "walk forward"))
    assert room.samples()[0] == ("start", room.rig.runtime.world.senses.battery, "walk forward")


def test_a_robot_with_the_first_release_is_named_as_too_old(room, monkeypatch):
    change = room.rig.client.change
    # That release answers open_lesson with an empty table.
    monkeypatch.setattr(room.rig.client, "change", lambda *words, **more: change(*words, **more) and {})
    with pytest.raises(TouchlineError, match="older touchline"):
        Trainer(room.rig.client, room.library, "cool")
    room.rig.tick()
    assert room.rig.client.status()["lesson"] is None
