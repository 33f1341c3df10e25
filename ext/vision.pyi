from array import array
from typing import Any

_Camera = tuple[float, float, float, float, float, float, float, float]
_Point = tuple[float, float]

def to_ground(
    camera: _Camera, width: int, height: int, column: float, row: float, level: float
) -> _Point | None: ...
def to_pixel(camera: _Camera, width: int, height: int, x: float, y: float, level: float) -> _Point | None: ...

class Scanner:
    def segment(self, frame: Any) -> memoryview: ...
    def free_rows(self, frame: Any, camera: _Camera | None = None) -> array[int]: ...
    def scan(
        self, frame: Any, camera: _Camera | None
    ) -> tuple[tuple[Any, ...] | None, list[tuple[Any, ...]], memoryview[int], memoryview[float]]: ...
