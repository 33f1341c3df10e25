"""The main jobs in Firefox, whose tabs also lose the focus as they do for a person."""

import pytest

from tests.support.console import coached_until
from tests.support.doubles import OPEN
from tests.support.firefox import ENTER, LEFT, Firefox
from tests.support.rigs import CHOOSER, Rig, wait_until
from touchline.tools.library import Library

pytestmark = pytest.mark.browser


def test_the_main_jobs_and_then_another_tab_takes_the_focus(console, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", CHOOSER, robot="sim"))
    (tmp_path / "profile").mkdir()
    page = opened(Firefox(tmp_path / "profile"))
    page.open(console(rig).address)

    rig.decide(OPEN)
    page.shows("#choice", "shoot")
    page.type(LEFT + ENTER)
    page.shows("#message", "direction 12° left")
    page.type("u")
    page.shows("#message", "corrections 1, 2")
    page.type(" ")
    page.shows("#driver", "STOPPED")

    page.click("nav [data-view=replay]")
    page.click("#open-recording:enabled")
    page.click("#event-rows .decided")
    page.shows("#past-choice", "shoot")
    page.click("#past-choices button:last-child", times=2)
    page.shows("#message", "Stored correction 3")
    assert rig.client.status()["corrections"] == 1

    page.click("nav [data-view=colours]")
    page.click("#colours-picture:not(.stale)")
    page.shows("#colours-state", "Not sent")
    page.click("#send-colours:enabled")
    page.shows("#message", "has the colours")
    assert len(rig.client.colours().samples) == 4

    page.click("nav [data-view=teach]")
    page.click("#new")
    page.type("spin")
    page.click("#choose-states input")
    page.type("turn left" + ENTER)
    page.click("#define")
    page.click("#start-lesson:enabled")
    page.shows("#advice", "Pick each state")
    page.type("1")
    page.shows("#message", "Recorded: turn left")
    page.type("s")
    page.shows("#message", "Saved spin")
    page.click("#send")
    page.shows("#message", "has spin as version 1")
    assert rig.client.bundle() == opened(Library(tmp_path / "library")).bundle("spin")
    page.click("#start-lesson")
    page.shows("#driver", "STOPPED")

    page.click("nav [data-view=play]")
    page.type("t")
    page.shows("#driver", "YOU DRIVE")
    page.hold("w")
    coached_until(rig, lambda: rig.client.status()["walk"][0] > 0)
    page.open("about:blank")
    wait_until(lambda: rig.client.status()["driver"] == "safety")  # time stands still, so no order ran out
