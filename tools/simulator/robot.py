"""The simulated robot: a bridge that walks, kicks and renders what its camera sees."""

from math import ceil, copysign, cos, dist, isfinite, pi, radians, sin, tau
from random import Random

from touchline.ext.plane import to_outer
from touchline.runtime.bridge import Camera, Foot, Frame, Kick, Motion, Posture, Senses
from touchline.runtime.clock import Clock
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import DEFAULT_FIELD, OTHER_GOAL, Field
from touchline.runtime.geometry import Pose, clamp, wrap_angle
from touchline.tools.simulator import bodies, challenge
from touchline.tools.simulator import rough as figures
from touchline.tools.simulator.challenge import LAYOUTS
from touchline.tools.simulator.legs import STILL, Legs, Velocity
from touchline.tools.simulator.scenery import OWN_JERSEY, Scenery
from touchline.tools.simulator.truth import Outcome, Truth

GAINS = (0.7, 1.3)
PITCH_ERROR = radians(0.5)
ODOMETRY_ERROR = 0.10
LONGEST_STEP = 0.05  # s of physics at a time
SHORTEST_FRAME_GAP = 1 / 60  # s; half a frame, so that a 30 Hz loop with jitter misses none
SITTING_DROP, FALLEN_DROP = 0.10, 0.28  # m that the head is lower
LONGEST_DELAY = 5.0  # s
SIDELINE = 0.4  # m outside the touchline, where a robot that was carried off stands
_FOR_OPPONENTS = {Outcome.GOAL: Outcome.OWN_GOAL, Outcome.OWN_GOAL: Outcome.GOAL}
_pose, _camera = maker(Pose), maker(Camera)


def _check_options(body: object, layout: object, seed: object, width: object, height: object) -> None:
    for name, value, choices in (("body", body, tuple(bodies.MODELS)), ("layout", layout, LAYOUTS)):
        if value not in choices:
            raise TouchlineError(f"the simulator's {name} must be one of {', '.join(choices)}, not {value!r}")
    if type(seed) is not int:
        raise TouchlineError(f"the simulator's seed must be a whole number, not {seed!r}")
    for name, value in (("width", width), ("height", height)):
        if type(value) is not int or value % 2 or not 16 <= value <= 2048:
            raise TouchlineError(f"the simulator's {name} must be an even number, 16 to 2048, not {value!r}")


def _check_world(attacked: str, rough: object, delay: float | None) -> None:
    if attacked not in OTHER_GOAL:
        raise TouchlineError(f"the simulator's attacked must be {' or '.join(OTHER_GOAL)}, not {attacked!r}")
    if type(rough) is not bool:
        raise TouchlineError(f"the simulator's rough must be true or false, not {rough!r}")
    is_number = isinstance(delay, int | float) and not isinstance(delay, bool)
    if delay is not None and not (is_number and 0 <= delay <= LONGEST_DELAY):
        raise TouchlineError(f"the simulator's delay must be 0 to {LONGEST_DELAY:g} seconds, not {delay!r}")


def _stepped(pose: Pose, forward: float, sideways: float, turn: float) -> Pose:
    x, y, heading = pose
    x, y = to_outer((x, y, heading + turn / 2), (forward, sideways))
    return _pose((x, y, wrap_angle(heading + turn)))


class SimulatedRobot:
    """A bridge to a simulated field, where time passes only in `sense`, up to the clock's present.

    `truth` is for coaches, scoring and tests. It starts as the dribbling challenge.
    """

    def __init__(
        self,
        clock: Clock,
        *,
        body: str = "nao",
        layout: str | int = "1",
        seed: int = 0,
        width: int = 320,
        height: int = 240,
        field: Field = DEFAULT_FIELD,
        jersey: str = OWN_JERSEY,
        beside: "SimulatedRobot | None" = None,
        rough: bool = False,
        delay: float | None = None,
        attacked: str = "yellow",
    ) -> None:
        """With `beside`, it joins that robot's field, rough or not, at a touchline, with errors of its own.

        `delay` is the seconds that its walk takes to obey. In the rough world it replaces the body's.
        """
        body, layout, self.attacked = str(body).lower(), str(layout).lower(), str(attacked).lower()
        _check_options(body, layout, seed, width, height)
        _check_world(self.attacked, rough, delay)
        if beside is not None and rough and not beside.truth.rough:
            raise TouchlineError("a robot cannot be rough on a plain field: make the first robot rough")
        self._model = bodies.MODELS[body]
        self.body = self._model.body
        self.battery, self.temperature = 1.0, 35.0  # they change only when assigned to
        if beside is None:
            random = Random(f"{layout} {seed}")
            self.truth: Truth = challenge.set_up(field, layout, random)
            self.truth.robots.append(challenge.robot_start(field))
            self.truth.rough = Random(f"collisions {layout} {seed}") if rough else None
        else:
            self.truth, field = beside.truth, beside.truth.field
            random = Random(f"{layout} {seed} {len(self.truth.robots)}")
            x, y = (len(self.truth.robots) - field.length) / 2, -field.width / 2
            self.truth.robots.append(
                Pose(x, y, pi / 2) if self.attacked == "yellow" else Pose(-x, -y, -pi / 2)
            )
        self.index = len(self.truth.robots) - 1
        self._pitch_error = random.gauss(0, PITCH_ERROR)
        self._odometry_scales = [random.gauss(1, ODOMETRY_ERROR) for _ in range(3)]
        gain = random.uniform(*GAINS)
        self._scenery: Scenery = Scenery(
            field, width, height, gain, random, beside._scenery if beside else None
        )
        self._scenery.wear(str(jersey).lower())
        self._kick_random = random

        # Drawn apart from the rest, so that a seed has the same blockers, light and errors in both worlds.
        self._rough = Random(f"rough {layout} {seed} {self.index}") if self.truth.rough else None
        self._kick_spot, self._slips, self._next_slip = bodies.KICK_SPOT, [0.0, 0.0, 0.0], 0.0
        if self._rough:
            delay = figures.WALK_DELAYS[body] if delay is None else delay
            delay *= 1 + self._rough.uniform(-figures.DELAY_SPREAD, figures.DELAY_SPREAD)
            (x, y), off, angle = self._kick_spot, figures.KICK_SPOT_ERROR, self._rough.uniform(0, tau)
            self._kick_spot = x + off * cos(angle), y + off * sin(angle)
        self._legs = Legs(delay or 0.0)

        self._field_time = self.truth.time  # robots on one field take turns, and the foremost moves the ball
        self._clock, self._now = clock, clock.now()
        self._frame_time = self._now - 1.0
        self._odometry = Pose()
        self._look = self._look_target = (0.0, radians(20))
        self._camera = self._model.camera(*self._look)
        self._busy_for = 0.0
        self._swing: tuple[Kick, Foot] | None = None  # a kick that has yet to reach the ball
        self._sitting = self._fallen = self._rising = self._button = False
        self.carried_off = False
        self._early: Senses | None = None

    @property
    def pose(self) -> Pose:
        """Where it really is."""
        return self.truth.robots[self.index]

    @property
    def own_pose(self) -> Pose:
        """The same in its own team's coordinates, where the attacked goal is at positive x."""
        return self.pose if self.attacked == "yellow" else self.pose.mirrored()

    @property
    def delay(self) -> float:
        """The seconds that its walk really takes to obey."""
        return self._legs.delay

    @property
    def velocity(self) -> Velocity:
        """What its legs really do, even against an obstacle."""
        return self._legs.velocity

    @property
    def fallen(self) -> bool:
        return self._fallen

    @property
    def outcome(self) -> Outcome | None:
        """The trial's outcome for this robot's side. That of `truth` is for those who attack yellow."""
        outcome = self.truth.outcome
        return (
            outcome if outcome is None or self.attacked == "yellow" else _FOR_OPPONENTS.get(outcome, outcome)
        )

    def knock_over(self) -> None:
        self._fallen, self._rising, self._sitting = True, False, False
        self._swing, self._busy_for = None, 0.0
        self._legs.halt()
        self.truth.toppled.discard(self.index)

    def put(self, pose: Pose) -> None:
        """Stand the robot up somewhere else, as a person would. Its odometry does not notice."""
        self.knock_over()
        self._fallen, self.carried_off, self.truth.robots[self.index] = False, False, pose
        self._look = self._look_target = (0.0, radians(20))

    def carry_off(self) -> None:
        """Stand it outside the nearer touchline, where it neither walks nor kicks until it is `put` back."""
        x, y, _ = self.pose
        y = copysign(self.truth.field.width / 2 + SIDELINE, y)
        while any(dist((x, y), other) < SIDELINE for other in self.truth.others(self.index)):
            x -= copysign(SIDELINE, self.pose.x)
        self.put(Pose(x, y, -copysign(pi / 2, y)))
        self.carried_off = True

    def held_towards(self, look: tuple[float, float]) -> Senses:
        """A frame taken with the head turned by hand, even further round than it can go."""
        self._look = look[0], min(look[1], bodies.MAX_PITCH)
        frame = self._photograph()
        self._look = self._look_target = self._model.reachable(*look)
        return Senses(frame, self._camera, self._odometry)

    def press_button(self) -> None:
        self._button = True

    def sense_early(self) -> None:
        """Take the readings that the next `sense` gives."""
        self._early = self.sense()

    def sense(self) -> Senses:
        if (early := self._early) is not None:
            self._early = None
            return early
        now = self._clock.now()
        steps = ceil((now - self._now) / LONGEST_STEP)
        for _ in range(steps):
            self._advance((now - self._now) / steps)
        self._now = now
        frame = None
        if now - self._frame_time >= SHORTEST_FRAME_GAP:
            self._frame_time, frame = now, self._photograph()
        button, self._button = self._button, False
        busy = self._busy_for > 0
        return Senses(
            frame, self._camera, self._odometry, busy, self._fallen, self.battery, self.temperature, button
        )

    def act(self, motion: Motion) -> None:
        self._legs.order(self._obey(motion))

    def _obey(self, motion: Motion) -> Velocity:
        """Starts all that the motion asks for but its walk, and returns that."""
        if not isfinite(motion.forward + motion.sideways + motion.turn + sum(motion.look or ())):
            return STILL
        if motion.look is not None:
            self._look_target = self._model.reachable(*motion.look)
        else:
            self._look_target = self._look
        if self._busy_for > 0 or self.carried_off:
            return STILL
        if self._fallen:
            if motion.posture is Posture.GET_UP:
                self._rising, self._busy_for = True, bodies.GET_UP_TIME
        elif motion.posture is not Posture.HOLD and self._sitting != (motion.posture is Posture.SIT):
            self._sitting, self._busy_for = not self._sitting, bodies.SIT_TIME
        elif self._sitting:
            pass
        elif motion.kick is not None:
            self._swing, self._busy_for = (motion.kick, motion.foot), bodies.KICK_TIME
        else:
            body = self.body
            return (
                clamp(motion.forward, body.max_forward),
                clamp(motion.sideways, body.max_sideways),
                clamp(motion.turn, body.max_turn),
            )
        return STILL

    def close(self) -> None:
        self._legs.halt()

    def _advance(self, seconds: float) -> None:
        if self._look != self._look_target:
            (yaw, pitch), reach = self._look, bodies.HEAD_SPEED * seconds
            self._look = (
                yaw + clamp(self._look_target[0] - yaw, reach),
                pitch + clamp(self._look_target[1] - pitch, reach),
            )
        was_at_rest = self._legs.at_rest  # a kick or a change of posture waits for the walk to end
        if any(step := self._legs.advance(seconds)):
            self._walk(step, seconds)
        if self.index in self.truth.toppled:
            self.knock_over()
        self._field_time += seconds
        if self._field_time > self.truth.time:
            self.truth.advance(self._field_time - self.truth.time)
        if self._busy_for > 0 and was_at_rest:
            self._busy_for -= seconds + 1e-9  # so that rounding never adds a tick
            if self._swing and self._busy_for <= bodies.KICK_TIME - bodies.KICK_CONTACT_TIME:
                self._strike(*self._swing)
                self._swing = None
            if self._rising and self._busy_for <= 0:
                self._fallen = self._rising = False

    def _walk(self, step: tuple[float, float, float], seconds: float) -> None:
        if self._rough:
            if self._field_time >= self._next_slip:
                self._next_slip = self._field_time + figures.SLIP_TIME
                self._slips = [self._rough.gauss(0, figures.ODOMETRY_SLIP) for _ in step]
            if self._rough.random() < seconds / figures.WALK_BETWEEN_FALLS:
                self.truth.toppled.add(self.index)
        (forward, sideways, turn), scales, slips = step, self._odometry_scales, self._slips
        self._odometry = _stepped(
            self._odometry,
            forward * (scales[0] + slips[0]),
            sideways * (scales[1] + slips[1]),
            turn * (scales[2] + slips[2]),
        )
        self.truth.move_robot(_stepped(self.pose, forward, sideways, turn), self.index)

    def _strike(self, kick: Kick, foot: Foot) -> None:
        x, y = self.pose.to_local(self.truth.ball)
        off_x, off_y = x - self._kick_spot[0], (y if foot == Foot.LEFT else -y) - self._kick_spot[1]
        if abs(off_x) <= bodies.KICK_TOLERANCE[0] and abs(off_y) <= bodies.KICK_TOLERANCE[1]:
            spread = bodies.KICKS[kick]
            heading = self._kick_random.gauss(self.pose.heading, spread.angle_spread)
            length = spread.length * self._kick_random.gauss(1, spread.length_spread)
            if self._rough and self._rough.random() < figures.GRAZE_CHANCE:
                length *= figures.GRAZE_SHARE
            self.truth.kick_ball(kick, heading, length, self.index)

    def _photograph(self) -> Frame:
        drop = FALLEN_DROP if self._fallen else SITTING_DROP if self._sitting else 0.0
        x, y, height, yaw, pitch, roll, wide, tall = self._model.camera(self._look[0], self._look[1], drop)
        told_yaw, told_pitch, told_roll = yaw, pitch + self._pitch_error, roll
        if self._rough and self._legs.walking:
            gauss, shake = self._rough.gauss, figures.CAMERA_SHAKE
            told_yaw, told_pitch, told_roll = gauss(yaw, shake), gauss(told_pitch, shake), gauss(roll, shake)
        self._camera = _camera((x, y, height, told_yaw, told_pitch, told_roll, wide, tall))
        truth, pose = self.truth, self.pose
        x, y = to_outer(pose, (x, y))
        on_field = _camera((x, y, height, yaw + pose.heading, pitch, roll, wide, tall))
        return self._scenery.render(on_field, truth.ball, truth.blockers, truth.robots)
