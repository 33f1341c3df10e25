"""Taking over, walking, looking and kicking."""

from touchline.runtime.clock import Clock
from touchline.runtime.geometry import clamp
from touchline.runtime.telemetry import StatusReport
from touchline.tools.client import Client

# Forward, sideways, turn. The robot cuts these down to what it can do.
WALKS = {
    "w": (0.3, 0.0, 0.0),
    "s": (-0.1, 0.0, 0.0),
    "a": (0.0, 0.1, 0.0),
    "d": (0.0, -0.1, 0.0),
    "q": (0.0, 0.0, 0.6),
    "e": (0.0, 0.0, -0.6),
}
GLANCES = {"j": (0.15, 0.0), "l": (-0.15, 0.0), "i": (0.0, -0.1), "k": (0.0, 0.1)}  # rad: yaw, pitch
KICKS = {"1": "dribble", "2": "pass", "3": "shot"}
AHEAD = (0.0, 0.35)

# A terminal reports no key release: a key counts as held until its next repeat is overdue.
FIRST_REPEAT = 0.55  # s
LATER_REPEATS = 0.2  # s


class DrivingPanel:
    help = "w/s walk  a/d sidestep  q/e turn  i/j/k/l look  1/2/3 kick (dribble, pass, shot)"

    def __init__(self, robot: Client, clock: Clock) -> None:
        self._robot, self._clock = robot, clock
        self._held: str | None = None
        self._held_until = 0.0
        self._look: tuple[float, float] | None = None

    def press(self, key: str, seen: StatusReport) -> str | None:
        if key not in WALKS | GLANCES | KICKS:
            return None
        if seen["coach"] != self._robot.name:
            return "Press t to take over first."
        if key in WALKS:
            self._held_until = self._clock.now() + (LATER_REPEATS if key == self._held else FIRST_REPEAT)
            self._held = key
        elif key in GLANCES:
            yaw, pitch = self._look or AHEAD
            self._look = clamp(yaw + GLANCES[key][0], 2.0), min(max(pitch + GLANCES[key][1], 0.0), 1.2)
        else:
            self._held = None
            self._robot.kick(KICKS[key])
            return f"Kicking: {KICKS[key]}."
        return None

    def refresh(self, status: StatusReport) -> list[str]:
        driving = status["coach"] == self._robot.name
        if not driving or self._clock.now() > self._held_until:
            self._held = None
        if driving:
            self._robot.drive(*WALKS.get(self._held or "", (0.0, 0.0, 0.0)), look=self._look)
        else:
            self._look = None
        return ["walking {:+.2f} m/s forward, {:+.2f} m/s left, {:+.2f} rad/s".format(*status["walk"])]
