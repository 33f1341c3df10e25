"""A simulated match in the console, and every view at every width."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.console import ConsoleProcess, define, open_view, play_until, shows
from tests.support.rigs import Rig
from touchline.runtime.settings import Settings
from touchline.tools.console.catalogue import goals
from touchline.tools.console.matches import SimulatedMatch
from touchline.tools.library import Library
from touchline.tools.match import League, LiveMatch, play_match
from touchline.tools.recordings import Recording

CUT_OFF = """() => [...document.querySelectorAll("#banner *, main section")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth
        || each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.id || each.tagName)"""


def check_view(page):
    """Nothing serious for accessibility, and nothing off the screen."""
    for width in (390, 720, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate(CUT_OFF) == [], width
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], [node["target"] for node in each["nodes"]]) for each in serious] == []


def test_a_goal_is_found_in_both_teams_recordings(tmp_path):
    told = []

    def score(match):
        while match.controller.board.state != "playing" or match.controller.board.set_play != "none":
            match.tick()
        match.referee.move_ball((match.league.field.length / 2 - 0.1, 0.5))
        match.truth.kick_ball("shot", 0.0, 2.0, 1)
        for _ in range(60):
            match.tick()
        told.extend(SimulatedMatch(LiveMatch(match), match).timeline())
        match.referee.abandon()

    result = play_match("still", "still", players=1, recordings=tmp_path, script=score)
    [goal] = [event for event in told if event["against"] == 1]
    found = [goals(Recording(path)) for path in result.recordings]
    assert [each["goal"] for [each] in found] == ["Goal, 1:0", "Goal against, 0:1"]
    assert all(0 <= each["tick"] - goal["tick"] < 60 for [each] in found)


@pytest.mark.browser
def test_a_match_is_watched_paused_rearranged_and_replayed_from_a_goal(tabs, tmp_path, opened):
    options = "--match", "still", "still", "--players", 1, "--data-dir", tmp_path / "robots"
    served = opened(ConsoleProcess(tmp_path / "library", *options))
    page = tabs(served.address)
    open_view(page, "match")
    shows(page, "#scoreboard", f"0 messages sent, {League().messages} left0:0")
    page.select_option("#speed", "8")
    shows(page, "#timeline-rows", "Whistle")
    page.select_option("#speed", "1")
    page.click("#pause-match")
    shows(page, "#game-clock", "PAUSED")
    page.press("#true-ball", "ArrowUp")
    expect(page.locator("#true-ball")).to_have_attribute(
        "transform", re.compile(r"translate\(\S+ -0\.(1|09)")
    )
    check_view(page)

    define(page, "rest", ["timer"], ["stand"])
    page.check("#teach-everyone")
    page.click("#start-lesson")
    shows(page, "#advice", "Pick each state")
    page.keyboard.press("1")
    shows(page, "#message", "Recorded: stand")
    page.click("#start-lesson")
    page.click("#save")
    shows(page, "#message", "Saved rest")
    page.click("#send")
    shows(page, "#message", "A1 has rest")
    assert "B1" not in page.inner_text("#message")
    page.click("#pause-match")
    expect(page.locator("#game-clock")).not_to_contain_text("PAUSED")

    open_view(page, "match")
    page.locator("#timeline-rows tr").first.press("Enter")
    shows(page, "#open-name", "A1")
    shows(page, "#past-time", "tick")
    tick = page.input_value("#scrubber")
    page.keyboard.press("]")
    shows(page, "#open-name", "B1")
    shows(page, "#past-time", f"tick {tick}")
    served.process.terminate()
    assert served.process.wait() == 0
    assert len(list((tmp_path / "recordings").glob("match-*.rec"))) == 2


@pytest.mark.browser
def test_every_view_fits_and_is_accessible(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", Settings().behaviour, robot="sim"))
    with Library(tmp_path / "library") as library:
        library.define("go to", ["distance(X)"], ["walk to(X)", "done"], ["X"])
        library.record("go to", "walk to(X)", [0.3], "done")
    rig.client.go()
    play_until(rig, lambda: rig.behaviour.state == "line up")
    rig.client.disable([rig.client.correct("direction", 9, rig.runtime.ticks)])
    rig.client.stop()
    page = coach(rig, opened(Rig(tmp_path / "other")))
    for button, filled in [
        ("nav [data-view=play]", "#states .box"),
        ("nav [data-view=corrections]", "#stored-rows tr"),
        ("nav [data-view=teach]", "#rules li"),
        ("#edit", ".chosen button"),
        ("nav [data-view=library]", "#library-rows tr"),
        ("nav [data-view=colours]", "#colours-preview image"),
        ("nav [data-view=ball]", "#ball-picture image"),
        ("nav [data-view=replay]", "#open-recording:enabled"),
        ("#open-recording", "#past-picture image"),
    ]:
        page.press(button, "Enter")
        page.wait_for_selector(filled)
        check_view(page)
