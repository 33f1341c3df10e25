"""One robot under a referee in the rough world, from pixels, with others that a test moves by hand."""

from tests.field.controller import PLAYER, PLAYING, US, control
from touchline.runtime import skills
from touchline.runtime.assembly import make_agent
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.runtime.skills.head import look_at
from touchline.tools.simulator import SimulatedRobot

FIELD = Field.named("hsl-small")
GOAL_LINE, MARK = FIELD.length / 2, FIELD.length / 2 - FIELD.cross_distance
DIRECT, PENALTY_KICK, THROW_IN, GOAL_KICK = 1, 3, 4, 5
PUSHING, SUBSTITUTE, FAR_AWAY = 10, 13, (0.0, 50.0)


class Reckless(skills.Skill):
    def __init__(self, kick=None):
        self.kick = kick

    def step(self, world, motion):
        motion.forward, motion.kick = 0.0 if self.kick else 1.0, self.kick
        motion.look = look_at(world.senses.camera, world.ball.point) if world.ball else (0.0, 0.5)


class Situation:
    """It is also the robot's channel to the GameController. `rules` are those that the status has named."""

    def __init__(
        self, pose, ball=FAR_AWAY, behaviour=None, team=(1, 2, PLAYER), keeper=1, keep_rules=True, seed=0
    ):
        clock, self._packets, self._team, self._keeper = SteppedClock(), [], team, keeper
        self.robot = SimulatedRobot(clock, layout="open", field=FIELD, body="darwin", rough=True, seed=seed)
        settings = Settings(player=PLAYER, field=FIELD, referee=RefereeSettings(US, keep_rules=keep_rules))
        agent = make_agent(settings, clock, lambda: self.robot, channel=self)
        self.runtime, self.world, self.truth = Runtime(agent, Telemetry(agent)), agent.world, self.robot.truth
        self.rules, self.trail = set(), []
        self.call(0.1)
        self.put(pose)
        self.truth.place_ball(ball)
        agent.supervisor.behaviour = behaviour or Reckless()
        agent.supervisor.go()
        self.rules, self.trail = set(), []

    def put(self, pose):
        self.robot.put(Pose(*pose))
        self.world.put(Pose(*pose))

    def receive(self):
        return self._packets.pop() if self._packets else None

    def send(self, packet, address):
        pass

    def call(self, seconds, state=PLAYING, penalty=0, until=lambda: False, **fields):
        packet = control(state, penalty, 20, **fields)
        packet.teams[1].goalkeeper = self._keeper
        for number, player in enumerate(packet.teams[1].players, 1):
            player.penalty = player.penalty if number in self._team else SUBSTITUTE
        self._packets.append((bytes(packet), "127.0.0.1"))
        for tick in range(round(30 * seconds)):
            self.runtime.tick()
            self.runtime.wait()
            if tick % 10 == 0:
                self.rules.add(self.runtime.telemetry.status()["rule"])
                self.trail.append(self.robot.pose)
            if until():
                return True
        return False

    def roll(self, heading, speed):
        self.truth.ball_speed, self.truth._ball_heading = speed, heading

    def add_robot(self, pose, jersey="red"):
        other = SimulatedRobot(SteppedClock(), beside=self.robot, jersey=jersey)
        other.put(Pose(*pose))
        return other
