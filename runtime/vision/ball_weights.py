"""The weights that tell a patterned ball from other things: those that ship, and their file's form."""

from functools import cache
from pathlib import Path

from touchline.ext.ball import WEIGHT_BYTES
from touchline.runtime.errors import TouchlineError

HEADER = b"touchline ball 1\n"
SHIPPED = Path(__file__).with_name("ball.weights")


def numbers(weights: bytes) -> bytes:
    """What follows the header. Any numbers are safe to run."""
    if not weights.startswith(HEADER):
        raise TouchlineError(f"a ball's weights must start with {HEADER!r}, not {weights[:17]!r}", "invalid")
    if len(weights) != (size := len(HEADER) + WEIGHT_BYTES):
        raise TouchlineError(f"a ball's weights must be {size} bytes, not {len(weights)}", "invalid")
    return weights[len(HEADER) :]


@cache
def shipped() -> bytes:
    return SHIPPED.read_bytes()
