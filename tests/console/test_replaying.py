"""Scrubbing a robot's recording in Chromium, and teaching from it."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.console import open_view, play_until, shows
from tests.support.rigs import Rig
from touchline.runtime.settings import Settings
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, verify, with_corrections

pytestmark = pytest.mark.browser


@pytest.fixture
def rig(tmp_path, opened):
    return opened(Rig(tmp_path / "robot", Settings().behaviour, robot="sim"))


def open_newest(page):
    open_view(page, "replay")
    page.click("#open-recording")
    shows(page, "#past-time", "tick")


def test_a_replayed_moment_becomes_a_correction(coach, rig, tmp_path):
    rig.client.go()
    play_until(rig, lambda: len(rig.runtime.corrections.recent) >= 3)
    rig.tick(60)
    first, second, later = rig.client.decisions()[:3]
    assert (first["choice"], second["point"]) == ("dribble", "direction")
    assert later["slots"] != second["slots"]
    rig.client.stop()
    page = coach(rig)
    open_newest(page)
    page.fill("#scrubber", str(first["tick"] - 1))
    shows(page, "#past-time", f"tick {first['tick'] - 1}")
    shows(page, "#past-choice", "none yet")
    page.locator("#event-rows .decided").nth(1).click()
    shows(page, "#past-time", f"tick {second['tick']}")
    expect(page.locator("#past-picture .photo")).to_be_visible()
    page.press('#past-fan [data-slot="3"]', "Enter")
    shows(page, "#message", "Stored correction 1 on robot 1")
    [stored] = rig.client.corrections().corrections
    assert stored[:4] == ("direction", 3, second["slots"], second["goal_slot"])

    [path] = (tmp_path / "recordings").iterdir()
    assert verify(Recording(path)).first_difference is None
    changed = with_corrections(Recording(path), [stored])
    assert (changed[0].tick, changed[0].would_be) == (second["tick"], 3)

    shutil.copy(path, path.with_name("<b>half<i>time.rec"))
    path.with_name("cut.rec").write_bytes(b"not a recording")
    shows(page, "#open-name", path.name)
    shows(
        page,
        "#recordings",
        f" · {Recording(path).duration // 60:.0f}:{Recording(path).duration % 60:04.1f} · <b>half",
    )
    page.select_option("#recordings", "cut.rec")
    page.click("#open-recording")
    expect(page.locator("#message.warning")).to_contain_text("cut.rec")
    page.select_option("#recordings", "<b>half<i>time.rec")
    page.click("#open-recording")
    shows(page, "#past-choice", "none yet")
    assert page.locator("b, i").count() == 0


def test_a_replayed_transition_becomes_a_sample(coach, rig, tmp_path):
    with Library(tmp_path / "library") as library:
        library.define("wait", ["timer"], ["stand", "turn left"])
        library.record("wait", "start", [0.0], "stand")
        library.record("wait", "stand", [1.0], "turn left")
        library.save("wait")
        rig.client.install(library.bundle("wait"))
        rig.client.go()
        rig.tick(90)
        rig.client.stop()
        page = coach(rig)
        open_newest(page)
        page.keyboard.press("ArrowDown")
        shows(page, "#situations", "went from stand to turn left")
        page.get_by_role("button", name="stay").click()
        shows(page, "#message", "Stored sample 5 for wait")
        assert library.samples("wait")[-1][1:] == ("stand", [pytest.approx(1.0, abs=0.04)], "stand")
