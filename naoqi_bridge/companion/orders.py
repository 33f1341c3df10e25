"""The order that the bridge sends in each tick."""

import collections
import math
import struct

# Forward, sideways, turn (NaN: stop); head yaw, pitch (NaN: hold); camera; the colours of eyes and chest;
# job number, kind; halted.
ORDER = struct.Struct("<5d5i?")
CALM, STAND, REST, FIRST_KICK = range(4)  # the kinds of job
STILL = (0.0, 0.0, 0.0)
HALTED_COLOUR, PLAIN_COLOUR = 0xFF0000, 0xFFFFFF
UNTOUCHED = -1  # in place of a colour

Order = collections.namedtuple("Order", "walk head camera colour chest job kind halted")


def newest_order(data):
    """The last of the orders in what was read. Each is written whole."""
    fields = ORDER.unpack(data[-ORDER.size :])
    walk, head = [None if math.isnan(part[0]) else part for part in (fields[:3], fields[3:5])]
    return Order(walk, head, *fields[5:])
