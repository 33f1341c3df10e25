"""Lets only teammates' fresh messages through, with no help from a date or a disk. See docs/teams.md.

Each start of a robot is a run with a random number, and counts its messages. A run is believed once it has
echoed a recent message of the listener's own, which no recording can do. From then on its count must rise.
"""

import logging
import os
from collections.abc import Collection
from hashlib import blake2s
from hmac import compare_digest
from math import inf
from struct import Struct
from typing import NamedTuple

from touchline.runtime.clock import Clock
from touchline.runtime.team.radio import Radio

log = logging.getLogger(__name__)

VERSION = 2
MAX_BYTES = 128  # the Standard Platform League's limit; the Humanoid Soccer League's is 512
OPEN_KEY = bytes(32)  # for messages that cannot leave the computer
_HEAD = Struct("<BB6sIB")  # version, player, run, count, the number of echoes
TOKEN_BYTES, SIGNATURE_BYTES = 6, 9
MAX_CONTENT = MAX_BYTES - _HEAD.size - TOKEN_BYTES - SIGNATURE_BYTES  # with room for one echo
ECHO_LASTS = 30.0  # s
MOST_RUNS = 64  # that are echoed
MOST_REFUSED = 12  # in a tick, so that a flood cannot delay it


class _Latest(NamedTuple):
    """The latest message of a run."""

    run: bytes
    number: int
    time: float


def _token(run: bytes, count: int) -> bytes:
    """What stands for one message in an echo."""
    return (int.from_bytes(run) ^ count).to_bytes(TOKEN_BYTES)


class SignedRadio:
    """Wraps a radio on which everyone hears everything. What comes out of it needs no key to be replayed."""

    def __init__(self, radio: Radio, key: bytes, team: int, player: int, clock: Clock) -> None:
        self._radio, self._player, self._clock = radio, player, clock
        self._signer = blake2s(key=key, digest_size=SIGNATURE_BYTES, person=b"team %d" % team)
        self._run, self._count = os.urandom(TOKEN_BYTES), 0
        self._sent: dict[bytes, float] = {}  # when, by token, oldest first
        self._believed: dict[int, _Latest] = {}  # by player; the time is when its run was first believed
        self._to_echo: dict[bytes, _Latest] = {}  # by run, in the order of their turns
        self._refused, self._refused_at, self._warned = 0, -inf, False
        radio.listen(b"", ())

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        pass

    def ignore(self, topic: bytes) -> None:
        pass

    def _signature(self, data: bytes) -> bytes:
        signer = self._signer.copy()
        signer.update(data)
        return signer.digest()

    def send(self, data: bytes) -> None:
        if len(data) > MAX_CONTENT:
            log.error("not sending a team message: it would have more than %d bytes", MAX_BYTES)
            return
        now = self._clock.now()
        self._count += 1
        self._sent = {token: time for token, time in self._sent.items() if now - time < ECHO_LASTS}
        self._sent[_token(self._run, self._count)] = now
        waiting = [each for each in self._to_echo.values() if now - each.time < ECHO_LASTS]
        echoed = waiting[: 1 + (MAX_CONTENT - len(data)) // TOKEN_BYTES]
        self._to_echo = {each.run: each for each in waiting[len(echoed) :] + echoed}
        head = _HEAD.pack(VERSION, self._player, self._run, self._count, len(echoed))
        packet = b"".join([head, *(_token(each.run, each.number) for each in echoed), data])
        self._radio.send(packet + self._signature(packet))

    def receive(self) -> bytes | None:
        if (now := self._clock.now()) - self._refused_at > 0.01:
            self._refused, self._refused_at = 0, now
        while self._refused < MOST_REFUSED and (packet := self._radio.receive()) is not None:
            if (content := self._open(packet, now)) is not None:
                return content
            self._refused += 1
        return None

    def _open(self, packet: bytes, now: float) -> bytes | None:
        if not _HEAD.size + SIGNATURE_BYTES <= len(packet) <= MAX_BYTES or packet[0] != VERSION:
            return None
        _, player, run, count, echoes = _HEAD.unpack_from(packet)
        if run == self._run:  # a broadcast comes back to its sender
            return None
        if not compare_digest(self._signature(packet[:-SIGNATURE_BYTES]), packet[-SIGNATURE_BYTES:]):
            if not self._warned:
                log.warning(
                    "ignoring messages without the team's key; if a teammate's, pair all robots at once"
                )
                self._warned = True
            return None
        if run not in self._to_echo or count > self._to_echo[run].number:
            self._to_echo[run] = _Latest(run, count, now)
            if len(self._to_echo) > MOST_RUNS:
                del self._to_echo[min(self._to_echo.values(), key=lambda each: each.time).run]
        end, believed = _HEAD.size + TOKEN_BYTES * echoes, self._believed.get(player)
        if believed is not None and believed.run == run:
            if count <= believed.number:
                return None
            self._believed[player] = believed._replace(number=count)
        else:
            # A player's earlier run had ended before its present one was believed, so it cannot return.
            since = max(now - ECHO_LASTS, believed.time if believed else -inf)
            tokens = (packet[at : at + TOKEN_BYTES] for at in range(_HEAD.size, end, TOKEN_BYTES))
            if not any(self._sent.get(token, -inf) > since for token in tokens):
                return None
            self._believed[player] = _Latest(run, count, now)
        return packet[end:-SIGNATURE_BYTES]
