"""One coach's session: which robots the coach drives, and the rules that keep every order safe.

A face turns each key or click into a `Gesture`, and submits a function of `driving`, `correcting` or
`teaching` with it. A text that the function returns is for the coach to read.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from touchline.runtime.automata.lesson import Transition
from touchline.runtime.clock import PERIOD
from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError, describe
from touchline.tools.client import Client
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.coaching.answers import Pick
from touchline.tools.coaching.controls import Look, Sticks, steer
from touchline.tools.coaching.ledger import situation_key
from touchline.tools.coaching.remote import RemoteRobot
from touchline.tools.coaching.threads import Threaded
from touchline.tools.learn.questions import situation_in_words
from touchline.tools.library import Library

T = TypeVar("T")

MAX_VIEW_AGE = 1.0  # s; a coach who sees something older may not move a robot
PICK_LASTS = 15.0  # s after the latest arrow; a stray one must not give Enter another meaning for long
MAX_HOLD_GAP = 0.1  # s for which a held key turns the head, however late it is renewed


class Gesture(NamedTuple):
    """A key or click, and what the coach saw at that moment."""

    session: "Session"
    robot_name: str | None  # the robot on show
    run: str | None  # of its status on show
    tick: int | None
    shown_at: float  # by time.monotonic
    stops: int  # the session's count at that moment

    @property
    def robot(self) -> RemoteRobot:
        if self.robot_name is None or self.robot_name not in self.session.robots:
            raise schema.unknown("robot", self.robot_name, self.session.robots)
        return self.session.robots[self.robot_name]

    @property
    def client(self) -> Client:
        return self.session.client(self.robot)

    @property
    def seen(self) -> StatusReport:
        if (status := self.robot.seen.get((self.run, self.tick or 0))) is None:
            raise TouchlineError("the screen was showing an old moment; nothing was recorded")
        return status

    def recipients(self, everyone: bool) -> list[RemoteRobot]:
        """The robot on show, or with `everyone` all that are not its opponents."""
        own = self.robot
        robots = self.session.robots.values() if everyone else [own]
        return [each for each in robots if None in (own.team, each.team) or own.team == each.team]

    @property
    def company(self) -> Sequence[RemoteRobot]:
        """The robot, and those that are in the lesson with it."""
        lesson = self.session.lesson
        return lesson.pupils if lesson and self.robot in lesson.pupils else [self.robot]

    @contextmanager
    def moving(self, robots: Sequence[RemoteRobot]) -> Iterator[list[Client]]:
        """For orders that may move these robots. A later stop drops them, or is sent again behind them."""
        if self.stops != self.session.stops or time.monotonic() - self.shown_at > MAX_VIEW_AGE:
            raise TouchlineError("that came too late, and was dropped", "late")
        clients = list(map(self.session.client, robots))
        try:
            yield clients
        finally:
            if self.stops != self.session.stops:
                for client in clients:
                    with suppress(TouchlineError):
                        client.stop()


@dataclass
class OpenLesson:
    """The laptop's part of a lesson. The robots hold its mode and state."""

    trainer: TeamTrainer
    pupils: Sequence[RemoteRobot]
    overruling: Transition | None = None  # the automaton's, if the next pick is to replace it
    paused_a_try: bool = False
    repeat: tuple[object, float, str] = None, 0.0, ""  # what the latest pick again would be, when, its answer

    def strip(self) -> list[str]:
        """The moments up to the latest pick, in words."""
        strip, features = self.trainer.strip, self.trainer.definition["features"]
        return [
            f"{(strip[-1].tick - tick) * PERIOD:.1f} s before, {situation_in_words(features, state, values)}"
            for tick, state, values in strip
            if len(values) == len(features)
        ]

    def report(self) -> dict[str, Any]:
        """For a face to show. `leader` is the robot that runs a controller, and so gives the samples."""
        question, ids = "", self.trainer.contradicted
        transition = self.overruling
        if asked := self.trainer.interview.words():
            question = f"{asked} Pick the state that should follow. Keys: ? skips, P carries on."
        elif transition:
            question = "It went from {state} to {to}. Which state should it have been?".format(**transition)
        elif ids:
            question = f"That contradicts samples {', '.join(map(str, ids))}. R retires them."
        reports = {
            each.name: each.is_linked and each.status and each.status["lesson"] for each in self.pupils
        }
        return {
            "root": self.trainer.root,
            "features": self.trainer.definition["features"],
            "pupils": list(reports),
            "leader": next((name for name, report in reports.items() if report and report["leads"]), None),
            "overruling": transition,
            "contradicted": ids,
            "question": question,
            "strip": self.strip(),
            "strip_place": self.trainer.strip_place,
        }


class Session:
    """Carries out one coach's gestures in order, on a thread of its own. Only a stop goes ahead of them.

    It orders nothing by itself: when the coach falls silent, each robot's last order runs out.
    """

    def __init__(self, robots: Mapping[str, RemoteRobot], library: Path, wait: float) -> None:
        self.robots = robots
        self.wait = wait  # s for which a robot holds a decision, once the coach asks for that
        self.lesson: OpenLesson | None = None
        self.taken: set[RemoteRobot] = set()  # those that it may still drive
        self.pick: Pick | None = None
        self.library, self._lesson_files = library, ExitStack()
        self._thread = Threaded(ExitStack())
        self._clients: dict[RemoteRobot, Client] = {}
        self._held: Gesture | None = None  # the newest; older ones that still wait are dropped
        self._look: Look = None
        self._steered_at = 0.0

    # For the face's thread.

    @property
    def stops(self) -> int:
        """Grows whenever any coach of these robots asks for a stop."""
        return sum(robot.stops for robot in self.robots.values())

    def drives(self, robot: RemoteRobot) -> bool:
        client, status = self._clients.get(robot), robot.status
        return client is not None and status is not None and status["coach"] == client.name

    def pick_on(self, robot: RemoteRobot, decision: DecisionReport | None) -> Pick | None:
        """What the arrows have chosen. It lapses when the robot decides in another situation."""
        pick = self.pick
        if pick is None or decision is None or time.monotonic() - pick.made_at > PICK_LASTS:
            return None
        return pick if (pick.robot, pick.situation) == (robot.name, situation_key(decision)) else None

    def in_words(self, error: BaseException) -> str:
        """What went wrong, with robots' names in place of their addresses."""
        text = describe(error)
        for robot in sorted(self.robots.values(), key=lambda each: -len(each.endpoint)):
            text = text.replace(robot.endpoint, robot.name)
        return text

    def stop(self) -> None:
        """Every robot: there is no time to choose one."""
        for robot in self.robots.values():
            robot.stop()

    def submit(self, meaning: Callable[..., T], gesture: Gesture, /, **arguments: Any) -> Future[T]:
        def carry_out(_: object) -> T:
            try:
                return meaning(gesture, **arguments)
            finally:
                for robot in self.taken | {gesture.robot}:
                    robot.refresh()

        return self._thread.submit(carry_out)

    def hold(self, gesture: Gesture, keys: Collection[str], sticks: Sticks, teaching: bool) -> Future[None]:
        """Renew the order once, with what the coach holds down. A lesson needs all of its robots."""
        self._held = gesture

        def renew(_: object) -> None:
            robots = gesture.company if teaching else [gesture.robot]
            if gesture is not self._held:
                return
            if not all(map(self.drives, robots)):
                if teaching and self.lesson:
                    self.lesson.trainer.review()
                return
            with gesture.moving(robots):
                if teaching and self.lesson and gesture.robot in self.lesson.pupils:
                    self.lesson.trainer.renew()
                else:
                    order = steer(
                        keys, sticks, self._look, min(time.monotonic() - self._steered_at, MAX_HOLD_GAP)
                    )
                    self._look, self._steered_at = order[-1], time.monotonic()
                    gesture.client.drive(*order)

        return self._thread.submit(renew)

    def release(self) -> Future[None]:
        """Stop the robots that this coach drives. Those that play by themselves play on."""
        self._held = None
        return self._thread.submit(lambda _: self._release())

    def close(self) -> None:
        """Finish the gestures that wait, so that a last demonstration is stored, and leave the robots."""
        self._thread.submit(lambda _: self.close_lesson())
        self._thread.close()

    # For the session's thread.

    def client(self, robot: RemoteRobot) -> Client:
        robot.require_link()  # waiting for one would hold up the orders for others
        if robot not in self._clients:
            self._clients[robot] = self._thread.resource.enter_context(robot.connect())
        if (client := self._clients[robot]).run != robot.run:
            client.ask("ping")  # a connection that was idle through a restart would be refused
        return client

    def take_over(self, robots: Sequence[RemoteRobot]) -> None:
        self._look = None
        for robot in robots:
            self.taken.add(robot)
            self.client(robot).take_over()

    def _release(self) -> None:
        while self.taken:
            with suppress(TouchlineError):  # without a link, its order has run out
                self.client(self.taken.pop()).change("release")

    def open_lesson(self, pupils: Sequence[RemoteRobot], root: str, level: int) -> OpenLesson:
        self._forget_lesson()
        library = self._lesson_files.enter_context(Library(self.library))
        self.lesson = OpenLesson(TeamTrainer(list(map(self.client, pupils)), library, root, level), pupils)
        return self.lesson

    def close_lesson(self) -> None:
        self._release()
        for robot in self.lesson.pupils if self.lesson else ():
            with suppress(TouchlineError):
                self.client(robot).change("open_lesson", bundle=None)
        self._forget_lesson()

    def _forget_lesson(self) -> None:
        self.lesson = None
        self._lesson_files.close()
