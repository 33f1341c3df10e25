"""Lessons, definitions and lost links, at the session beneath the console and teleop."""

import pytest

from tests.support.coaching import Coach
from tests.support.rigs import Rig
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import DEFAULT_FIELD
from touchline.tools.client import describing, interview
from touchline.tools.coaching import teaching
from touchline.tools.console.actions.defining import define
from touchline.tools.console.actions.library import merge
from touchline.tools.console.announcer import Announcer
from touchline.tools.library import Library
from touchline.tools.simulator.truth import Truth


@pytest.fixture
def library(tmp_path, opened):
    return opened(Library(tmp_path / "library"))


@pytest.fixture
def rig(tmp_path, opened):
    return opened(Rig(tmp_path / "robot"))


@pytest.fixture
def coach(rig, library, tmp_path, opened):
    library.define("spin", ["timer"], ["turn left", "stand"])
    coach = opened(Coach(tmp_path / "library", rig))
    coach.do(teaching.start_lesson, root="spin", everyone=False, level=None)
    return coach


def test_a_repeated_key_records_once_and_a_later_one_again(rig, coach, library):
    first = coach.look()
    for later in (0.0, 0.5, 1.0):
        coach.do(teaching.pick, first._replace(shown_at=first.shown_at + later), state="turn left")
    assert len(library.samples("spin")) == 2
    rig.tick()
    coach.do(teaching.pick, coach.look()._replace(shown_at=first.shown_at + 2), state="turn left")
    assert len(library.samples("spin")) == 3


def test_a_face_can_draw_the_lesson_while_a_question_is_being_worded(coach, monkeypatch):
    coach.do(teaching.pick, state="turn left")
    lesson, shown = coach.session.lesson, []

    def wording(*arguments):
        shown.append(lesson.report()["question"])
        return "somewhere"

    monkeypatch.setattr(interview, "situation_in_words", wording)
    coach.do(teaching.ask)
    assert shown == [""]
    assert "somewhere" in lesson.report()["question"]


@pytest.mark.parametrize("mode", ["show", "try"])
def test_unpausing_carries_on_as_before_the_pause(rig, coach, mode):
    coach.do(teaching.pick, state="turn left")
    if mode == "try":
        coach.do(teaching.try_out)
    for expected in ("pause", mode):
        rig.tick(2)
        coach.do(teaching.pause)
        rig.tick()
        assert rig.client.status()["lesson"]["mode"] == expected
    assert rig.bridge.moving


@pytest.mark.parametrize(
    ("entered", "field", "words"),
    [
        ({"title": "kick #2"}, "title", "cannot hold #"),
        ({"title": " "}, "title", "give it a name"),
        ({"title": "stand"}, "title", "name of a skill"),
        ({"title": "aim(X, X)"}, "title", "name of its own"),
        ({"states": []}, "states", "at least one state"),
        ({"states": ["stnad"]}, "states", "stnad"),
        ({"features": ["timre"]}, "features", "timre"),
        ({"states": [], "orders": {"go": {"all": "stnad"}}}, "orders", "stnad"),
    ],
)
def test_a_mistake_is_put_to_its_field_and_nothing_is_made(library, entered, field, words):
    good = {"title": "mine", "features": [], "states": ["stand"], "one_shot": False, "orders": None}
    mistakes = define(library, **good | entered, new=True)["mistakes"]
    assert [name for name, text in mistakes.items() if text] == [field]
    assert words in mistakes[field]
    assert library.names() == library.names(deleted=True) == []


def test_a_mistyped_home_folder_is_named(library):
    with pytest.raises(TouchlineError, match="~no-such-user"):
        merge(library, "~no-such-user/automata")


def test_errors_name_the_robot_and_not_its_address(rig, coach):
    error = TouchlineError(f"no answer from {rig.endpoint} within 2 s")
    assert coach.session.in_words(error) == "no answer from robot 1 within 2 s"


@pytest.mark.parametrize(
    ("ball", "words"),
    [
        ((0.18, -0.06), "the ball is at the right foot"),
        ((0.29, 0.15), "the ball is 12 cm too far ahead and 10 cm too far left for a kick"),
        (None, "the ball is not in sight"),
    ],
)
def test_a_driver_is_told_where_the_ball_must_lie(ball, words):
    assert describing.kick_advice(ball, (0.17, 0.05)) == words


@pytest.mark.parametrize(
    ("heading", "blockers", "words"), [(0, [], "Goal"), (1.6, [], "out"), (0, [(1, 0)], "blocker")]
)
def test_what_a_kick_comes_to_is_announced(heading, blockers, words):
    truth = Truth(DEFAULT_FIELD, announcer := Announcer())
    truth.blockers = blockers
    announcer.follow_kick("one", 0, starts=True, busy=False)
    truth.kick_ball("shot", heading, 5.0)
    for _ in range(60):
        truth.advance(0.05)
    announcer.follow_kick("one", 0, starts=False, busy=False)
    assert words in announcer.news["text"]
