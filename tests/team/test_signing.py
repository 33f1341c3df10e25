"""The messages of a match: their form, their signatures, and processes that broadcast them on loopback."""

import socket
from contextlib import closing
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.field.controller import US, Controller, control
from tests.recording.test_replay import assert_exact
from tests.support.rigs import BENCH, RobotProcess, touchline, touchline_json, wait_until
from tests.support.swarm import automaton, bundle, fours
from tests.team.test_messages import REPORT
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.link.keys import read_team_key
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.team.broadcast import LOOPBACK, BroadcastRadio, open_broadcast
from touchline.runtime.team.compact import Phrases
from touchline.runtime.team.formation import TeamSettings
from touchline.runtime.team.signing import MOST_REFUSED, OPEN_KEY, SignedRadio
from touchline.runtime.team.statistics import Sighting, Tally
from touchline.runtime.team.team import Team
from touchline.tools.recordings.recording import Recording
from touchline.tools.simulator.air import Air

KEY = bytes(range(32))
FULL = REPORT._replace(
    pose=Pose(1.5, -2.0, 0.5),
    tally=Tally(1, 0, 1, 1.5, -2.0, 6.25, 0.75, Sighting(2.0, -1.5, 0.25, 0.75), ["ready"]),
    directive=REPORT.directive._replace(chosen="c", ball=Sighting(1.0, 0.5, 0.125, 2.0)),
)
TEAM = Team(1, {"left": fours(1), "right": 5})
TEAM.compact.add_signal("ready")
TEAM.install(REPORT.bundle, Phrases(["plays", "left", "walk forward", "stand"]))
PACKED = TEAM.compact.pack(TEAM.groups[1], FULL)


def test_a_compact_report_arrives_whole():
    assert TEAM.compact.unpack(PACKED) == (TEAM.groups[1], FULL)


@given(st.integers(0, len(PACKED)), st.integers(0, 3), st.binary(max_size=4))
def test_a_damaged_compact_report_is_read_or_refused(place, cut, junk):
    try:
        _, report = TEAM.compact.unpack(PACKED[:place] + junk + PACKED[place + cut :])
    except TouchlineError:
        return
    assert "nan" not in repr(report)


class Port:
    """One team's port, with all that was ever sent on it."""

    def __init__(self):
        self.air, self.clock, self.packets = Air(), SteppedClock(), []
        self.air.on_send = self.packets.append

    def start(self, player, key=KEY, team=US):
        return SignedRadio(self.air.radio(player, self.clock), key, team, player, self.clock)

    def heard(self, radio):
        """In as many ticks as it takes."""
        found = []
        for _ in range(100):
            self.clock.wait_needed(self.clock.now() + 0.02)
            found += iter(radio.receive, None)
        return found

    def talk(self, one, other):
        for sender, listener in ((one, other), (other, one), (one, other), (other, one)):
            sender.send(b"hello")
            heard = self.heard(listener)
        return heard

    def inject(self, packets):
        for packet in list(packets):
            self.air.radio(99, self.clock).send(packet)


@pytest.mark.parametrize("restarted", [(), (1,), (2,), (1, 2)])
def test_no_recorded_message_is_taken_again_whoever_has_restarted(restarted):
    port = Port()
    radios = {1: port.start(1), 2: port.start(2)}
    assert port.talk(*radios.values()) == [b"hello"]
    port.air.loss = 1
    radios[2].send(b"never heard")
    port.air.loss, recorded = 0, list(port.packets)
    radios |= {player: port.start(player) for player in restarted}
    if 1 in restarted:
        port.inject(recorded)
        assert port.heard(radios[1]) == []
    assert port.talk(*radios.values()) == [b"hello"]
    port.inject(port.packets)
    assert port.heard(radios[1]) == port.heard(radios[2]) == []
    assert port.talk(*radios.values()) == [b"hello"]


@pytest.mark.parametrize("stranger", [{"key": OPEN_KEY}, {"team": US + 1}])
def test_another_key_or_team_is_not_heard(stranger):
    port = Port()
    assert port.talk(port.start(1), port.start(2, **stranger)) == []


def test_a_change_to_any_byte_is_noticed():
    port = Port()
    one, two = port.start(1), port.start(2)
    port.talk(one, two)
    port.air.loss = 1
    two.send(b"orders")
    port.air.loss, packet = 0, port.packets[-1]
    port.inject(packet[:at] + bytes([packet[at] ^ 1]) + packet[at + 1 :] for at in range(len(packet)))
    port.inject([packet + b"\0", *(packet[:at] for at in range(len(packet)))])
    assert port.heard(one) == []
    port.inject([packet])
    assert port.heard(one) == [b"orders"]


def test_a_tick_reads_only_a_few_of_a_flood():
    port = Port()
    radio = port.air.radio(1, port.clock)
    signed = SignedRadio(radio, KEY, US, 1, port.clock)
    port.inject([bytes(100)] * 500)
    assert signed.receive() is signed.receive() is None
    assert len(list(iter(radio.receive, None))) == 500 - MOST_REFUSED


def test_a_real_robot_needs_the_team_key(tmp_path):
    with pytest.raises(TouchlineError, match="no team key; `touchline pair`"):
        open_broadcast(TeamSettings({}, fours(1)), RefereeSettings(US), False, tmp_path, None)


def test_pairing_shares_one_team_key_and_revoking_replaces_it(tmp_path, monkeypatch):
    def pair(laptop, robots, *options):
        monkeypatch.setenv("TOUCHLINE_KEYS", str(tmp_path / laptop))
        done = touchline("pair", *options, *(f"{name}={tmp_path / name}" for name in robots))
        assert done.returncode == 0, done.stderr
        return [read_team_key(tmp_path / name / "keys") for name in "abc"]

    first, same, _ = pair("laptop", "ab")
    assert first == same is not None
    assert pair("other laptop", "ac") == [first] * 3
    second = pair("laptop", "ab", "--revoke", "b")[0]
    assert second.secret != first.secret
    assert pair("other laptop", "ac") == [second] * 3


def reserved_port(opened):
    """Held on 127.0.0.1, so that nobody else is given it, and so free on loopback's broadcast address."""
    holder = opened(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def test_processes_play_over_udp_whatever_else_arrives_and_their_recordings_replay(
    opened, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOUCHLINE_KEYS", str(tmp_path / "laptop"))
    touchline_json("pair", *(f"r{player}={tmp_path / str(player)}" for player in (1, 2)))
    port, referee_port, controller = reserved_port(opened), reserved_port(opened), opened(Controller())
    wire = opened(closing(BroadcastRadio(LOOPBACK, port)))
    plays = bundle(automaton("on", {"start": "go"}, orders={"go": {"b": "walk forward", "a": "stand"}}))

    def start(player):
        (config := tmp_path / f"{player}.toml").write_text(
            f'robot = "{BENCH}"\nplayer = {player}\n[team]\nport = {port}\nformation = {{ a = 1, b = 2 }}\n'
            f'[referee]\nteam = {US}\nlisten = "{LOOPBACK}"\nport = {referee_port}\n'
            f"return_port = {controller.port}\n"
        )
        robot = opened(RobotProcess(tmp_path / str(player), "--config", config))
        robot.client.install(plays)
        robot.client.go()
        return robot

    def status(robot):
        packet = control(version=20, seconds=600)
        packet.teams[1].budget = 1200
        controller.socket.sendto(bytes(packet), (LOOPBACK, referee_port))
        return robot.client.status()

    one, two = start(1), start(2)
    wait_until(lambda: status(one)["team"]["groups"][0]["role"] == "stand")
    wait_until(lambda: status(two)["team"]["groups"][0]["role"] == "walk forward")
    two.kill()
    recorded, random = list(iter(wire.receive, None)), Random(1)
    assert 4 <= len(recorded) < 40
    assert max(map(len, recorded)) <= 128
    wait_until(lambda: status(one)["team"]["groups"][0]["heard"][0]["age"] > 0.5)
    before = status(one)

    forger = SignedRadio(wire, OPEN_KEY, US, 2, SteppedClock())
    for packet in recorded:
        forger.send(packet[19:-9])
        for each in (packet, packet[:-1], b"", packet[:1] + random.randbytes(80), random.randbytes(2000)):
            wire.send(each)
        tick = status(one)["tick"]
        wait_until(lambda tick=tick: status(one)["tick"] > tick + 1)
    after = status(one)["team"]
    assert (after["received"], after["problem"]) == (before["team"]["received"], None)
    assert after["groups"][0]["role"] == "stand"

    two = start(2)
    wait_until(lambda: status(two)["team"]["groups"][0]["role"] == "walk forward")
    two.process.terminate()
    two.process.wait()
    recording = Recording(max((tmp_path / "2" / "recordings").iterdir()))
    assert any("walk forward" in (each.activity or "") for each in recording.stretches)
    assert_exact(recording)
