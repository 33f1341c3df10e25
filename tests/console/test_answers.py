"""What a coach's answers store, at the session beneath the console and teleop."""

from random import Random

import pytest

from tests.support.coaching import Coach
from tests.support.console import play_until
from tests.support.doubles import OPEN
from tests.support.rigs import CHOOSER, DIVER, Rig
from touchline.runtime.corrections import table
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import Fan
from touchline.runtime.settings import Settings
from touchline.tools.coaching import driving
from touchline.tools.coaching.correcting import answer, choose, confirm, undo
from touchline.tools.coaching.hindsight import Hindsight
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, Situation, fetch, verify


@pytest.fixture
def rig(tmp_path, opened):
    return opened(Rig(tmp_path / "robot", CHOOSER))


@pytest.fixture
def coach(rig, tmp_path, opened):
    return opened(Coach(tmp_path / "library", rig))


def in_force(rig):
    return [each[:2] for each in rig.client.corrections().corrections if each.state == "active"]


def test_a_repeat_stores_nothing_and_the_robots_own_choice_is_the_last_word(rig, coach):
    rig.decide(OPEN, "direction")
    assert "direction 84° right" in coach.do(answer, point="direction", choice=0)
    assert "already" in coach.do(answer, point="direction", choice=0)
    assert len(rig.client.corrections().corrections) == 1
    coach.do(answer, point="direction", choice=7)
    assert in_force(rig) == []
    coach.do(undo)
    assert in_force(rig) == [("direction", 0)]


@pytest.mark.parametrize("when", ["pending", "settled", "recorded"])
def test_a_direction_on_a_shot_also_stores_the_dribble_and_one_undo_takes_both(rig, coach, when):
    rig.client.attend(60 * (when == "pending"), lease=60)
    decision, past = rig.decide(OPEN), Hindsight()
    for _ in range(2):
        if when == "recorded":
            coach.do(past.correct, decision=decision, point="direction", choice=9)
        else:
            coach.do(answer, point="direction", choice=9)
    assert in_force(rig) == [("direction", 9), ("action", "dribble")]
    rig.tick()
    assert rig.behaviour.acted == ["dribble" if when == "pending" else "shoot"]
    coach.do(past.undo if when == "recorded" else undo)
    assert in_force(rig) == []


def test_a_pick_that_is_confirmed_during_the_next_wait_is_obeyed(rig, coach):
    rig.decide(OPEN)
    coach.do(choose, arrow="left")
    before = coach.look()
    rig.client.attend(60, lease=60)
    rig.decide(OPEN, "direction")
    assert "counts now" in coach.do(confirm, before)
    rig.tick()
    assert rig.behaviour.acted[-1] == 8


def test_on_the_fan_the_arrows_offer_no_choice_of_a_point_with_named_features(tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", DIVER))
    coach, picked = opened(Coach(tmp_path / "library", rig)), []
    rig.decide(OPEN)
    for _ in range(3):
        coach.do(choose, arrow="down")
        picked.append(coach.session.pick.choice)
    assert picked == ["dribble", "shoot", "dribble"]


def test_the_dribbler_shoots_when_told_so_during_its_direction(tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", Settings().behaviour, robot="sim"))
    coach = opened(Coach(tmp_path / "library", rig))
    rig.client.attend(60, lease=600)
    rig.client.go()
    play_until(rig, lambda: rig.behaviour.state == "select action")
    coach.do(answer, point="action", choice="dribble")
    play_until(rig, lambda: rig.behaviour.state == "select direction")
    assert "counts now" in coach.do(answer, point="action", choice="shoot")
    play_until(rig, lambda: rig.runtime.agent.motion.kick)
    assert rig.runtime.agent.motion.kick == "shot"
    assert verify(Recording(fetch(rig.client, tmp_path))).first_difference is None


def test_the_same_key_tries_again_after_a_failed_save(rig, coach, monkeypatch):
    rig.client.attend(60, lease=60)
    rig.decide(OPEN)
    with monkeypatch.context() as full, pytest.raises(TouchlineError, match="at most"):
        full.setattr(table, "MAX_CORRECTIONS", 0)
        coach.do(answer, point="action", choice="dribble")
    coach.do(answer, point="action", choice="dribble")
    assert in_force(rig) == [("action", "dribble")]


def test_a_coach_who_drives_corrects_nothing(rig, coach):
    rig.decide(OPEN)
    coach.do(driving.take_over, teaching=False)
    with pytest.raises(TouchlineError, match="1, 2 and 3 kick"):
        coach.do(answer, point="action", choice="dribble")
    assert in_force(rig) == []


def test_recorded_samples_and_corrections_are_undone_in_their_own_order(rig, coach, tmp_path):
    past, situation = Hindsight(), Situation("wait", "stand", {"timer": 1.0}, "stand")
    with Library(tmp_path / "library") as library:
        library.define("wait", ["timer"], ["stand", "turn left"])

        def taught():
            return [sample.to for sample in library.samples("wait") if sample.state == "stand"]

        coach.do(past.correct, decision=rig.decide(OPEN), point="action", choice="dribble")
        for to in ("turn left", "turn left", "stand"):
            coach.do(past.sample, moment=1, situation=situation, to=to)
            assert taught() == [to]
        for left in (["turn left"], []):
            coach.do(past.undo)
            assert (taught(), in_force(rig)) == (left, [("action", "dribble")])
    coach.do(past.undo)
    with pytest.raises(TouchlineError, match="nothing"):
        coach.do(past.undo)
    assert in_force(rig) == []


@pytest.mark.browser
@pytest.mark.parametrize("seed", [1, 2])
def test_random_keys_and_clicks_store_what_a_plain_model_does(console, tabs, rig, seed):
    """The model maps each situation and point to the coach's last word, where that is not the robot's own."""
    random, page = Random(seed), tabs(console(rig).address)
    own, history, pick, situation = {"action": "shoot", "direction": 7}, [{}], None, -1

    def say(words):
        said = history[-1] | {(situation, point): choice for point, choice in words.items()}
        said = {key: choice for key, choice in said.items() if (key[1], choice) != ("action", own["action"])}
        history.extend([said] * (said != history[-1]))

    for step in range(40):
        if step % 10 == 0:  # so far from the earlier ones that no correction reaches it
            situation, pick = situation + 1, None
            rig.decide(Fan((0.5 + 1.4 * situation,) * 15, 7))
            page.wait_for_selector(f"#fan title:text('{0.5 + 1.4 * situation:.2f} m')", state="attached")
        move, slot, times = random.randrange(6), random.randrange(15), random.choice((1, 2))
        if move == 0:
            page.click(f'#fan [data-slot="{slot}"]', click_count=times, force=True)
            pick = say({"direction": slot, "action": "dribble"})
        elif move == 1:
            key, choice = random.choice([("z", "shoot"), ("x", "dribble")])
            for _ in range(times):
                page.keyboard.press(key)
            pick = say({"action": choice})
        elif move in (2, 3):
            page.keyboard.press("ArrowLeft")
            pick = min((pick or own["direction"]) + 1, 14)
        elif move == 4:
            for _ in range(times):
                page.keyboard.press("Enter")
            pick = pick and say({"direction": pick, "action": "dribble"})
        else:
            page.click("#decision [data-key=u]", click_count=times)
            history = history[:-1] or history
        # Gestures are carried out in order, so this one's answer follows theirs.
        page.evaluate("import('./link.js').then((link) => link.ask('attend', {waiting: false}))")
        stored = (each for each in rig.client.corrections().corrections if each.state == "active")
        found = [((round((each.slots[0] - 0.5) / 1.4), each.point), each.choice) for each in stored]
        assert sorted(found) == sorted(history[-1].items()), step
