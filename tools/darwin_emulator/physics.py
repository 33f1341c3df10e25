"""The robot's body, a ball and the goal posts in MuJoCo."""

from math import atan2, cos, hypot, sin
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator import challenge
from touchline.tools.simulator.truth import ROLLING_DECELERATION

Floats = NDArray[np.float64]

# A tennis ball, which the rules of tennis have rebound to 53% to 58% of a drop of 2.54 m.
BALL_MASS = 0.057  # kg
BALL_CONTACT = [-20_000, -28]  # stiffness and damping, negated as MuJoCo wants them
BALL_INERTIA = 2 / 3  # of mass times radius squared: it is hollow


def _build(path: Path, field: Field) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_file(str(path))
    ball = spec.worldbody.add_body(name="ball")
    ball.add_freejoint(name="ball")
    ball.add_geom(
        type=mujoco.mjtGeom.mjGEOM_SPHERE,
        size=[field.ball_radius, 0, 0],
        mass=BALL_MASS,
        typeinertia=mujoco.mjtGeomInertia.mjINERTIA_SHELL,
        solref=BALL_CONTACT,
        priority=1,
        conaffinity=1,
    )
    for x, y in field.posts(*ENDS):
        size = [field.post_diameter / 2, field.goal_height / 2, 0]
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=size, pos=[x, y, size[1]], conaffinity=1
        )
    key = spec.keys[0]
    key.qpos = [*key.qpos, *challenge.stretched(challenge.BALL_START, field), field.ball_radius, 1, 0, 0, 0]
    return spec.compile()


class Physics:
    """The truth, for tests and scoring. Joints are in the order of the servos' ids, in radians."""

    def __init__(self, path: Path, field: Field) -> None:
        self.field = field
        try:
            self._model = model = _build(path, field)
        except (ValueError, IndexError) as error:
            raise TouchlineError(f"{path} is no MuJoCo model of a DARwIn-OP: {error}") from None
        self._data = data = mujoco.MjData(model)
        mujoco.mj_resetDataKeyframe(model, data, 0)
        self._joints = model.jnt_qposadr[model.actuator_trnid[:, 0]]
        self._stiffness, self._torque = model.actuator_gainprm[:, 0].copy(), model.actuator_forcerange.copy()
        self._root, self._ball = data.joint("root"), data.joint("ball")
        self._torso, self._lens = data.body("body_link"), data.camera("head_cam")
        self._ankles = data.body("l_ank_roll_link"), data.body("r_ank_roll_link")
        self._readings = np.zeros(6)
        mujoco.mj_forward(model, data)

    @property
    def angles(self) -> Floats:
        return np.asarray(self._data.qpos[self._joints])

    @property
    def inertial(self) -> Floats:
        """The turn rate and the specific force in the torso's axes, averaged over the last `advance`."""
        return self._readings

    @property
    def robot(self) -> Pose:
        x, y, _ = (self._ankles[0].xpos + self._ankles[1].xpos) / 2
        axes = self._torso.xmat
        return Pose(float(x), float(y), atan2(-axes[1], axes[4]))

    @property
    def is_upright(self) -> bool:
        return bool(self._torso.xmat[8] > 0.85)

    @property
    def ball(self) -> Point:
        return float(self._ball.qpos[0]), float(self._ball.qpos[1])

    @property
    def lens(self) -> tuple[Floats, Floats]:
        """Where the camera is, and its right, up and backward axes as columns."""
        return self._lens.xpos, self._lens.xmat.reshape(3, 3)

    def place_ball(self, point: Point) -> None:
        self._ball.qpos[:3], self._ball.qvel = (*point, self.field.ball_radius), 0

    def place_robot(self, pose: Pose, angles: ArrayLike | None = None) -> None:
        """Put it on its feet, leaning as in the model's key frame."""
        data, turned = self._data, [cos(pose.heading / 2), 0, 0, sin(pose.heading / 2)]
        if angles is not None:
            data.qpos[self._joints] = angles
        mujoco.mju_mulQuat(self._root.qpos[3:], turned, self._model.key_qpos[0, 3:7])
        data.qvel[: self._model.nv - 6] = 0
        mujoco.mj_forward(self._model, data)
        lowest = min(ankle.xpos[2] for ankle in self._ankles) - 0.0335
        self._root.qpos[:3] += (pose.x - self.robot.x, pose.y - self.robot.y, -lowest)
        mujoco.mj_forward(self._model, data)

    def shove(self, direction: float, speed: float = 1.2) -> None:
        """Start the robot toppling, `direction` radians to the left of straight ahead."""
        direction += self.robot.heading
        self._root.qvel[:2] += (speed * cos(direction), speed * sin(direction))

    def drive(self, goals: ArrayLike, stiffness: Floats, strength: Floats) -> None:
        """Sets the servos' goals. Stiffness and strength are shares of the model's own."""
        model = self._model
        self._data.ctrl = goals
        model.actuator_gainprm[:, 0] = gain = self._stiffness * stiffness * (strength > 0)
        model.actuator_biasprm[:, 1] = -gain
        model.actuator_forcerange = self._torque * np.maximum(strength, 1e-6)[:, None]

    def advance(self, seconds: float) -> None:
        steps = round(seconds / self._model.opt.timestep)
        self._brake_ball()
        self._readings = np.zeros(6)
        for _ in range(steps):
            mujoco.mj_step(self._model, self._data)
            self._readings += self._data.sensordata
        self._readings /= steps

    def _brake_ball(self) -> None:
        """The carpet slows the ball as it does in the simulator."""
        x, y = self._ball.qvel[:2]
        drag = (1 + BALL_INERTIA) * BALL_MASS * ROLLING_DECELERATION / max(hypot(x, y), 0.01)
        self._ball.qfrc_applied[:2] = -drag * x, -drag * y
