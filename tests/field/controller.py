"""A stand-in GameController on loopback. Its packets are C structures, laid out by ctypes."""

import select
import socket
from contextlib import ExitStack
from ctypes import LittleEndianStructure, c_char, c_float, c_int16, c_uint8, c_uint16

from tests.support.rigs import PATIENCE

INITIAL, READY, SET, PLAYING, FINISHED, STANDBY = range(6)
US, THEM, PLAYER = 12, 34, 3


def structure(*fields):
    """Names alone are bytes."""
    listed = []
    for field in fields:
        listed += [(name, c_uint8) for name in field.split()] if isinstance(field, str) else [field]
    return type("Structure", (LittleEndianStructure,), {"_fields_": listed})


def control_structure(version):
    player = structure("penalty seconds" + {18: "", 19: " warnings cautions", 20: " cautions"}[version])
    team = structure(
        "number colour goalkeeper_colour goalkeeper score shot",
        ("shots", c_uint16),
        ("budget", c_uint16),
        ("players", player * 20),
    )
    return structure(
        ("magic", c_char * 4),
        "version counter players",
        "competition_type stopped" if version >= 19 else "competition_phase competition_type",
        "phase state set_play first_half kicking",
        ("seconds", c_int16),
        ("secondary", c_int16),
        ("teams", team * 2),
    )


CONTROL = {version: control_structure(version) for version in (18, 19, 20)}
Return = structure(
    ("magic", c_char * 4),
    "version player team fallen",
    ("pose", c_float * 3),
    ("ball_age", c_float),
    ("ball", c_float * 2),
)


def control(state=PLAYING, penalty=0, version=18, teams=None, **fields):
    """Unless `teams` gives the order, we defend the right goal in the first half, and then the left."""
    packet = CONTROL[version](b"RGme", version, state=state, **{"first_half": 1, "kicking": 255} | fields)
    teams = teams or ((THEM, US) if packet.first_half else (US, THEM))
    for team, number in zip(packet.teams, teams, strict=True):
        team.number = number
        if number == US:
            team.players[PLAYER - 1].penalty = penalty
    return packet


def socket_of(referee):
    return getattr(referee.channel, "_channel", referee.channel).socket  # it may be recorded


def address_of(referee):
    return socket_of(referee).getsockname()


class Controller(ExitStack):
    def __init__(self, host="127.0.0.1"):
        super().__init__()
        self.socket = self.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self.socket.bind((host, 0))
        self.socket.settimeout(PATIENCE)
        self.port = self.socket.getsockname()[1]

    def send(self, referee, packet):
        """Returns once the packet waits for the robot's next tick."""
        self.socket.sendto(bytes(packet), address_of(referee))
        assert select.select([socket_of(referee)], [], [], PATIENCE)[0]

    def answer(self):
        packet = self.socket.recv(100)
        assert len(packet) == 32
        return Return.from_buffer_copy(packet)

    @property
    def has_answer(self):
        return bool(select.select([self.socket], [], [], 0)[0])
