"""Packs what the robot reports with msgpack, whatever a user's code has put in it."""

from collections.abc import Callable, Mapping
from typing import Any

import msgpack

Pack = Callable[[Any], bytes]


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
    """Packs maps of at most 15 entries as one map, and keeps the bytes of each part that is steady.

    The values of a steady part must be replaced, and never changed in place.
    """

    def __init__(self) -> None:
        self._pack, self._header = make_pack(), msgpack.Packer().pack_map_header
        self._steady: tuple[Mapping[str, Any], ...] = ()
        self._kept: dict[int, bytes] = {}  # by place, without their headers

    def pack(self, changing: Mapping[str, Any], *steady: Mapping[str, Any]) -> bytes:
        if steady != self._steady:
            before, self._steady = self._steady, ()  # in case packing fails
            for place, part in enumerate(steady):
                if not before or part != before[place]:
                    self._kept[place] = self._pack(part)[1:]
            self._steady = steady
        header: bytes = self._header(sum(map(len, steady), len(changing)))
        return b"".join((header, self._pack(changing)[1:], *self._kept.values()))
