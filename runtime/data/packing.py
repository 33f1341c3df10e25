"""Packs what the robot reports with msgpack, whatever a user's code has put in it."""

from collections.abc import Callable, Mapping
from typing import Any

import msgpack

Pack = Callable[[Any], bytes]
# One map as several packed ones: the part that always changes, and those that are steady.
PackedParts = tuple[bytes, tuple[bytes, ...]]

_EMPTY_MAP, _LONG_MAP = 0x80, b"\xde"  # msgpack adds up to 15 entries to the first, and 16 bits to the second


def _plain(value: Any) -> Any:
    """Makes a value packable: a user's bridge may report numpy's numbers, and a behaviour anything."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def make_pack() -> Pack:
    """For one thread. Text that is not Unicode is mended."""
    strict: Pack = msgpack.Packer(default=_plain).pack

    def pack(value: Any) -> bytes:
        try:
            return strict(value)
        except UnicodeEncodeError:  # mending copies every text, so it is not the first attempt
            mended: bytes = msgpack.packb(value, default=_plain, unicode_errors="replace")
            return mended

    return pack


class PartsPacker:
    """Packs maps of at most 15 entries, and keeps the bytes of each part that is steady.

    The values of a steady part must be replaced, and never changed in place.
    """

    def __init__(self) -> None:
        self._pack = make_pack()
        self._steady: tuple[Mapping[str, Any], ...] = ()
        self._kept: tuple[bytes, ...] = ()  # the same tuple for as long as no part changes

    def pack(self, changing: Mapping[str, Any], steady: tuple[Mapping[str, Any], ...]) -> PackedParts:
        if steady != self._steady:
            self._kept = tuple(
                self._kept[place] if self._kept and part == self._steady[place] else self._pack(part)
                for place, part in enumerate(steady)
            )
            self._steady = steady
        return self._pack(changing), self._kept


def joined(changing: bytes, steady: tuple[bytes, ...], known: tuple[bytes, ...] = ()) -> bytes:
    """The parts as one packed map, without those that are `known`."""
    size, entries = changing[0] - _EMPTY_MAP, [changing[1:]]
    for part in steady:
        if part not in known:
            size += part[0] - _EMPTY_MAP
            entries.append(part[1:])
    return b"".join((_LONG_MAP, size.to_bytes(2), *entries))
