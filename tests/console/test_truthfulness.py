"""What the page says and keeps when the console hangs, a link is lost, or the coach turns away."""

import signal

import pytest
from playwright.sync_api import expect

from tests.support.console import coached_until, open_view, shows, take_over
from tests.support.relay import Relay
from tests.support.rigs import Rig, RobotProcess, wait_until
from touchline.runtime.vision import Colour, ColourTable
from touchline.runtime.vision.table_files import TableFile
from touchline.tools.frames.teaching import teach_colours
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata

pytestmark = pytest.mark.browser


def test_a_hung_console_warns_of_the_stop_and_forgets_held_keys(console, tabs, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot"))
    served = console(rig)
    page = tabs(served.address)
    shows(page, "#driver", "STOPPED")
    page.keyboard.press("p")
    expect(page.locator("#wait")).to_have_attribute("aria-pressed", "true")
    take_over(page)
    page.keyboard.down("w")
    coached_until(rig, lambda: rig.bridge.moving)
    served.process.send_signal(signal.SIGSTOP)
    shows(page, "#driver", "NO CONSOLE")
    expect(page.locator("#message")).to_be_empty()
    expect(page.locator("#wait")).to_have_attribute("aria-pressed", "false")
    expect(page.locator("#go")).to_be_disabled()
    expect(page.locator("main[inert]")).to_have_count(1)
    rig.tick(9)
    served.process.send_signal(signal.SIGCONT)
    shows(page, "#driver", "STOPPED")
    rig.tick(3)
    assert not rig.bridge.moving

    served.process.send_signal(signal.SIGSTOP)
    rig.client.go()
    page.keyboard.press(" ")
    shows(page, "#driver", "STOP NOT DELIVERED")
    served.process.send_signal(signal.SIGCONT)
    wait_until(lambda: rig.client.status()["driver"] == "safety")
    shows(page, "#driver", "STOPPED")

    page.clock.install()
    page.keyboard.press("a")
    shows(page, "#message", "take over first")
    page.clock.fast_forward(31_000)
    expect(page.locator("#message")).to_be_empty()
    shows(tabs(served.address + "old"), "#banner", "NOT LET INOpen the whole address")


def test_a_link_that_is_lost_during_a_lesson_a_send_and_a_stop(coach, tmp_path, opened):
    robot = opened(RobotProcess(tmp_path / "robot"))
    radio, library = opened(Relay(robot.endpoint)), opened(Library(tmp_path / "library"))
    library.define("spin", [], ["turn left", "stand"])
    page = coach(radio)
    open_view(page, "teach")
    page.get_by_role("button", name="Start lesson").click()
    shows(page, "#advice", "Pick each state")
    page.keyboard.press("1")
    shows(page, "#message", "Recorded: turn left")
    page.keyboard.press("s")
    shows(page, "#message", "Saved spin")

    radio.cut = True
    shows(page, "#driver", "NO LINK")
    assert not any(robot.client.status()["walk"])
    page.keyboard.press("2")
    page.click("#send")
    shows(page, "#message", "robot 1 FAILED: no answer from robot 1")
    assert robot.client.bundle() is None
    assert [sample.to for sample in library.samples("spin")] == ["turn left"] * 2
    robot.client.stop()
    robot.client.go()
    page.keyboard.press(" ")
    shows(page, "#driver", "STOP NOT DELIVERED")

    radio.cut = False
    shows(page, "#driver", "STOPPED")
    assert robot.client.status()["driver"] == "safety"
    page.click("#send")
    shows(page, "#message", "robot 1 has spin as version 1")


def test_colour_clicks_stay_with_their_robot_and_lie_over_its_own_table(console, tabs, tmp_path, opened):
    venue = teach_colours([(Colour.BLUE, 120, 150, 60)])
    (tmp_path / "venue").write_bytes(venue.to_bytes())
    rig = opened(Rig(tmp_path / "one", robot="sim", colours=TableFile(tmp_path / "venue")))
    other = opened(Rig(tmp_path / "two"))
    page = tabs(console(rig, other).address)
    open_view(page, "colours")
    assert len(rig.client.picture().posts) == 2
    shows(page, "#colours-found", "2 of the posts")
    for key in ("f", "n", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    shows(page, "#colours-state", "Not sent to robot 1")
    preview = """import("./link.js").then(async ({ ask }) => {
        const { number } = await ask("picture", { size: 320 });
        return (await ask("preview_colours", { number, samples: [[3, 120, 170, 200]] })).posts.length;
    })"""
    assert page.evaluate(preview) == 2
    page.keyboard.press("]")
    shows(page, "#colours-state", "without clicks")
    page.keyboard.press("[")

    newer = bytes([Colour.ORANGE, 120, 170, 200])  # from another tab
    rig.client.set_colours(venue.to_bytes(), newer)
    other.client.set_colours(venue.to_bytes(), newer)
    page.click("#send-colours")
    shows(page, "#colours-state", "The robot has these clicks")
    held = rig.client.colours()
    assert (held.samples[:4], len(held.samples)) == (newer, 8)
    assert ColourTable.from_bytes(held.table).colours == {Colour.BLUE, Colour.ORANGE, Colour.WHITE}

    page.keyboard.press("z")
    page.click("#colours-picture:not(.stale)")
    shows(page, "#brushes", "Ball (2)")
    page.press("#colours-everyone", "Enter")
    page.dblclick("#previous-colours")
    shows(page, "#message", "robot 2 has the colours that it had before")
    assert (rig.client.colours().samples, other.client.colours().samples) == (newer, b"")
    expect(page.locator("#brushes")).not_to_contain_text("Lines (1)")
    shows(page, "#brushes", "Ball (2)")


def test_the_editor_starts_nothing_and_keeps_its_draft_and_the_library_is_kept(coach, tmp_path, opened):
    rig, library = opened(Rig(tmp_path / "robot")), opened(Library(tmp_path / "library"))
    with Library(tmp_path / "theirs") as theirs:
        theirs.define("rest", [], ["stand"])
        export_automata(theirs, None, tmp_path / "theirs.json")
    page = coach(rig)
    open_view(page, "teach")
    page.click("#new")
    page.fill("#title", "idle")
    page.locator("#choose-features .scroll").get_by_text("timer", exact=True).press("Enter")
    page.keyboard.type("gt")
    page.click("#define")
    shows(page, "#states-mistake", "at least one state")
    assert rig.client.status()["driver"] == "safety"
    open_view(page, "play")
    page.reload()
    open_view(page, "teach")
    expect(page.locator("#title")).to_have_value("idle")
    page.locator("#choose-states .scroll").get_by_text("stand", exact=True).click()
    page.click("#define")
    shows(page, "#features", "timer")

    open_view(page, "library")
    page.get_by_label("Name of idle", exact=True).fill("wait")
    page.keyboard.press("Enter")
    page.get_by_label("Delete wait").dblclick(delay=300)
    shows(page, "#library-rows", "deleted")
    page.fill("#merge-path", str(tmp_path / "theirs.json"))
    page.click("#merge")
    shows(page, "#message", "Merged rest")
    assert (library.names(), library.names(deleted=True)) == (["rest"], ["wait"])
