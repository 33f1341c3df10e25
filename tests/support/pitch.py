"""A simulated robot that runs skills from pixels, with no link."""

from touchline.runtime.assembly import bare_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.settings import Settings
from touchline.tools.simulator import SimulatedRobot


class Pitch:
    def __init__(self, layout="open", seed=0, **options):
        self.clock = SteppedClock()
        self.robot = SimulatedRobot(self.clock, layout=layout, seed=seed, **options)
        self.runtime = bare_runtime(self.robot, self.clock, Settings(field=self.robot.truth.field))
        self.corrections = self.runtime.corrections
        self.truth, self.world = self.robot.truth, self.runtime.world

    def start(self, skill):
        self.runtime.supervisor.behaviour = skill
        self.runtime.supervisor.go()

    def play(self, seconds, until=lambda: False):
        """Whether `until` came true in time."""
        end = self.clock.now() + seconds
        while self.clock.now() < end:
            self.runtime.tick()
            self.runtime.wait()
            if until():
                return True
        return False

    def finish(self, skill, seconds=60):
        """Whether the skill was done, rather than failed, in time."""
        self.start(skill)
        assert self.play(seconds, lambda: self.runtime.supervisor.reason)
        return self.runtime.supervisor.reason == "the behaviour is done"
