"""What the page tells of a robot that it reaches over the link, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.console import ConsoleProcess, play_until, shows, take_over
from tests.support.rigs import Rig
from tests.support.sighted import SIGHTED
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.settings import Settings

pytestmark = pytest.mark.browser


def test_the_referee_shows_and_outranks_the_page(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", referee=RefereeSettings(7, "127.0.0.1", port=0)))
    page = coach(rig)
    shows(page, ".robot", "initial, unheard")
    page.keyboard.press("g")
    shows(page, "#driver", "REFEREE")
    for card, banner in (("penalised", "REFEREE"), ("playing", "BEHAVIOUR")):
        rig.bridge.set(button=True)
        rig.tick()
        shows(page, ".robot", card)
        shows(page, "#driver", banner)


def test_the_field_shows_where_the_robot_believes_it_is(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", Settings().behaviour, robot="sim"))
    page = coach(rig)
    rig.client.go()
    play_until(rig, lambda: rig.behaviour.state == "kick" and rig.runtime.world.location)
    x, y, _ = rig.runtime.world.location.pose
    expect(page.locator("#states .active text")).to_have_text("kick")
    shows(page, "#field-note", "as believed")
    drawn = re.findall(r"[-.\de]+(?=[ )])", page.get_attribute("#field-map .shown > g", "transform"))
    assert [float(each) for each in drawn[:2]] == pytest.approx([x, -y])


def test_a_robot_that_reports_sightings_shows_all_but_a_picture(coach, tmp_path, opened):
    rig = opened(Rig(tmp_path / "robot", Settings().behaviour, robot=SIGHTED, robot_options={"kicks": False}))
    page = coach(rig)
    rig.client.go()
    play_until(rig, lambda: rig.behaviour.state == "kick")
    expect(page.locator("#states .active text")).to_have_text("kick")
    shows(page, "#field-note", "as believed")
    shows(page, "#camera-note", "No live picture")


def test_a_second_tab_sees_another_coach_and_can_only_stop(console, tabs, tmp_path, opened):
    served = console(opened(Rig(tmp_path / "robot")))
    first, second = tabs(served.address), tabs(served.address)
    shows(first, "#driver", "STOPPED")
    take_over(first)
    shows(second, "#driver", "ANOTHER COACH")
    second.keyboard.press("t")
    shows(second, "#message", "another coach is driving")
    second.keyboard.press(" ")
    shows(first, "#driver", "STOPPED")


def test_a_paired_robot_is_reached_by_its_name(tabs, tmp_path, opened, monkeypatch):
    robot, laptop = Keys.make(tmp_path / "robot keys"), Keys.make(tmp_path / "laptop keys")
    robot.trust(Role.COACH, Peer("laptop", laptop.own.public))
    rig = opened(Rig(tmp_path / "robot", keys=robot.folder))
    laptop.trust(Role.ROBOT, Peer("nao1", robot.own.public, rig.endpoint))
    monkeypatch.setenv("TOUCHLINE_KEYS", str(laptop.folder))
    page = tabs(opened(ConsoleProcess(tmp_path / "library", "--connect", "nao1")).address)
    shows(page, ".robot", "nao1STOPPED")
    take_over(page)
