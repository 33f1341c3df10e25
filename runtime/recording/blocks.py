"""The container: a line with the version, then blocks that each carry their length and checksum."""

import re
from struct import Struct
from typing import BinaryIO
from zlib import crc32

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

FORMAT, VERSION = "touchline-recording", 1
FIRST_LINE = f"{FORMAT} {VERSION}\n".encode()
MAX_BLOCK_BYTES = 128 * 2**20
NAME = re.compile(r"([0-9]{6,12})-[0-9a-f]{6}\.rec")  # a number, since a robot's date is often wrong

_HEAD = Struct("<II")


def framed(content: bytes) -> bytes:
    return _HEAD.pack(len(content), crc32(content)) + content


def read_first_line(file: BinaryIO, where: str) -> None:
    line = file.readline(64)
    found = re.fullmatch(rb"(\S+) ([0-9]{1,9})\n", line)
    if found is None and FIRST_LINE.startswith(line):
        raise TouchlineError(f"{where} was cut off before its first tick", "invalid")
    document = found and {"format": found[1].decode("latin-1"), "version": int(found[2])}
    schema.check_format(document, FORMAT, VERSION, where)


def read_block(file: BinaryIO) -> bytes | None:
    """The next block, or None where the whole ones end. Power loss leaves half a block there, or zeros."""
    head = file.read(_HEAD.size)
    if len(head) < _HEAD.size:
        return None
    length, checksum = _HEAD.unpack(head)
    if not 0 < length <= MAX_BLOCK_BYTES:
        return None
    content = file.read(length)
    return content if len(content) == length and crc32(content) == checksum else None
