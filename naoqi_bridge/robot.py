"""The NAO as a bridge. No call here waits for NAOqi: the companion process makes them all."""

from collections.abc import Iterator
from math import asin, atan2, isfinite, nan
from typing import Any

from touchline.naoqi_bridge import kicks
from touchline.naoqi_bridge.buttons import Buttons
from touchline.naoqi_bridge.companion.orders import FIRST_KICK, ORDER, STILL
from touchline.naoqi_bridge.companion.walker import STEP_TIME
from touchline.naoqi_bridge.companion_keeper import CompanionKeeper
from touchline.naoqi_bridge.diagnosis import diagnose
from touchline.naoqi_bridge.head import MAX_YAW, Head
from touchline.naoqi_bridge.lights import EYES, chest_colour
from touchline.naoqi_bridge.options import CAMERAS, read_options
from touchline.naoqi_bridge.posture import Health, Stance
from touchline.runtime.bridge import Body, Camera, Driver, Frame, Motion, Posture, Senses
from touchline.runtime.checkup.findings import Finding
from touchline.runtime.clock import Clock
from touchline.runtime.geometry import Pose, clamp, wrap_angle

MAX_SIDEWAYS, MAX_TURN = 0.05, 0.35  # m/s, rad/s
LOWEST_CAMERA = 0.05  # m; NAOqi measures from the soles, so a lying robot's camera can be below them
MOVERS = (Driver.COACH, Driver.BEHAVIOUR)
SAT_DOWN = "sat down by its head buttons; press the chest button"
NO_WALK, HOLD_HEAD = (nan, nan, nan), (nan, nan)


class Nao:
    """The bridge to a NAO. Until the first `act` it only watches. docs/nao.md lists the options."""

    def __init__(self, clock: Clock, **options: Any) -> None:
        self._clock, self._options = clock, read_options(options)
        forward, (x, y) = self._options.step_length / STEP_TIME, self._options.kick_spot
        lengths = {kick: self._options.kick_lengths.get(kick, usual) for kick, usual in kicks.LENGTHS.items()}
        self.body = Body("nao", forward, MAX_SIDEWAYS, MAX_TURN, MAX_YAW, (x, y), lengths)
        self._head, self._buttons = Head(CAMERAS[self._options.camera]), Buttons()
        self._camera, self._odometry = Camera(0.0, 0.0, 0.45, 0.0, 0.0, 0.0, 1.06, 0.83), Pose()
        self._driver, self._halted = Driver.SAFETY, True
        self._refereed = False
        self._sat_down: Driver | None = None  # who drove when the head buttons sat it down
        self._stiffens = False  # the chest button has asked it to stand up, even if the referee holds it
        self._keeper = CompanionKeeper(self._options, clock.now())
        self._meet_companion()

    def _meet_companion(self) -> None:
        self._companion, self._stance = self._keeper.companion, Stance()
        self._origin: Pose | None = None  # of NAOqi's odometry in ours; a restart of NAOqi moves it
        self._fault = self._keeper.fault

    def sense(self) -> Senses:
        now, keeper = self._clock.now(), self._keeper
        button = False
        for report in keeper.poll(now):
            button |= self._take_in(report, now)
        if keeper.companion is not self._companion:
            self._meet_companion()
        frame, stance = self._take_frame(), self._stance
        self._fault = keeper.fault or stance.fault(now)
        if self._fault is None and self._origin is None:
            self._fault = "waiting for the first frame"
        return Senses(
            frame,
            self._camera,
            self._odometry,
            stance.busy,
            stance.fallen,
            stance.health.battery,
            stance.health.temperature,
            button,
            self._fault or (self._sat_down and SAT_DOWN),
        )

    def _take_in(self, report: dict[str, Any], now: float) -> bool:
        """Takes in a report, and says whether it tells of a press of the button."""
        if "body" in report:
            moment, chest, head, tilt = report["body"]
            self._stance.note_tilt(tilt)
            driver = self._driver
            halted = self._halted or driver is Driver.REFEREE
            if self._buttons.head_held(moment, head) and self._refereed:
                self._sat_down = self._sat_down or driver
            # Whoever carries a robot that does not play may well hold it by the head.
            if self._buttons.pressed(moment, chest, head and driver in MOVERS, halted):
                self._stance.reset_failures()
                sat_down, self._sat_down = self._sat_down, None
                self._stiffens = self._refereed and not self._stance.standing
                return sat_down is not Driver.REFEREE  # that press only stiffens, and toggles no penalty
        elif "health" in report:
            health = Health(*report["health"])
            if self._stance.busy or not self._stance.standing:
                self._head.lean = health.lean
            else:
                self._head.lean += 0.2 * (health.lean - self._head.lean)  # the torso sways with each step
            self._stance.note_health(health, now)
        elif "mounts" in report:
            self._head.mounts = [
                sum(pair) for pair in zip(report["mounts"], self._options.pitch_offsets, strict=True)
            ]
        return False

    def _take_frame(self) -> Frame | None:
        taken = self._companion.frames.take()
        if taken is None:
            return None
        frame, (camera, wide, tall, xx, _, _, x, yx, _, _, y, zx, zy, zz, z, east, north, heading) = taken
        pitch = asin(clamp(-zx, 1.0)) + self._options.pitch_offsets[camera]
        self._camera = Camera(x, y, max(z, LOWEST_CAMERA), atan2(yx, xx), pitch, atan2(zy, zz), wide, tall)
        if self._origin is None:
            turn = self._odometry.heading - heading
            offset = Pose(0.0, 0.0, turn).to_outer((east, north))
            self._origin = Pose(self._odometry.x - offset[0], self._odometry.y - offset[1], turn)
        origin = self._origin
        self._odometry = Pose(*origin.to_outer((east, north)), wrap_angle(heading + origin.heading))
        return frame

    def act(self, motion: Motion) -> None:
        now, stance, driver = self._clock.now(), self._stance, motion.driver
        self._driver, self._halted, self._refereed = driver, motion.halts, motion.call is not None
        chest = chest_colour(motion.call, stance.health.stiff, now)
        motion = self._as_buttons_ask(motion)
        holds = motion.posture is Posture.HOLD
        walk, head = NO_WALK, HOLD_HEAD
        if self._fault is None and isfinite(
            motion.forward + motion.sideways + motion.turn + sum(motion.look or ())
        ):
            stance.follow(motion, now)
            if stance.standing and motion.look is not None:
                head = self._head.aim(*motion.look)
            speeds = STILL if stance.busy else self._limited(motion)
            if stance.standing and (any(speeds) or not holds):
                walk = speeds
        # A robot that the referee restrains may still stand up, but not finish a kick.
        halted = motion.halts or (driver is Driver.REFEREE and stance.kind >= FIRST_KICK)
        halted, colour = halted or stance.toppled, EYES[driver]
        self._companion.send(
            ORDER.pack(*walk, *head, self._head.camera, colour, chest, stance.job, stance.kind, halted)
        )

    def _as_buttons_ask(self, motion: Motion) -> Motion:
        """The league's buttons sit the robot down and stand it up, whatever the game's state."""
        stance = self._stance
        self._stiffens &= motion.driver is Driver.REFEREE and not (stance.standing or stance.lying)
        if stance.busy and stance.kind >= FIRST_KICK:
            return motion
        if self._sat_down:
            return Motion(posture=Posture.SIT)
        return Motion() if self._stiffens else motion

    def _limited(self, motion: Motion) -> tuple[float, float, float]:
        """The speeds within the body's limits, rounded so that one too small to matter takes no steps."""
        body = self.body
        return (
            round(clamp(motion.forward, body.max_forward), 3),
            round(clamp(motion.sideways, body.max_sideways), 3),
            round(clamp(motion.turn, body.max_turn), 2),
        )

    def diagnose(self) -> Iterator[Finding]:
        return diagnose(self._options, self._keeper.interpreter.path, self._keeper.news)

    def close(self) -> None:
        self._keeper.companion.close()
