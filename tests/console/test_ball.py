"""Teaching the patterned ball, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.console import open_view, shows
from tests.support.rigs import Rig
from touchline.runtime.vision.taught import MAX_CLICKS
from touchline.runtime.world import Field
from touchline.tools.ball.teaching import pack_clicks, unpack_clicks

pytestmark = pytest.mark.browser


def test_the_ball_is_taught_by_keys_and_mouse_and_rolled_back(tmp_path, opened, coach):
    rig = opened(Rig(tmp_path / "robot", robot="tests.ball.watcher:Watcher", field=Field.named("spl")))
    rig.tick()
    column, row, _ = rig.client.picture().ball
    page = coach(rig)
    open_view(page, "ball")
    expect(page.locator("#ball-found")).to_have_text("ball found")
    thumbnails = page.locator("#ball-clicks img")
    for key in ("f", "x", "c", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(thumbnails).to_have_count(1)
    photo = page.locator("#ball-picture .photo").bounding_box()
    scale = photo["width"] / 320
    page.mouse.click(photo["x"] + scale * column, photo["y"] + scale * row)
    expect(thumbnails).to_have_count(2)
    shows(page, "#ball-found", "no ball")
    page.reload()
    shows(page, "#ball-state", "Not sent")
    page.click("#send-ball")
    shows(page, "#message", "robot 1 has the ball")
    rig.tick()
    clicks = unpack_clicks(rig.client.ball().samples)
    assert rig.client.picture().ball is None and [click.is_ball for click in clicks] == [False, False]
    page.click("#previous-ball")
    expect(thumbnails).to_have_count(0)
    rig.tick()
    assert rig.client.picture().ball

    rig.client.set_ball(None, pack_clicks(clicks[:1] * MAX_CLICKS))
    page.reload()
    expect(thumbnails).to_have_count(MAX_CLICKS)
    page.click("#send-ball")
    shows(page, "#message", "robot 1 has the ball")
