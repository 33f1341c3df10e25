"""A robot whose troubles are switched on from outside its process. Tests also deploy this file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from touchline.runtime.bridge import Senses
from touchline.runtime.checkup.computer import FixedScene
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Skill, Status


class Patient(FixedScene):
    """A file in its folder names each trouble. It notes each change of motion in "motions"."""

    def __init__(self, clock, folder):
        super().__init__()
        self._folder, self._latest = Path(folder).expanduser(), None

    def sense(self) -> Senses:
        if (self._folder / "hang").exists():
            (self._folder / "hang").unlink()
            sum(range(10**15))  # in C, with the interpreter locked, so no handler or thread can run
        senses = super().sense()
        return senses._replace(frame=None) if (self._folder / "blind").exists() else senses

    def act(self, motion):
        if (latest := "walk" if motion.forward else motion.posture.value) != self._latest:
            self._latest = latest
            with (self._folder / "motions").open("a") as file:
                print(latest, file=file)


class Walker(Skill):
    def __init__(self, corrections):
        corrections.point("action", choices=("shoot", "dribble"))

    def step(self, world, motion):
        motion.forward = 0.1
        return Status.RUNNING


def upgrade_store_and_fail(repertoire):
    """An extension that plays a later touchline: it changes the store's format, then cannot start."""
    with closing(sqlite3.connect(Path("~/touchline/data/touchline.db").expanduser())) as connection:
        connection.execute("PRAGMA user_version = 99")
    raise TouchlineError("this release is broken")
