from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.field.controller import PLAYER, READY, STANDBY, THEM, US, control
from touchline.runtime.errors import TouchlineError
from touchline.runtime.referee.packets import read_control
from touchline.runtime.world import Game


def read(packet):
    return read_control(bytes(packet), US, PLAYER).game


@pytest.mark.parametrize("teams", [(US, THEM), (THEM, US)])
@pytest.mark.parametrize(
    ("version", "size", "penalty", "set_play"),
    [
        (18, 118, "pushing", "corner kick"),
        (19, 198, "motion in set", "penalty kick"),
        (20, 158, "motion in set", "penalty kick"),
    ],
)
def test_each_version_is_read_with_its_own_codes(teams, version, size, penalty, set_play):
    packet = control(
        READY, 2, version, teams, phase=2, set_play=3, first_half=0, kicking=THEM, seconds=-7, secondary=300
    )
    packet.competition_type = 1  # version 18 keeps it where version 19 stops play
    ours, theirs = packet.teams[teams.index(US)], packet.teams[teams.index(THEM)]
    ours.score, theirs.score, ours.budget, ours.goalkeeper, theirs.goalkeeper = 4, 9, 1200, PLAYER, 1
    ours.players[PLAYER - 1].seconds, ours.colour, ours.goalkeeper_colour = 45, 5, 9
    assert len(bytes(packet)) == size
    call = "ready", penalty, 45, False, "extra time", set_play, "them", False, (4, 9), -7, 300, True, 1200
    others = tuple(number for number in range(1, 21) if number != PLAYER)
    assert read(packet) == Game(
        *call, (PLAYER,), humanoid=version > 18, jerseys=("green", "gray"), field_players=others
    )


@pytest.mark.parametrize("version", [18, 19, 20])
def test_only_its_own_penalty_counts(version):
    packet = control(version=version)
    for team in packet.teams:
        for number, player in enumerate(team.players, 1):
            player.penalty = (team.number, number) != (US, PLAYER)
    assert read(packet).restraint is None
    assert read_control(bytes(packet), US, 20).game.penalty


def test_an_undefined_code_is_never_taken_for_leave_to_walk():
    assert read(control(STANDBY)).state == "standby"
    assert read(control(STANDBY, version=19)).restraint == "the game's state is unknown"
    assert read(control(penalty=99)).restraint == "penalised (code 99)"


@pytest.mark.parametrize("version", [18, 19, 20])
@given(st.integers(0, 255).filter(lambda claimed: claimed not in (18, 19, 20)))
def test_an_unknown_version_is_refused_even_at_a_known_size(version, claimed):
    packet = control(version=version)
    packet.version = claimed
    with pytest.raises(TouchlineError, match=f"version {claimed}, and touchline only 18 to 20"):
        read(packet)


@pytest.mark.parametrize("version", [18, 19, 20])
def test_every_other_length_is_refused(version):
    whole = bytes(control(version=version))
    for length in set(range(300)) - {len(whole)}:
        with pytest.raises(TouchlineError):
            read(whole.ljust(300, b"\0")[:length])


@given(st.sampled_from([18, 19, 20]), st.dictionaries(st.integers(0, 117), st.integers(0, 255)))
def test_a_damaged_packet_is_read_or_refused(version, damage):
    packet = bytearray(control(version=version))
    for place, value in damage.items():
        packet[place] = value
    with suppress(TouchlineError):
        game = read(packet)
        assert game.restraint or packet[10] in (1, 3)
