"""A practice field with a GameController, and the drills that a coach sets up on it for a match."""

from collections.abc import Callable, Mapping
from functools import partial
from math import atan2, dist, pi
from pathlib import Path
from random import Random

from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import PERIOD, Clock, SteppedClock
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import ZEROMQ, Formation
from touchline.tools.demos.coach import Drill
from touchline.tools.demos.fallible import FRAME
from touchline.tools.demos.random_scenes import RandomScenes, Range
from touchline.tools.demos.stage import Stage
from touchline.tools.experiments.behaviours import STILL
from touchline.tools.experiments.cast import MakeChannel
from touchline.tools.match import GameController
from touchline.tools.match.board import NO_SET_PLAY
from touchline.tools.match.controller import INITIAL, PACKET_PERIOD, READY
from touchline.tools.match.leagues import HSL_SMALL
from touchline.tools.match.match import SimulatedChannel
from touchline.tools.match.places import start_pose
from touchline.tools.simulator import Air

US, THEM = 0, 1
PRACTICE = HSL_SMALL._replace(whistle_lag=0.0)  # the coach has no whistle
Event = Callable[[], None]


class PracticeField(Stage):
    """The rough world, with a GameController that the coach works. The robots talk over ZeroMQ."""

    def __init__(self, data_dir: Path, formation: Formation, seed: int) -> None:
        self.controller = GameController(PRACTICE, players=len(formation))
        self._calls = Air()
        self._announcer = self._calls.radio(-1, SteppedClock())
        options = {"body": PRACTICE.body, "field": PRACTICE.field, "layout": "open", "rough": True}
        super().__init__(data_dir, formation, Air.rough(seed), seed=seed, **options)
        self.stride = FRAME

    def add(
        self,
        settings: Settings,
        make_bridge: Callable[[Clock], Bridge],
        air: Air | None = None,
        make_channel: MakeChannel = lambda clock: None,
    ) -> None:
        assert settings.team is not None
        refereed = settings._replace(
            behaviour=STILL,
            team=settings.team._replace(link=ZEROMQ),
            referee=RefereeSettings(self.controller.board.sides[US].number),
        )
        super().add(
            refereed,
            make_bridge,
            air,
            lambda clock: SimulatedChannel(self._calls.radio(settings.player, clock)),
        )

    def tick(self) -> None:
        self.controller.advance(self.stride * PERIOD)
        if (packet := self.controller.due_packet()) is not None:
            self._announcer.send(packet)
        super().tick()

    def put(self, index: int, pose: Pose) -> None:
        """Carry a robot. Both goals are white, so it has to be told where it is put down."""
        self.robots[index].put(pose)
        self.runtimes[index].world.put(pose)

    def wait_for_packet(self) -> None:
        due = self.client.status()["tick"] + PACKET_PERIOD / PERIOD + FRAME
        while self.client.watch()["tick"] < due:
            pass
        self.client.status()  # so that no tick is under way


class MatchDrills:
    """Each drill draws new places whenever it is prepared. The robot finds the ball only by looking."""

    def __init__(self, field: PracticeField, random: Random) -> None:
        self._field, self._controller, self._random = field, field.controller, random
        self._scenes = RandomScenes(field, random)
        self.hide_ball = self._scenes.hide_ball

    def __call__(
        self,
        x: Range = (-1.0, 2.0),
        y: Range = (-1.5, 1.5),
        *,
        away: Range = (0.8, 1.4),
        call: Event | None = None,
        seconds: float = 2.0,
        then: Mapping[float, Event] = {},
    ) -> Drill:
        """The ball lies within `x` and `y`, and the robot is `away` behind it. `call` is in force."""

        def prepare() -> None:
            uniform = self._random.uniform
            ball = uniform(*x), uniform(*y)
            heading = atan2(-ball[1], PRACTICE.field.length / 2 - ball[0]) + uniform(-0.3, 0.3)
            self._set(Pose(*Pose(*ball, heading).to_outer((-uniform(*away), 0.0)), heading), ball, call)

        return Drill(prepare, seconds + max(then, default=0), then)

    def blocked(self, target: Point, seconds: float = 10.0, then: Mapping[float, Event] = {}) -> Drill:
        """The teammate stands about in the ball's way to the target, and the robot has had a look at it."""
        drill = self((-1.0, 0.5), away=(0.5, 0.7), seconds=seconds, then=then)

        def prepare() -> None:
            drill.prepare()
            field, uniform = self._field, self._random.uniform
            x, y = field.robot.truth.ball
            way = Pose(x, y, atan2(target[1] - y, target[0] - x))
            place = way.to_outer((uniform(0.7, 1.2), uniform(-0.2, 0.2)))
            field.put(1, Pose(*place, uniform(-pi, pi)))
            due = field.client.status()["tick"] + 1 / PERIOD
            self._scenes.look_until(field.robot.pose.to_local(place), lambda status: status["tick"] > due)

        return drill._replace(prepare=prepare)

    def in_goal(self, ahead: Range, seconds: float = 2.0, then: Mapping[float, Event] = {}) -> Drill:
        """The robot stands in its goal, with the ball this far `ahead`."""

        def prepare() -> None:
            pose = Pose(0.5 - PRACTICE.field.length / 2, 0.0)
            self._set(pose, pose.to_outer((self._random.uniform(*ahead), self._random.uniform(-0.3, 0.3))))

        return Drill(prepare, seconds + max(then, default=0), then)

    def whole_team(self, *out: int | None) -> Drill:
        """Every three seconds the next of these players is the one who has a penalty."""

        def prepare() -> None:
            self.open_play()
            for index in range(count := len(self._field.robots)):
                self._field.put(index, start_pose(PRACTICE.field, -1, index + 1, count))
            self._penalise_only(out[0])
            self._field.wait_for_packet()

        events = {3.0 * turn: partial(self._penalise_only, each) for turn, each in enumerate(out) if turn}
        return Drill(prepare, 3.0 * len(out), events)

    def _set(self, pose: Pose, ball: Point, call: Event | None = None) -> None:
        field = self._field
        self.bench_teammate()
        self.hide_ball()
        self.free_kick(THEM)  # ends whatever the robot remembers of the last restart
        field.wait_for_packet()
        (call or self.open_play)()
        field.wait_for_packet()
        field.put(0, pose)
        self._scenes.carry(pose, ball)

    # What the coach does with its hands.

    def bench_teammate(self) -> None:
        self._field.put(1, Pose(0.0, PRACTICE.field.width / 2 + 0.5, 1.5))

    def teammate_to_ball(self) -> None:
        """Put it beside the ball, facing it."""
        ball, pose = self._field.robot.truth.ball, self._field.robot.pose
        heading = atan2(ball[1] - pose.y, ball[0] - pose.x) + self._random.choice((-2.0, 2.0))
        self._field.put(1, Pose(*Pose(*ball, heading).to_outer((-0.5, 0.0)), heading))

    def show_ball(self) -> None:
        """Put it down before the robot's eyes."""
        x, y, heading = self._field.robot.pose
        heading += self._field.runtime.world.senses.camera.yaw
        self._field.robot.truth.place_ball(Pose(x, y, heading).to_outer((0.8, 0.0)))

    def roll(self, metres: float) -> Event:
        """Roll the ball away from the robot, or with a negative length towards it."""

        def push() -> None:
            truth, pose = self._field.robot.truth, self._field.robot.pose
            (x, y), way = truth.ball, 1 if metres > 0 else -1
            length = metres if metres > 0 else min(-metres, dist((x, y), pose[:2]) - 0.4)
            truth.kick_ball("push", atan2(way * (y - pose.y), way * (x - pose.x)), length)

        return push

    def roll_to(self, x: float, y: float | None = None) -> Event:
        """Roll the ball to a place on the field, or along the field to an x."""

        def push() -> None:
            truth = self._field.robot.truth
            start, end = truth.ball, (x, truth.ball[1] if y is None else y)
            truth.kick_ball("push", atan2(end[1] - start[1], end[0] - start[0]), dist(start, end))

        return push

    # And on the GameController.

    def open_play(self) -> None:
        self.start_play()
        if self._controller.board.set_play != NO_SET_PLAY:
            self._controller.ball_free()

    def start_play(self) -> None:
        if self._controller.board.state == INITIAL:
            self._controller.ready()
        if self._controller.board.state == READY:
            self._controller.set()
            self._controller.whistle()

    def free_kick(self, team: int, kind: str = "direct free kick") -> None:
        self.open_play()
        self._controller.free_kick(kind, team)
        self._controller.resume()

    def kick_off(self, team: int) -> None:
        """Call Ready."""
        self.open_play()
        self._controller.goal(1 - team)

    def dropped_ball(self) -> None:
        """Call Ready, for a kick-off that is nobody's."""
        self.open_play()
        self._controller.dropped_ball()

    def _penalise_only(self, player: int | None) -> None:
        for number in range(1, len(self._field.robots) + 1):
            if (self._controller.player(US, number).penalty is None) == (number == player):
                if number == player:
                    self._controller.penalise(US, number, "pick-up")
                else:
                    self._controller.release(US, number)
