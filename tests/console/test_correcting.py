"""Correcting the dribbler and teaching colours on a simulated robot, in Chromium."""

from math import atan2, degrees

import pytest
from playwright.sync_api import expect

from tests.support.console import next_call, open_view, play_until, shows
from tests.support.doubles import OPEN, shot
from tests.support.rigs import CHOOSER, DIVER, PATIENCE, Rig, wait_until
from touchline.runtime.corrections import Correction, FeatureCorrection
from touchline.runtime.fan import Fan
from touchline.runtime.settings import Settings
from touchline.runtime.vision import Colour, ColourTable
from touchline.tools.frames.teaching import teach_colours
from touchline.tools.simulator.challenge import BALL_START, ROBOT_START

pytestmark = pytest.mark.browser


@pytest.fixture
def rig(tmp_path, opened):
    return opened(Rig(tmp_path / "robot", Settings().behaviour, robot="sim"))


def play_to_a_pending_decision(rig):
    """Time stands still between the test's ticks, so a second is played for each reminder of the page."""
    corrections = rig.runtime.corrections
    while not corrections.pending:
        if rig.behaviour.state == "scan":
            assert rig.between_ticks(lambda: next_call(corrections, "attend")).wait(PATIENCE)
        until = rig.runtime.ticks + (55 if rig.behaviour.state == "scan" else 1)
        play_until(rig, lambda until=until: corrections.pending or rig.runtime.ticks >= until)


def play_again(rig):
    """From the start, with nobody waited for. Gives the direction that is decided."""
    rig.client.stop()
    rig.tick(100)
    rig.between_ticks(lambda: (rig.bridge.put(ROBOT_START), rig.bridge.truth.place_ball(BALL_START)))
    rig.between_ticks(rig.runtime.world.forget)
    rig.client.go()
    play_until(rig, lambda: rig.behaviour.state == "line up")
    return rig.client.status()["decision"]


def test_a_corrected_dribble_changes_the_decision_until_it_is_undone(coach, rig):
    page = coach(rig)
    page.keyboard.press("p")
    page.keyboard.press("g")
    shows(page, "#driver", "BEHAVIOUR DRIVES")
    play_to_a_pending_decision(rig)
    shows(page, "#choice", "dribble?")
    page.keyboard.press("Enter")
    wait_until(lambda: not rig.runtime.corrections.pending)
    play_to_a_pending_decision(rig)
    shows(page, "#states .active", "select direction")
    shows(page, "#choice", "?")
    page.click('#fan [data-slot="4"]')
    shows(page, "#source", "by the coach")
    expect(page.locator("#choice")).to_have_text("36° right")
    open_view(page, "corrections")
    truth = rig.bridge.truth
    play_until(rig, lambda: any(leg.cause == "dribble" for leg in truth.path) and not truth.ball_speed)
    assert -65 < degrees(atan2(truth.ball[1] - BALL_START[1], truth.ball[0] - BALL_START[0])) < -15

    decision = play_again(rig)
    assert (decision["source"], decision["correction"]) == ("correction", 1)
    # Slots 3, 7 and 11 have the same room to within 2 cm, so noise picks the controller's proposal.
    assert decision["choice"] == 4 != decision["proposal"]
    shows(page, "#stored-rows tr", "36° right1")
    page.keyboard.press("u")
    shows(page, "#stored-rows tr", "undone")
    assert play_again(rig)["source"] == "controller"
    for button, in_force in (("Restore", 1), ("Disable", 0)):
        page.get_by_role("button", name=button, exact=True).click()
        shows(page, "#stored-count", f"{in_force} of 1")
        assert rig.client.status()["corrections"] == in_force


def test_one_key_overrules_and_a_stray_arrow_hides_no_later_decision(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", CHOOSER))
    page = coach(rig)
    rig.client.attend(60, lease=60)
    rig.decide(OPEN)
    shows(page, "#choice", "shoot?")
    shows(page, "#choices", "dribble X")
    page.keyboard.press("x")
    shows(page, "#message", "Stored correction 1")
    rig.tick()
    assert rig.behaviour.acted == ["dribble"]
    shows(page, "#timing", "Decided 0 s ago: a correction is for next time")
    page.keyboard.press("ArrowLeft")
    shows(page, "#confirm", "Next time: 12° left")
    rig.decide(Fan((1.0,) * 15, 2))
    shows(page, "#choice", "shoot?")
    shows(page, "#confirm", "Accept")
    page.keyboard.press("Enter")
    shows(page, "#message", "Accepted")

    page.dblclick('#fan [data-slot="9"]')
    shows(page, "#message", "direction 24° left")
    open_view(page, "corrections")
    shows(page, "#stored-count", "3 of 3")
    page.get_by_role("button", name="Disable", exact=True).first.dblclick(delay=300)
    shows(page, "#message", "Disabled correction 3")
    assert rig.client.status()["corrections"] == 2


def test_named_features_are_shown_previewed_and_corrected(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", DIVER))
    rig.client.import_corrections([FeatureCorrection("dive", "left", {"old": 1.0})], any_features=True)
    page = coach(rig)
    rig.decide(OPEN)
    shows(page, "#choice", "shoot")
    expect(page.locator("#choices button")).to_have_text(["shoot Z", "dribble X"])
    ticks = [rig.decide(shot(y, side="<b>"), "dive")["tick"] for y in (0.1, 0.9, 0.05)]
    shows(page, "#present-features", "ball y0.05heading0side<b>")
    expect(page.locator("#choices button")).to_have_count(3)
    page.keyboard.press("ArrowUp")
    shows(page, "#preview", f"changes 1 of the 2 other recent decisions: tick {ticks[0]}, stay to right")
    page.keyboard.press("Enter")
    shows(page, "#message", "Stored correction 2 on robot 1: dive right")
    open_view(page, "corrections")
    shows(page, "#inspected-features", "ball y0.05")
    page.get_by_text("never fires").click()
    shows(page, "#inspected-misfit", "'old' is not one of them")


def test_a_click_teaches_the_ball_and_survives_a_reload(coach, rig):
    _, _, radius = ball = rig.client.picture().ball
    rig.client.set_colours(
        teach_colours([(Colour.ORANGE, 120, 150, 60)]).to_bytes(), bytes([3, 120, 150, 60])
    )
    rig.tick()
    assert rig.client.picture().ball is None
    page = coach(rig)
    open_view(page, "colours")
    shows(page, "#brushes", "Ball (1)")
    shows(page, "#colours-found", "no ball")
    photo = page.locator("#colours-picture .photo").bounding_box()
    scale = photo["width"] / 320
    page.mouse.click(photo["x"] + scale * ball[0], photo["y"] + scale * ball[1])
    expect(page.locator("#colours-preview .ball")).to_be_visible()
    page.reload()
    shows(page, "#colours-state", "Not sent")
    page.click("#send-colours")
    shows(page, "#message", "robot 1 has the colours")
    rig.tick()
    assert rig.client.picture().ball == pytest.approx(ball, abs=radius / 3)
    colours = rig.client.colours()
    assert (len(colours.samples), ColourTable.from_bytes(colours.table).colours) == (8, {Colour.ORANGE})
    page.click("#previous-colours")
    shows(page, "#brushes", "Ball (1)")


def test_a_double_click_turns_one_page_of_corrections(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", CHOOSER))
    rig.client.import_corrections([Correction("action", "shoot", [1] * 15, 7, when) for when in range(201)])
    page = coach(rig)
    open_view(page, "corrections")
    for button, first in (("#older", "101"), ("#newer", "201")):
        page.dblclick(button, delay=200)
        expect(page.locator("#stored-rows td").first).to_have_text(first)
