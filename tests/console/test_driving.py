"""Seeing and driving, through Chromium, the console, ZeroMQ and the runtime."""

import re

import msgpack
import pytest
from playwright.sync_api import expect

from tests.support.console import ConsoleProcess, coached_until, open_view, shows, take_over
from tests.support.rigs import Rig, RobotProcess, wait_until

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>&amp;</b>"
# Chromium cannot be given a real gamepad, so this stands in for the browser's own list of them.
GAMEPAD = """
const buttons = Array.from({length: 17}, () => ({pressed: false}));
window.pad = {mapping: "standard", axes: [0, 0, 0, 0], buttons};
window.polls = 0;
navigator.getGamepads = () => (polls++, [null, pad]);
"""


@pytest.fixture
def rig(tmp_path, opened):
    return opened(Rig(tmp_path / "robot"))


def walk(page, rig):
    take_over(page)
    page.keyboard.down("w")
    coached_until(rig, lambda: rig.bridge.motions[-1].forward > 0)


def is_stopped(rig):
    rig.tick()
    return rig.client.status()["driver"] == "safety" and not rig.bridge.moving


def test_keys_drive_while_held_and_the_coach_hands_back(coach, rig):
    page = coach(rig)
    walk(page, rig)
    page.keyboard.down("q")
    page.keyboard.up("w")
    coached_until(rig, lambda: rig.bridge.motions[-1].turn > 0 and rig.bridge.motions[-1].forward == 0)
    page.keyboard.up("q")
    page.keyboard.press("2")
    coached_until(rig, lambda: rig.bridge.kicks and not rig.bridge.moving)
    assert rig.bridge.kicks == ["pass"]
    page.keyboard.press("g")
    shows(page, "#driver", "BEHAVIOUR DRIVES")


def test_closing_the_tab_stops_the_robot(coach, rig):
    page = coach(rig)
    walk(page, rig)
    page.close()
    wait_until(lambda: is_stopped(rig))


def test_losing_the_focus_stops_the_robot_and_forgets_the_keys(coach, rig):
    page = coach(rig)
    walk(page, rig)
    page.evaluate("""() => {
        const frame = document.body.appendChild(document.createElement("iframe"));
        frame.contentWindow.focus();
    }""")
    wait_until(lambda: is_stopped(rig))
    page.click("#take-over")
    shows(page, "#driver", "YOU DRIVE")
    coached_until(rig, lambda: True)
    assert not rig.bridge.moving


def test_a_killed_console_stops_the_robot_and_a_stop_waits_for_its_return(console, tabs, rig):
    served = console(rig)
    page = tabs(served.address)
    shows(page, "#driver", "STOPPED")
    walk(page, rig)
    served.process.kill()
    shows(page, "#driver", "NO CONSOLE")
    rig.tick(9)  # 300 ms
    assert not rig.bridge.moving

    rig.client.stop()
    rig.client.go()
    page.keyboard.press(" ")
    shows(page, "#driver", "STOP NOT DELIVERED")
    served.process.wait()
    page.evaluate("token => location.hash = token", console(rig, port=served.port).token)
    shows(page, "#doing", "stopped by a coach")


def test_one_key_stops_every_robot_even_while_typing(coach, rig, tmp_path, opened):
    other = opened(Rig(tmp_path / "other"))
    page = coach(rig, other)
    open_view(page, "teach")
    for key, focus in ((" ", "#go"), ("Escape", "#title")):
        if focus == "#title":
            page.click("#new")
        page.focus(focus)
        rig.client.go()
        other.client.go()
        page.keyboard.press(key)
        wait_until(lambda: is_stopped(rig) and is_stopped(other))
        expect(page.locator(".robot .who")).to_have_text(["STOPPED"] * 2)


def test_a_robot_that_plays_by_itself_outlives_the_tab_and_sends_pictures_only_to_a_watcher(coach, rig):
    link, commands = rig.runtime.link, []
    receive = link._receive
    link._receive = lambda frames: (commands.append(msgpack.unpackb(frames[-1])["command"]), receive(frames))

    def has_settled_without_pictures():
        commands.clear()
        wait_until(lambda: commands.count("status") >= 6)
        return "picture" not in commands

    page = coach(rig)
    rig.client.go()
    expect(page.locator("#camera-picture .photo")).to_be_visible()
    assert "picture" in commands
    assert "attend" not in commands
    open_view(page, "corrections")
    wait_until(has_settled_without_pictures)
    open_view(page, "play")
    wait_until(lambda: "picture" in commands)
    page.close()
    wait_until(has_settled_without_pictures)
    assert rig.client.status()["driver"] == "behaviour"


def test_a_gamepad_drives_once_its_stick_was_centred(coach, rig):
    page = coach(rig)
    page.evaluate(f"() => {{ {GAMEPAD} }}")

    def change(script):
        page.evaluate(f"{script}; polls = 0")
        wait_until(lambda: page.evaluate("polls") > 1)

    change("pad.axes[1] = -1")
    change("pad.buttons[2].pressed = true")
    shows(page, "#driver", "YOU DRIVE")
    coached_until(rig, lambda: True)
    assert not rig.bridge.moving
    change("pad.axes[1] = 0.1")
    change("pad.axes[1] = -1")
    coached_until(rig, lambda: rig.bridge.motions[-1].forward > 0)
    change("pad.buttons[1].pressed = true")
    wait_until(lambda: is_stopped(rig))


def test_a_lost_link_shows_and_a_stop_waits_for_its_return(coach, tmp_path, opened):
    endpoint = f"ipc://{tmp_path}/link"
    robot = opened(RobotProcess(tmp_path / "robot", listen=endpoint))
    page = coach(robot)
    robot.kill()
    shows(page, "#driver", "NO LINK")
    page.keyboard.press(" ")
    shows(page, "#driver", "STOP NOT DELIVERED")
    opened(RobotProcess(tmp_path / "robot", listen=endpoint))
    shows(page, "#doing", "stopped by a coach")


def test_names_full_of_html_stay_text(tabs, rig, tmp_path, opened):
    rig.behaviour.state, rig.behaviour.outline = MARKUP, {MARKUP: ['"]; x -> y [label=<<b>z</b>>']}
    rig.client.go()
    rig.tick()
    served = opened(ConsoleProcess(tmp_path / "library", "--connect", f"{MARKUP}={rig.endpoint}"))
    page = tabs(served.address)
    expect(page.locator(".robot .name")).to_have_text(MARKUP)
    expect(page.locator("#doing")).to_have_text(MARKUP)
    expect(page.locator("#states .box title")).to_have_text([MARKUP, '"]; x -> y [label=<<b>z</b>>'])
    open_view(page, "teach")
    page.click("#new")
    page.fill("#title", "<b>x</b>")
    page.click("#define")
    shows(page, "#title-mistake", "<b>x</b>")
    assert page.locator("img, b").count() == 0


def test_the_simulated_ball_can_be_dragged_before_the_camera(tabs, tmp_path, opened):
    served = opened(ConsoleProcess(tmp_path / "library", "--sim", "--data-dir", tmp_path / "robot"))
    page = tabs(served.address)
    expect(page.locator("#camera-picture .ball")).to_be_visible()
    page.drag_and_drop("#true-ball", "#field-map .blue")
    expect(page.locator("#camera-picture .ball")).to_have_count(0)
    page.click("#reset-field")
    expect(page.locator("#camera-picture .ball")).to_be_visible()
    take_over(page)
    shows(page, "#kick-advice", "cm too far ahead")
    expect(page.locator("#field-map .kick-spot")).to_have_count(2)
    page.get_by_role("button", name="shot 3").click()
    shows(page, "#news", "The kick of simulated missed")
    served.process.terminate()
    assert served.process.wait() == 0


def test_the_simulated_ball_can_be_dragged_to_the_goal_of_a_larger_field(tabs, tmp_path, opened):
    (config := tmp_path / "robot.toml").write_text("[field]\nlength = 9\nwidth = 6\n")
    options = "--sim", "--config", config, "--data-dir", tmp_path / "robot"
    page = tabs(opened(ConsoleProcess(tmp_path / "library", *options)).address)
    page.drag_and_drop("#true-ball", "#field-map .blue")
    expect(page.locator("#true-ball")).to_have_attribute("transform", re.compile(r"translate\(-4\.[5-9]"))


def test_a_named_field_is_drawn_with_the_robots_that_are_seen_and_the_doubt_about_the_side(
    tabs, tmp_path, opened
):
    options = "--sim", "--field", "SPL", "--data-dir", tmp_path / "robot"
    served = opened(ConsoleProcess(tmp_path / "library", *options))
    page = tabs(served.address)
    shows(page, "#field-note", "spl, attacking to the right")
    expect(page.locator("#field-map .white")).to_have_count(2)
    expect(page.locator("#field-map rect.line")).to_have_count(6)
    shows(page, "body", "not localised: no kicks")
    page.keyboard.press("g")
    expect(page.locator("body")).not_to_contain_text("no kicks")
    expect(page.locator("#field-map .other-robot").first).to_be_visible()
