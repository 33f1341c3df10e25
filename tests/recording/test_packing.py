"""The kernel that packs events, against the msgpack library."""

from array import array

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from touchline.ext.packing import pack
from touchline.runtime.bridge import Kick
from touchline.runtime.geometry import Pose

SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=20
)
EDGES = [kind(size) for size in (0, 15, 16, 31, 32, 70_000) for kind in (bytes, "é".__mul__, "a".__mul__)]
EDGES += [kind(range(size)) for size in (15, 16, 130) for kind in (list, tuple, dict.fromkeys)]


def assert_same(value):
    unpacked = msgpack.unpackb(pack(value, repr), strict_map_key=False)
    assert msgpack.packb(unpacked) == msgpack.packb(value, default=repr, unicode_errors="replace")


@settings(max_examples=40)
@given(VALUES)
def test_any_plain_value_comes_back(value):
    assert_same(value)


def test_edges_subclasses_buffers_and_strangers_come_back():
    assert_same(
        [
            EDGES,
            Pose(1.5),
            Kick.SHOT,
            memoryview(array("f", [1, 2])),
            "\ud800",
            10**30,
            2**63,
            2**64,
            -(2**63) - 1,
            {1},
            -1,
            128,
        ]
    )


def test_what_cannot_be_packed_is_an_error():
    circle = []
    circle.append(circle)
    for value, convert in ((circle, repr), (object(), lambda same: same), (memoryview(b"abcd")[::2], repr)):
        with pytest.raises((ValueError, BufferError)):
            pack(value, convert)
