"""A match that runs in real time on a thread of its own, for people to watch, pause and meddle with."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, TypeVar

from touchline.runtime.clock import PERIOD
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.match.board import whole_seconds
from touchline.tools.match.match import Match
from touchline.tools.match.referee import IN_HAND
from touchline.tools.match.restart import Who
from touchline.tools.simulator.together import Switchboard

T = TypeVar("T")
_coordinate, _speed = schema.number(-20, 20), schema.number(0.05, 100)


class LiveMatch:
    """Any thread may call it. Changes are made between two ticks; each gives a future, for its error.

    While it is paused or over, the robots' links still answer.
    """

    def __init__(self, match: Match, speed: float = 1.0, paused: bool = False) -> None:
        self.field, self.paused, self.speed = match.league.field, paused, speed
        self.endpoints = {
            match.names[who]: each.link.endpoint for who, each in match.players.items() if each.link
        }
        self.over = Event()  # set at the final whistle, or when the simulation has raised `error`
        self.error: Exception | None = None
        self._match, self._who = match, {name: who for who, name in match.names.items()}
        self._jobs: SimpleQueue[tuple[Callable[[Match], Any], Future[Any]]] = SimpleQueue()
        self._scene, self._closing, self._closed = self._describe(), Lock(), False

    @property
    def speed(self) -> float:
        """Simulated seconds in a real one, if the computer can keep up."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = _speed(speed, "the speed")

    def scene(self) -> dict[str, Any]:
        """The true field and the scoreboard after the latest tick, as plain data."""
        return self._scene | {"paused": self.paused, "speed": self.speed}

    def events(self, start: int = 0) -> list[dict[str, Any]]:
        """The timeline, from this place in it."""
        return [event._asdict() for event in self._match.referee.events[start:]]

    def do(self, job: Callable[[Match], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._closing:
            if self._closed:
                future.set_exception(TouchlineError("the match has been closed"))
            else:
                self._jobs.put((job, future))
        return future

    def place_ball(self, x: float, y: float) -> Future[None]:
        spot = _coordinate(x, "x"), _coordinate(y, "y")
        return self.do(lambda match: match.referee.move_ball(spot))

    def place_robot(self, name: str, pose: Pose) -> Future[None]:
        """As a person would carry it: the robot is not told."""
        who, pose = self._named(name), Pose(*(_coordinate(each, "a pose") for each in pose))
        return self.do(lambda match: match.referee.move_robot(who, pose))

    def penalise(self, name: str, offence: str = "pick-up") -> Future[None]:
        who = self._named(name)
        return self.do(lambda match: match.referee.penalise(who, offence))

    def _named(self, name: str) -> Who:
        if name not in self._who:
            raise schema.unknown("robot", name, self._who)
        return self._who[name]

    def _describe(self) -> dict[str, Any]:
        match, board = self._match, self._match.controller.board
        teams = [
            {"name": team.name, "colour": side.colour, "score": side.score, "messages": side.messages}
            for team, side in zip(match.teams, board.sides, strict=True)
        ]
        players = {}
        for who, robot in match.robots.items():
            player = board.sides[who[0]].players[who[1] - 1]
            players[match.names[who]] = {
                "team": who[0],
                "number": who[1],
                "fallen": robot.fallen,
                "penalty": player.penalty,
                "penalty_seconds": whole_seconds(player.left or 0),
            }
        return {
            "time": match.truth.time,
            "ball": None if match.truth.ball == IN_HAND else match.truth.ball,
            "robots": {match.names[who]: robot.pose for who, robot in match.robots.items()},
            "players": players,
            "teams": teams,
            "half": 1 if board.first_half else 2,
            "clock": whole_seconds(board.clock),
            "secondary": whole_seconds(board.secondary or 0),
            "state": str(board.state),
            "stopped": board.stopped,
            "set_play": board.set_play,
            "kicking": board.kicking,
            "left": board.left,
            "events": len(match.referee.events),
            "done": match.done,
        }

    def play(self, ended: Event) -> None:
        """Tick and serve the links until `ended`."""
        match, switchboard, deadline = self._match, Switchboard(self._match.runtimes), monotonic()
        wait = switchboard.serve if switchboard.links else ended.wait
        while not ended.is_set():
            self._do_jobs()
            try:
                if not self.paused and not self.over.is_set():
                    match.tick()
            except Exception as error:
                self.error = error
            self._scene = self._describe()
            if match.done or self.error:
                self.over.set()
            idle = self.paused or self.over.is_set()
            deadline = max(deadline + PERIOD / (1.0 if idle else self.speed), monotonic())
            switchboard.serve(0.0)
            while (seconds := deadline - monotonic()) > 0 and not ended.is_set():
                wait(seconds)
        with self._closing:
            self._closed = True
        self._do_jobs()

    def _do_jobs(self) -> None:
        with suppress(Empty):
            while True:
                job, future = self._jobs.get_nowait()
                if not future.set_running_or_notify_cancel():
                    continue
                try:
                    result = job(self._match)
                    self._scene = self._describe()
                    future.set_result(result)
                except Exception as error:
                    future.set_exception(error)


@contextmanager
def play_live(match: Match, speed: float = 1.0, paused: bool = False) -> Iterator[LiveMatch]:
    """Runs the match while the block lasts. Until then, reach it only through what this gives."""
    live, ended = LiveMatch(match, speed, paused), Event()
    thread = Thread(target=live.play, args=(ended,), name="match")
    thread.start()
    try:
        yield live
    finally:
        ended.set()
        thread.join()
