"""Teaching automata in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.console import (
    ConsoleProcess,
    coached_until,
    define,
    open_view,
    pick,
    play_until,
    shows,
    start_lesson,
)
from tests.support.rigs import Rig, wait_until
from touchline.tools.library import Library
from touchline.tools.simulator.challenge import ROBOT_START

pytestmark = pytest.mark.browser

HEATED = {"extensions": ["tests.support.doubles:extend"]}


def test_a_two_level_automaton_is_taught_sent_played_and_rolled_back(coach, tmp_path, opened):
    rig, other = (opened(Rig(tmp_path / name, robot="sim")) for name in ("one", "two"))
    page = coach(rig, other)

    def back_to_the_start():
        rig.between_ticks(lambda: (rig.bridge.put(ROBOT_START), rig.runtime.world.forget()))
        rig.tick(5)

    back_to_the_start()
    define(page, "go to(X)", ["distance(X)"], ["walk to(X)", "done"])
    start_lesson(page, rig)
    pick(page, rig, "1", "walk to(X)")
    coached_until(rig, lambda: rig.runtime.world.ball.distance < 0.7)
    near = rig.runtime.world.ball.distance
    expect(page.locator("#features dd")).to_have_text(f"{near:.2f}")
    pick(page, rig, "2", "done")
    shows(page, "#rules", "walk to(X) → done when distance(X) <=")
    page.keyboard.press("s")
    shows(page, "#message", "Saved go to.")

    back_to_the_start()
    define(page, "fetch", ["done"], ["go to(ball)", "turn left"])
    start_lesson(page, rig)
    pick(page, rig, "1", "go to(ball)")
    coached_until(rig, lambda: rig.client.status()["lesson"]["values"] == [True])
    shows(page, "#features", "true")
    pick(page, rig, "2", "turn left")
    page.check("#teach-everyone")
    page.click("#send")
    shows(page, "#message", "'fetch' has unsaved changes")
    page.click("#save")
    shows(page, "#message", "Saved fetch.")
    page.click("#send")
    shows(page, "#message", "robot 2 has fetch as version 1")
    with Library(tmp_path / "library") as library:
        assert rig.client.bundle() == other.client.bundle() == library.bundle("fetch")

    open_view(page, "play")
    page.keyboard.press(" ")
    shows(page, "#driver", "STOPPED")
    rig.tick()
    back_to_the_start()
    page.keyboard.press("g")
    shows(page, "#driver", "BEHAVIOUR DRIVES")
    rig.tick(5)
    expect(page.locator("#overview .active text")).to_have_text(["fetch", "go to"])
    shows(page, "#states .active", "go to(ball)")
    places = [box.bounding_box() for box in page.locator("#states .box rect").all()]
    play_until(rig, lambda: rig.runtime.supervisor.running.state == "fetch > turn left")
    assert rig.runtime.world.ball.distance == pytest.approx(near, abs=0.05)
    shows(page, "#states .active", "turn left")
    assert [box.bounding_box() for box in page.locator("#states .box rect").all()] == places

    open_view(page, "teach")
    shows(page, "#states .active", "turn left")
    shows(page, "#lesson-states [aria-current=true]", "turn left")
    page.uncheck("#teach-everyone")
    page.dblclick("#roll-back")
    shows(page, "#message", "robot 1 is back on its hand-coded behaviour")
    assert (rig.client.bundle(), other.client.status()["bundle"]["root"]) == (None, "fetch")


def test_a_lesson_resumes_after_a_crash_and_is_tried_corrected_and_undone(console, tabs, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", **HEATED))

    def heat(degrees):
        rig.bridge.set(temperature=degrees)
        coached_until(rig, lambda: True)
        shows(page, "#features", f"heat{degrees:.0f}")

    first = console(rig)
    page = tabs(first.address)
    define(page, "cool", ["heat"], ["walk forward", "stand"])
    start_lesson(page, rig)
    pick(page, rig, "1", "walk forward")
    heat(50.0)
    pick(page, rig, "2", "stand")
    first.process.kill()
    first.process.wait()
    page.close()
    rig.bridge.set(temperature=20.0)
    rig.tick(70)

    page = tabs(console(rig, port=first.port).address)
    shows(page, "#sample-count", "4 in use")
    shows(page, "#driver", "ANOTHER COACH DRIVES")  # the one that crashed
    page.keyboard.press(" ")
    shows(page, "#driver", "STOPPED")
    start_lesson(page, rig)
    page.keyboard.press("l")
    coached_until(rig, lambda: rig.bridge.moving)
    heat(55.0)
    shows(page, "#lesson-states [aria-current=true]", "stand")
    page.keyboard.press("w")
    shows(page, "#message", "walk forward -> stand when heat >= 50 [samples 3]")
    page.keyboard.press("Backspace")
    shows(page, "#advice", "It went from walk forward to stand")
    pick(page, rig, "1", "walk forward")
    shows(page, "#advice", "contradicts samples 3")
    page.keyboard.press("r")
    shows(page, "#samples .off", "Restore")
    page.keyboard.press("u")
    expect(page.locator("#samples .off")).to_have_count(0)
    page.keyboard.press("u")
    shows(page, "#sample-count", "4 in use")


def test_a_controller_is_taught_to_a_simulated_team(tabs, tmp_path, opened):
    served = opened(ConsoleProcess(tmp_path / "library", "--sim", "--team", "--data-dir", tmp_path / "team"))
    page = tabs(served.address)
    open_view(page, "teach")
    page.click("#new")
    page.fill("#title", "drill")
    page.check("#controller")
    for column, text in (("state", "warm up"), ("all", "turn left"), ("goalie", "stand")):
        page.get_by_label(column, exact=True).fill(text)
    page.locator("#choose-features .scroll").get_by_text("players", exact=True).click()
    page.click("#define")
    page.get_by_role("button", name="Start lesson").click()
    expect(page.locator(".robot .who")).to_have_text(["YOU DRIVE"] * 4)
    page.keyboard.press("]")  # not the leader, whose features are sampled all the same
    shows(page, "#doing", "2 passer")
    roles = ["stand", "turn left", "turn left", "turn left"]

    def obey():
        """Time is real here: on a busy machine the lesson can lapse, and is then picked again."""
        page.keyboard.press("1")
        page.wait_for_timeout(700)
        return page.locator(".robot dd:last-child").all_inner_texts() == roles

    wait_until(obey)
    shows(page, "#rules", "start → warm up always")
    page.keyboard.press("s")
    shows(page, "#message", "Saved drill")
    page.click("#send")
    shows(page, "#message", "4 supporter has drill")
    page.keyboard.press(" ")
    expect(page.locator(".robot .who")).to_have_text(["STOPPED"] * 4)
    open_view(page, "play")
    page.keyboard.press("Shift+G")
    expect(page.locator(".robot .who")).to_have_text(["BEHAVIOUR DRIVES"] * 4)
    expect(page.locator(".robot dd:last-child")).to_have_text(roles)
    shows(page, "#states .active", "warm up")


def test_a_pick_is_moved_back_on_the_strip_and_a_question_is_answered(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", **HEATED))
    page = coach(rig)
    define(page, "cool", ["heat"], ["walk forward", "turn left"])
    start_lesson(page, rig)

    def heat(degrees):
        rig.bridge.set(temperature=degrees)
        coached_until(rig, lambda: page.locator("#features dd").inner_text() == str(degrees))

    heat(20)
    pick(page, rig, "1", "walk forward")
    heat(30)
    heat(32)
    pick(page, rig, "2", "turn left")
    shows(page, "#rules", "walk forward → turn left when heat >= 32")
    page.locator("#strip button[title*='heat 30']").last.click()
    shows(page, "#rules", "walk forward → turn left when heat >= 30")
    page.keyboard.press(".")
    shows(page, "#rules", "walk forward → turn left when heat >= 32")

    page.keyboard.press("?")
    shows(page, "#advice", "Was sample 1 meant? It says to go to walk forward when in start, heat 20.")
    shows(page, "#lesson-mode", "paused")
    page.keyboard.press("2")
    shows(page, "#rules", "start → turn left always")
    assert rig.client.status()["lesson"]["state"] != "walk forward"


def test_any_spot_is_offered_as_a_target(coach, tmp_path, opened):
    page = coach(opened(Rig(tmp_path / "one", robot="sim")))
    open_view(page, "teach")
    page.click("#new")
    page.fill("#title", "wait there")
    page.fill("#spot-x", "-150")
    page.fill("#spot-y", "80")
    page.locator("#choose-features .scroll").get_by_text("distance(at -150 80 cm)", exact=True).click()
    page.locator("#choose-states .scroll").get_by_text("walk to(at -150 80 cm)", exact=True).click()
    page.click("#define")
    shows(page, "#features", "distance(at -150 80 cm)")


def test_the_values_stay_in_sight_beside_seven_states(coach, opened, tmp_path):
    rig = opened(Rig(tmp_path / "robot"))
    page = coach(rig)
    states = ["walk forward", "walk back", "turn left", "turn right", "stand", "done"]
    define(page, "wander", ["timer", "counter", "battery"], states)
    start_lesson(page, rig)
    pick(page, rig, "1", "walk forward")
    shows(page, "#strip-moment", "Last pick")  # which takes room
    expect(page.locator("#features dd").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#lesson-states button").last).to_be_in_viewport(ratio=0.9)
