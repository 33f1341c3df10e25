"""Our simulated robot with perception of its own."""

from math import atan2

from touchline.runtime.bridge import Sightings
from touchline.runtime.geometry import wrap_angle
from touchline.tools.simulator import SimulatedRobot

SIGHTED = "tests.support.sighted:Sighted"


class Sighted:
    """Reports what is truly in its camera's view. `change` alters the sightings on their way."""

    def __init__(self, clock, knows_pose=True, kicks=True, gets_up=True, **options):
        self.robot = SimulatedRobot(clock, width=32, height=24, **options)
        self.body = self.robot.body._replace(gets_up=gets_up)
        if not kicks:
            self.body = self.body._replace(kick_lengths={})
        self._knows_pose, self.change, self.motions = knows_pose, lambda sightings: sightings, []

    def sense(self):
        senses, pose, truth = self.robot.sense(), self.robot.pose, self.robot.truth

        def seen(points, *more):
            yaw, half = senses.camera.yaw, senses.camera.horizontal_view / 2
            local = map(pose.to_local, points)
            return [(x, y, *more) for x, y in local if abs(wrap_angle(atan2(y, x) - yaw)) < half]

        colours = ("white", "white") if truth.field.symmetric else ("yellow", "blue")
        sightings = Sightings(
            next(iter(seen([truth.ball])), None),
            seen(truth.field.posts(1), colours[0]) + seen(truth.field.posts(-1), colours[1]),
            seen(truth.blockers, "red"),
            [5.0],
            pose if self._knows_pose else None,
        )
        return senses._replace(frame=None, sightings=self.change(sightings))

    def act(self, motion):
        self.motions.append(motion)
        self.robot.act(motion)

    def close(self):
        self.robot.close()
