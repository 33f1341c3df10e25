"""A coaching session on rigs, with no face."""

import time
from contextlib import ExitStack, closing
from functools import partial

from tests.support.rigs import PATIENCE, wait_until
from touchline.tools.client import Client
from touchline.tools.coaching.remote import follow
from touchline.tools.coaching.session import Gesture, Session


class Coach(ExitStack):
    """Its robots are called robot 1, robot 2 and so on, and the first is on show."""

    def __init__(self, library, *rigs, timeout=PATIENCE):
        super().__init__()
        connects = {f"robot {n}": partial(Client, rig.endpoint, timeout) for n, rig in enumerate(rigs, 1)}
        robots = self.enter_context(follow(connects, 0.05))
        for robot in robots.values():
            robot.await_link(PATIENCE)
        self.session = self.enter_context(closing(Session(robots, library, 60.0)))
        self.robot = robots["robot 1"]

    def look(self):
        """A gesture on a status that was asked for after this call. No stall of the machine makes it late."""
        for _ in range(2):
            before = self.robot.status
            self.robot.refresh()
            wait_until(lambda before=before: self.robot.status is not before)
        shown = self.robot.name, self.robot.run, self.robot.status["tick"]
        return Gesture(self.session, *shown, time.monotonic() + PATIENCE, self.session.stops)

    def do(self, meaning, gesture=None, **arguments):
        return self.session.submit(meaning, gesture or self.look(), **arguments).result(PATIENCE)
