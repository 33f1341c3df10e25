"""Packs what the robot reports with msgpack, whatever a user's code has put in it."""

from collections.abc import Callable, Sequence
from typing import Any

import msgpack

Pack = Callable[[Any], bytes]


def make_pack(default: Callable[[Any], Any] = repr) -> Pack:
    """For one thread. `default` makes other types packable, and text that is not Unicode is mended."""
    strict: Pack = msgpack.Packer(default=default).pack

    def pack(value: Any) -> bytes:
        try:
            return strict(value)
        except UnicodeEncodeError:  # mending copies every text, so it is not the first attempt
            mended: bytes = msgpack.packb(value, default=default, unicode_errors="replace")
            return mended

    return pack


class MapPacker:
    """Packs one map again and again, and keeps the bytes of each group of keys until its values change.

    Those values must be replaced, and never changed in place.
    """

    def __init__(self, *groups: Sequence[str]) -> None:
        self._pack, self._header = make_pack(), msgpack.Packer().pack_map_header
        self._groups = groups
        self._kept: list[tuple[object, bytes]] = [(None, b"")] * len(groups)

    def pack(self, entries: Any) -> bytes:
        """Takes the groups' keys out of `entries`."""
        parts = [self._header(len(entries))]
        for place, keys in enumerate(self._groups):
            values = tuple(map(entries.pop, keys))
            if values != self._kept[place][0]:
                self._kept[place] = values, self._without_header(dict(zip(keys, values, strict=True)))
            parts.append(self._kept[place][1])
        return b"".join(parts) + self._without_header(entries)

    def _without_header(self, entries: dict[str, Any]) -> bytes:
        return self._pack(entries)[len(self._header(len(entries))) :]
