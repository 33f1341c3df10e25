"""A simulated robot or team in the console's own process, where the coach can reach the ball."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, NamedTuple

from touchline.runtime.assembly import open_bridge, open_runtime
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import PERIOD, Clock, RealClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.geometry import Pose
from touchline.runtime.link.server import Link
from touchline.runtime.settings import Settings
from touchline.tools.console.announcer import Announcer
from touchline.tools.demos.team_course import FORMATION, HOMES
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.air import Air
from touchline.tools.simulator.challenge import stretched
from touchline.tools.simulator.together import Switchboard, team_settings


class Member(NamedTuple):
    robot: SimulatedRobot
    runtime: Runtime
    link: Link


class Simulation:
    """Plays simulated robots, and lets the coach change their field between two ticks."""

    def __init__(self, members: Mapping[str, Member]) -> None:
        self.endpoints = {name: member.link.endpoint for name, member in members.items()}
        self._members, self._truth = members, next(iter(members.values())).robot.truth
        self._truth.rules = self._announcer = Announcer()
        self.field, self._start = self._truth.field, self.scene()
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def scene(self) -> dict[str, Any]:
        robots = {name: member.robot.pose for name, member in self._members.items()}
        blockers, news = list(self._truth.blockers), self._announcer.news
        return {"ball": self._truth.ball, "blockers": blockers, "robots": robots, "news": news}

    def place_ball(self, x: float, y: float) -> None:
        self._jobs.put(lambda: self._truth.place_ball((x, y)))

    def place_blocker(self, number: int, x: float, y: float) -> None:
        self._jobs.put(lambda: self._truth.blockers.__setitem__(number, (x, y)))

    def place_robot(self, name: str, pose: Pose) -> None:
        """Moves a robot. It forgets where things were, so that no lesson starts from stale beliefs."""
        robot, runtime, _ = self._members[name]
        self._jobs.put(lambda: robot.put(pose))
        self._jobs.put(lambda: runtime.world.put(robot.own_pose))

    def reset(self) -> None:
        self.place_ball(*self._start["ball"])
        for number, blocker in enumerate(self._start["blockers"]):
            self.place_blocker(number, *blocker)
        for name, pose in self._start["robots"].items():
            self.place_robot(name, pose)

    def play(self, clock: Clock, ended: Event) -> None:
        """Ticks all robots and serves their links. They share a field, so one thread does it all."""
        switchboard = Switchboard(member.runtime for member in self._members.values())
        deadline = clock.now()
        while not ended.is_set():
            while not self._jobs.empty():
                self._jobs.get()()
            for name, (robot, runtime, link) in self._members.items():
                runtime.tick()
                starts, busy = runtime.agent.motion.kick is not None, runtime.world.senses.busy
                self._announcer.follow_kick(name, robot.index, starts, busy)
                link.serve(0.0)
            deadline = max(deadline + PERIOD, clock.now())
            while (seconds := clock.wait_needed(deadline)) > 0:
                switchboard.serve(seconds)


def _team(settings: Settings) -> dict[str, Settings]:
    """Each player's settings, in the formation of the settings or else of the team demo."""
    shared = settings._replace(robot_options={"layout": "open", **settings.robot_options})
    return team_settings(shared, settings.team.formation if settings.team else FORMATION)


@contextmanager
def simulate(settings: Settings, as_team: bool) -> Iterator[Simulation]:
    clock, air, ended = RealClock(), Air(), Event()
    members: dict[str, Member] = {}
    with ExitStack() as resources:
        robot: Bridge | None = None
        players = _team(settings) if as_team else {"simulated": settings._replace(team=None)}
        for name, own in players.items():
            robot = open_bridge(own._replace(robot_options={**own.robot_options, "beside": robot}), clock)
            assert isinstance(robot, SimulatedRobot)
            if as_team and robot.index < len(HOMES):
                robot.put(Pose(*stretched(HOMES[robot.index][:2], own.field), *HOMES[robot.index][2:]))
            runtime = resources.enter_context(open_runtime(own, clock, robot, air.radio(own.player, clock)))
            assert runtime.link is not None
            members[name] = Member(robot, runtime, runtime.link)
        simulation = Simulation(members)
        thread = Thread(target=simulation.play, args=(clock, ended))
        thread.start()
        resources.callback(thread.join)
        resources.callback(ended.set)
        yield simulation
