"""All that the runtime knows of a robot. Simulated and real robots implement `Bridge`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from touchline.runtime.geometry import Point, Pose

# Any (height, width, 2) uint8 buffer of YUYV pixels. Python 3.11 has no name for the buffer protocol.
Frame = Any


class Camera(NamedTuple):
    """The camera when a frame was taken, seen from the ground between the robot's feet.

    The optical axis starts along x, and is turned by yaw, then pitch, then roll.
    """

    x: float
    y: float
    height: float
    yaw: float  # positive to the left
    pitch: float  # positive downward
    roll: float  # positive when the camera's right side dips
    horizontal_view: float  # the whole field of view
    vertical_view: float


class Kick(StrEnum):
    DRIBBLE = "dribble"
    PASS = "pass"
    SHOT = "shot"


class Foot(StrEnum):
    LEFT = "left"
    RIGHT = "right"


class Posture(StrEnum):
    HOLD = "hold"  # stay as it is, whether standing, sitting or lying
    STAND = "stand"
    SIT = "sit"
    GET_UP = "get_up"  # from lying; means STAND to an upright robot


class Driver(StrEnum):
    """Who moves the robot, highest rank first."""

    SAFETY = "safety"
    REFEREE = "referee"
    COACH = "coach"
    BEHAVIOUR = "behaviour"


class Body(NamedTuple):
    """What a kind of robot can do."""

    name: str
    max_forward: float  # m/s
    max_sideways: float  # m/s
    max_turn: float  # rad/s
    max_look_yaw: float  # rad to either side
    kick_spot: Point  # where the left foot wants the ball; the right foot's is its mirror image
    kick_lengths: dict[Kick, float]  # m that the ball usually rolls; empty if it can only walk into the ball
    gets_up: bool = True  # by itself, from lying or sitting


class Sightings(NamedTuple):
    """What a robot's own perception found in one picture. Places are in the robot's ground frame."""

    ball: Point | None = None
    posts: Sequence[tuple[float, float, str]] = ()  # x, y, and "yellow", "blue" or "white"
    robots: Sequence[tuple[float, float, str | None]] = ()  # x, y, and the jersey's colour
    # Free metres in equal sectors of the camera's view, from right to left; None where unknown.
    # `robots` cut them short, so `[5.0]` says that nothing else is in the way.
    free_space: Sequence[float | None] = ()
    pose: Pose | None = None  # on the field, with the attacked goal at positive x


class Senses(NamedTuple):
    """The robot's newest readings."""

    frame: Frame | None  # None unless it is new; valid until the next `sense`
    camera: Camera  # when the newest frame was taken
    odometry: Pose  # accumulated since the bridge opened
    busy: bool = False  # a kick or a change of posture is under way
    fallen: bool = False
    battery: float = 1.0  # share of a full charge
    temperature: float = 20.0  # the hottest joint, in degrees Celsius
    button: bool = False  # the start button was pressed since the last `sense`
    fault: str | None = None  # why the readings cannot be trusted, or the robot cannot move
    sightings: Sightings | None = None  # in place of a frame; None unless they are new


@dataclass(slots=True)
class Motion:
    """What the robot should do until the next tick. A new one means: stand still."""

    forward: float = 0.0  # m/s
    sideways: float = 0.0  # m/s, to the left
    turn: float = 0.0  # rad/s, to the left
    look: tuple[float, float] | None = None  # the camera's yaw and pitch; None holds the head
    kick: Kick | None = None  # starts one kick; ignored while the robot is busy
    foot: Foot = Foot.LEFT
    posture: Posture = Posture.STAND
    driver: Driver = Driver.SAFETY  # for the robot's lights
    call: str | None = None  # likewise, under a referee: the game's state, or "penalised"
    destination: Point | None = None  # where a behaviour means to stand; in Ready, its choice of place

    @property
    def halts(self) -> bool:
        """Whether even a kick or a change of posture that is under way should end as soon as it safely can.

        A coach's order expires long before its kick, so the hold that follows it is no halt.
        """
        return self.posture is Posture.HOLD and self.driver in (Driver.SAFETY, Driver.REFEREE)


class Bridge(Protocol):
    """A robot's senses and motors. Made as `Class(clock, **options)`; `sense` and `act` return at once."""

    body: Body

    def sense(self) -> Senses: ...

    def act(self, motion: Motion) -> None:
        """Carry out a motion. From the `sense` after a kick's start until its end, report `busy`."""

    def close(self) -> None:
        """Leave the robot at rest and release its devices."""
