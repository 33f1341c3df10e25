"""Walking, looking and kicking from the terminal."""

import time

from touchline.runtime.control.telemetry import StatusReport
from touchline.tools.coaching import driving
from touchline.tools.coaching.controls import KICK_KEYS, LOOK_KEYS, WALK_KEYS
from touchline.tools.teleop.screen import Panel

# A terminal reports no key release: a key counts as held until its next repeat is overdue.
FIRST_REPEAT = 0.55  # s
LATER_REPEATS = 0.2  # s
GLANCE = 0.1  # s for which one press turns the head

WALKS, GLANCES = set("".join(WALK_KEYS)), set("".join(LOOK_KEYS))


class DrivingPanel(Panel):
    help = "w/s walk  a/d sidestep  q/e turn  i/j/k/l look  1/2/3 kick (dribble, pass, shot)"
    _walk = _glance = ("", 0.0)  # a key, and until when it counts as held

    def press(self, key: str) -> None:
        if key not in {*WALKS, *GLANCES, *KICK_KEYS}:
            return
        if not self.screen.session.drives(self.screen.robot):
            self.screen.message = "Press t to take over first."
        elif key in WALKS:
            self._walk = key, time.monotonic() + (LATER_REPEATS if key in self._held() else FIRST_REPEAT)
        elif key in GLANCES:
            self._glance = key, time.monotonic() + GLANCE
        else:
            self._walk = "", 0.0
            self.screen.do(driving.kick, strength=KICK_KEYS[key])

    def _held(self) -> list[str]:
        return [key for key, until in (self._walk, self._glance) if time.monotonic() <= until]

    def refresh(self, status: StatusReport) -> list[str]:
        if not self.screen.session.drives(self.screen.robot):
            self._walk = "", 0.0
        self.screen.hold(self._held())
        walk = "walking {:+.2f} m/s forward, {:+.2f} m/s left, {:+.2f} rad/s".format(*status["walk"])
        return [walk, self.screen.robot.kick_advice] if status["driver"] == "coach" else [walk]
