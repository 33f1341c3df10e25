"""Which taught behaviour a robot runs, and the lesson that it is in."""

import logging
from collections.abc import Mapping
from typing import Any, TypedDict

from touchline.ext.automata import Machine
from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import Lesson
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.automata.table import Installed, checksum
from touchline.runtime.bridge import Motion
from touchline.runtime.control.supervisor import Supervisor
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Skill, Status
from touchline.runtime.world import World

log = logging.getLogger(__name__)


class BundleReport(TypedDict):
    version: int
    checksum: str
    root: str | None  # None if the robot cannot run it


class Unusable(Skill):
    """Stands in for a stored bundle that no longer fits the robot, which must not play something else."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def step(self, world: World, motion: Motion) -> Status:
        raise TouchlineError(self._reason)


class Host:
    """Puts bundles and lessons in force."""

    def __init__(self, supervisor: Supervisor, repertoire: Repertoire) -> None:
        self.repertoire = repertoire
        self.bundle: BundleReport | None = None
        self.installed = Installed()
        self.lesson: Lesson | None = None
        self._supervisor = supervisor
        self._untaught = supervisor.behaviour

    def prepare(self, data: bytes) -> Skill:
        """Check and compile, changing nothing."""
        return TaughtBehaviour(Program(data, self.repertoire), self._untaught) if data else self._untaught

    def swap(self, installed: Installed, behaviour: Skill) -> None:
        """Between ticks. A robot that is playing starts the new behaviour; one that is stopped stays so."""
        if isinstance(before := self._supervisor.behaviour, TaughtBehaviour) and before is not behaviour:
            before.program.retire()
        self.installed, self._supervisor.behaviour = installed, behaviour
        if isinstance(behaviour, TaughtBehaviour):
            program = behaviour.program
            root, digest, phrases = program.bundle["root"], program.checksum, program.phrases
        else:
            root, digest, phrases = None, checksum(installed.data), None
        report = BundleReport(version=installed.version, checksum=digest, root=root)
        self.bundle = report if installed.version else None
        self.repertoire.team.install(self.bundle and self.bundle["checksum"], phrases)

    def open_lesson(self, lesson: Lesson | None) -> None:
        before, self.lesson = self.lesson, lesson
        if before is not None:
            self._supervisor.withdraw(before)
            before.program.retire()

    def restore(self, installed: Installed) -> None:
        """At start-up. The link must come up even so, for a coach to roll back or send another."""
        try:
            self.swap(installed, self.prepare(installed.data))
        except TouchlineError as error:
            reason = f"bundle {installed.version} cannot run: {error}"
            log.error("%s", reason)
            self.swap(installed, Unusable(reason))
            self._supervisor.stop(reason)

    def save(self) -> dict[str, Any]:
        """What automata carry over from one run to the next: the gaze, and the luck of chance nodes."""
        behaviour = self._supervisor.behaviour
        machines = behaviour.program.machines if isinstance(behaviour, TaughtBehaviour) else {}
        seeds = {str(call): machine.seed for call, machine in machines.items()}
        return {"gaze": self.repertoire.gaze.save(), "bundle": self.bundle, "seeds": seeds}

    def load(self, saved: Mapping[str, Any]) -> None:
        self.repertoire.gaze.load(saved["gaze"])
        behaviour = self._supervisor.behaviour
        if isinstance(behaviour, TaughtBehaviour) and saved["bundle"] == self.bundle:
            for call, seed in saved["seeds"].items():
                if isinstance(machine := behaviour.program.behaviour(parse_call(call)), Machine):
                    machine.seed = seed
