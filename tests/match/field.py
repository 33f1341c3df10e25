"""The automatic referee on bare physics: bodies that do as a test says, with no runtime behind them."""

from math import atan2, dist

from touchline.runtime.bridge import Motion
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose
from touchline.tools.match import AutomaticReferee, GameController, League
from touchline.tools.simulator import SimulatedRobot

STEP = 0.05  # s
HOMES = [(4.2, 0.0), (2.5, 1.0), (2.5, -1.0), (1.2, 2.0), (1.2, -2.0)]


def bodies(league, clock, **options):
    robots = {}
    for team in (0, 1):
        for number in range(1, league.players + 1):
            robots[team, number] = SimulatedRobot(
                clock,
                body=league.body,
                layout="open",
                field=league.field,
                beside=next(iter(robots.values()), None),
                **options,
            )
    return robots


class Game:
    """Team 0 defends negative x. It begins in Ready, with all robots at legal places."""

    def __init__(self, league="hsl-small", half=600):
        self.clock, self.controller = SteppedClock(), GameController(League.of(league, half))
        self.robots = bodies(self.controller.league, self.clock, width=16, height=16)
        self.referee = AutomaticReferee(self.controller, self.robots)
        self.truth, self.board = self.referee.truth, self.controller.board
        self.until(lambda: self.board.state == "ready")
        self.go_home()

    def go_home(self):
        for (team, number), robot in self.referee.playing().items():
            x, y = HOMES[number - 1]
            robot.put(Pose(-x if team == self.board.left else x, y))

    def put(self, who, *pose):
        self.robots[who].put(Pose(*pose))

    def walk(self, who, forward=0.2):
        self.robots[who].act(Motion(forward=forward))

    def wait(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.clock.wait_needed(self.clock.now() + STEP)
            for robot in self.robots.values():
                robot.sense()

    def until(self, condition, most=120):
        """Gives the seconds that it took."""
        began = self.clock.now()
        while not condition():
            assert self.clock.now() - began < most, self.referee.events
            self.wait(STEP)
        return self.clock.now() - began

    def to_set(self):
        self.controller.set()
        self.wait(0.2)
        return self

    def kick_off(self):
        self.to_set().until(lambda: self.board.state == "playing")
        return self

    def open_play(self):
        """The kick-off is over, and both teams may score."""
        self.kick_off()
        for who in (0, 2), (0, 3), (1, 2), (1, 3):
            self.kick(who, (0.0, self.truth.ball[1] + 0.15))
        return self

    def kick(self, who, to, start=None):
        """The robot plays the ball from afar. It rolls until it rests or is out."""
        if start:
            self.truth.place_ball(start)
        (x, y), ball = to, self.truth.ball
        self.truth.kick_ball("shot", atan2(y - ball[1], x - ball[0]), dist(to, ball), self.robots[who].index)
        self.until(lambda: not self.truth.ball_speed)

    def resumed(self):
        self.until(lambda: not self.board.stopped)

    def calls(self, *kinds):
        return [(each.text, each.team, each.player) for each in self.referee.events if each.kind in kinds]

    @property
    def penalties(self):
        return self.calls("penalty")

    @property
    def score(self):
        return tuple(side.score for side in self.board.sides)
