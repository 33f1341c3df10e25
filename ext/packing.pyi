from collections.abc import Callable
from typing import Any

def pack(value: object, convert: Callable[[Any], object]) -> bytes: ...
