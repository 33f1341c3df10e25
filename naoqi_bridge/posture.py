"""Which of the companion's jobs is due: calming, standing up, resting or a kick."""

from typing import NamedTuple

from touchline.naoqi_bridge.companion.orders import CALM, FIRST_KICK, REST, STAND
from touchline.naoqi_bridge.kicks import KICKS
from touchline.runtime.bridge import Motion, Posture

FALLEN, UPRIGHT = 0.9, 0.5  # rad of the torso's tilt
FALLING_TIME = 2.0  # s; NAOqi cuts the motors as a fall begins, and they must not start during it
RETRY_DELAY = 3.0  # s
ATTEMPTS = 3


class Health(NamedTuple):
    job: int  # the number of the last one that ended
    outcome: bool | str | None  # whether that left the robot standing, or why it failed
    stiff: bool
    lively: bool  # Autonomous Life or its awareness is on
    lean: float
    battery: float
    temperature: float


class Stance:
    """What one companion has done with the body. At first nothing is known of it."""

    def __init__(self) -> None:
        self.health = Health(0, None, False, False, 0.0, 1.0, 20.0)
        self.job, self.kind = 0, CALM
        self.busy = self.standing = self.lying = False
        self._rising = False
        self._landing_time = float("-inf")
        self._failure, self._failures, self._retry_time = "", 0, 0.0

    @property
    def fallen(self) -> bool:
        return self.lying or self._rising

    @property
    def toppled(self) -> bool:
        """Whether a job that began upright has lost its footing."""
        return self.lying and not self._rising

    def fault(self, now: float) -> str | None:
        if self._failures >= ATTEMPTS:
            return f"{self._failure}; then press the chest button"
        return self._failure if self._failures and now < self._retry_time else None

    def reset_failures(self) -> None:
        self._failures = 0

    def note_tilt(self, tilt: float) -> None:
        self.lying = not tilt < (UPRIGHT if self.lying else FALLEN)
        self.standing &= not self.lying

    def note_health(self, health: Health, now: float) -> None:
        if self.standing and not health.stiff:
            self._landing_time = now + FALLING_TIME
        self.health = health
        if self.busy and health.job == self.job:
            if not isinstance(health.outcome, str):
                self._failures = 0
            elif not self.toppled:  # a fall has its own answer
                self._failure, self._retry_time = health.outcome, now + RETRY_DELAY
                self._failures += 1
            self.standing = health.outcome is True and not self.toppled
            self.busy = self._rising = False
        self.standing &= health.stiff and not health.lively

    def follow(self, motion: Motion, now: float) -> None:
        """Start the job that a motion calls for, if there is none under way."""
        if self.busy or now < self._landing_time:
            return
        if self.health.lively:
            self._start(CALM)
        elif self.lying:
            if motion.posture is Posture.GET_UP:
                self._start(STAND)
                self._rising = True
        elif motion.posture is Posture.SIT:
            if self.health.stiff:
                self._start(REST)
        elif not self.standing:
            if motion.posture is not Posture.HOLD:
                self._start(STAND)
        elif motion.kick is not None:
            self._start(FIRST_KICK + KICKS.index((motion.kick, motion.foot)))

    def _start(self, kind: int) -> None:
        self.job, self.kind, self.busy = self.job + 1, kind, True
        self.standing = kind >= FIRST_KICK
