"""Whole matches, in packets that the real GameControllers' own code made."""

import json
import re
from contextlib import closing

import pytest

from tests.field.controller import CONTROL, Controller
from tests.support.rigs import Rig
from touchline.runtime.referee import Referee, RefereeSettings
from touchline.runtime.referee.channel import UdpChannel

HOME, AWAY = 12, 5
OUR_NAMES = {
    "noSetPlay": "none",
    "kickOff": "none",
    "kickIn": "kick-in",
    "throwIn": "throw-in",
    "pickedUp": "pick-up",
    "playerPushing": "pushing",
    "playerStance": "stance",
    "fallenInactive": "inactive",
    "incapableRobot": "incapable",
    "illegalPositioning": "illegal position",
    "playingWithArmsHands": "playing with arms",
    "firstHalf": "normal",
    "secondHalf": "normal",
    "firstExtraHalf": "extra time",
    "secondExtraHalf": "extra time",
    "penaltyShootout": "shoot-out",
}


def our_name(name):
    return OUR_NAMES.get(name) or re.sub("[A-Z]", r" \g<0>", name).lower()


def mirrored(packet):
    """The same match with the teams on each other's side."""
    half = (len(packet) - 18) // 2
    return packet[:18] + packet[18 + half :] + packet[18 : 18 + half]


def expected_game(line, version, player):
    expect = line["expect"]
    unlisted = "substitute" if player > (8 if version == 18 else 5) else None
    penalty, seconds = expect["penalties"].get(str(player), (unlisted, 0))
    if version == 18 and penalty in ("ballHolding", "playingWithArmsHands"):
        penalty = "illegalBallContact"
    timeout = expect["state"] == "timeout"
    fields = {
        "state": "initial" if timeout else expect["state"],
        "phase": "timeout" if timeout else our_name(expect["phase"]),
        "set_play": our_name(expect["set_play"]),
        "kicking": "nobody" if line.get("kicking_hidden") else expect["kicking"],
        "score": tuple(expect["score"]),
        "penalty": penalty and our_name(penalty),
        "penalty_seconds": seconds,
        "stopped": expect["stopped"],
        "message_budget": expect["budget"],
        "penalised": (*sorted(map(int, expect["penalties"])), *range(9 if version == 18 else 6, 21)),
        "seconds_left": expect["clocks"][0],
        "secondary_seconds": expect["clocks"][1],
    }
    if version != 18 or expect["goalkeeper"] is not None:  # version 18 names a substitute in place of nobody
        fields["goalkeeper"] = expect["goalkeeper"] == player
    return fields


@pytest.fixture(params=CONTROL)
def lines(request, test_data):
    text = (test_data / "referee" / f"v{request.param}-left.jsonl").read_text()
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def listen(opened, tmp_path):
    """Gives the world after each packet, as one player of one team hears it."""
    world, controller = opened(Rig(tmp_path)).runtime.world, opened(Controller())

    def worlds(packets, team, player, attacked):
        settings = RefereeSettings(team, "127.0.0.1", port=0, return_port=controller.port)
        with closing(UdpChannel(settings, True)) as channel:
            referee = Referee(settings, player, attacked, channel)
            for packet in packets:
                controller.send(referee, packet)
                referee.update(world)
                yield world

    return worlds


@pytest.mark.parametrize("away", [False, True])
def test_every_player_follows_every_packet(lines, listen, away):
    packets = [bytes.fromhex(line["hex"]) for line in lines]
    packets = [mirrored(packet) for packet in packets] if away else packets
    for player in range(1, 21):
        for line, world in zip(lines, listen(packets, HOME, player, "yellow"), strict=True):
            expected = expected_game(line, packets[0][4], player)
            assert {name: getattr(world.game, name) for name in expected} == expected, line["event"]
            assert world.attacked == ("yellow" if line["expect"]["defends"] == "left" else "blue")
            assert world.game.ends_changed == (world.attacked == "blue")


def test_the_opponents_attack_the_other_goal_wherever_they_begin_to_listen(lines, listen):
    for start in range(0, len(lines), 7):
        if (
            lines[start]["expect"]["phase"] == "penaltyShootout"
            or lines[start]["expect"]["state"] == "timeout"
        ):
            continue
        packets = [bytes.fromhex(line["hex"]) for line in lines[start:]]
        for line, world in zip(lines[start:], listen(packets, AWAY, 1, "blue"), strict=True):
            assert world.attacked == ("blue" if line["expect"]["defends"] == "left" else "yellow")
            assert list(world.game.score) == line["expect"]["score"][::-1]
