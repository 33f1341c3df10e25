from collections.abc import Mapping, Sequence
from enum import Enum

# Each joint's target in ticks (-1 keeps the one before) and gain; then the cycles of the move, of each ramp,
# and of the pause after it.
_KeyFrame = tuple[Sequence[int], Sequence[int], int, int, int]

PERIOD: float  # s
PROCESS_NAME: str

def top_speeds(settings: Mapping[str, float], /) -> list[float]:
    """m/s forward, m/s sideways and rad/s."""

def trace_gait(settings: Mapping[str, float], stride: Sequence[float], cycles: int) -> list[list[float]]:
    """The goals of each cycle, in ticks, of a walk that starts from the stance with a still gyro."""

def trace_script(script: Sequence[_KeyFrame], start: Sequence[float]) -> list[list[float]]: ...

Wish = Enum("Wish", "HOLD STAND SIT GET_UP")
Trouble = Enum("Trouble", "NONE CHECKING PORT NOISE SILENT_BOARD WRONG_BOARD SERVOS RELEASED STUCK GYRO")

class Ailments:
    """Each is a bit set of joints."""

    silent: int
    wrong_model: int
    old_firmware: int
    wrong_mode: int
    slow: int
    overheated: int
    overloaded: int

class Report:
    x: float  # these three are the odometry
    y: float
    heading: float
    fallen: bool
    troubled: bool  # quicker to read than `trouble`
    trouble: Trouble  # compare it with ==, since each reading is a new object
    ailments: Ailments
    busy: bool
    voltage: float
    temperature: int  # degrees Celsius, of the hottest joint
    start_presses: int
    cycles: int
    port_error: int
    board_model: int
    hottest: int
    late_cycles: int
    garbled: int

class Motor:
    def __init__(
        self,
        device: bytes,
        gait: Mapping[str, float],
        offsets: Sequence[float],
        scripts: Sequence[Sequence[_KeyFrame]],
        gyro_scale: float,
        lens_pitch: float,
    ) -> None:
        """The scripts are: sit down, rise from the front, rise from the back, then the kicks."""
    def step(self, now: float, /) -> None:
        """Run one cycle here, for a caller that keeps time itself."""
    def fork(self, lifeline: int, /) -> int:
        """Run the cycles in a new process until this pipe is closed and the robot is still. Gives its id.

        If that process is killed, another call carries on where it was.
        """
    def close(self) -> None: ...
    def order(
        self,
        wish: Wish,
        forward: float,
        sideways: float,
        turn: float,
        look: tuple[float, float] | None,
        kick: int | None,
        stops: bool,
        eyes: int,
        /,
    ) -> None: ...
    def report(self) -> Report: ...
    def camera_at(self, time: float, /) -> tuple[float, float, float, float, float, float] | None:
        """The camera then, seen from where the robot is now. None if that is over a quarter second ago."""
