"""Teaching an automaton: picking its states, letting it try, and asking why."""

from touchline.runtime.automata.lesson import Mode
from touchline.runtime.errors import printable
from touchline.runtime.telemetry import StatusReport
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.learn.rules import value_in_words
from touchline.tools.library.options import rule_lines

STATE_KEYS = "0123456789abcdefhijkmnoqvz"  # in the order of the states, so 0 is Start
KEYS_PER_LINE = 3


class TeachingPanel:
    help = (
        "a state's key: demonstrate, or correct while it tries  Backspace, key: overrule\n"
        "l learn and try  p pause  w why  u undo  r retire contradicted  s save  Tab next robot"
    )

    def __init__(self, trainer: TeamTrainer) -> None:
        self._trainer = trainer
        self._states = dict(zip(STATE_KEYS, trainer.definition["states"], strict=False))
        self._contradicted: list[int] = []
        self._overruling = False

    def press(self, key: str, seen: StatusReport) -> str | None:
        trainer = self._trainer
        trainer.seen = seen
        overruling, self._overruling = self._overruling, False
        if key == "l":
            if seen["coach"] != trainer.robot.name:
                trainer.learn()
                return "Learned. Press t to take over, then l to try it."
            trainer.try_out()
            return "Trying what it has learned."
        if key in self._states:
            return self._pick(self._states[key], overruling)
        if key == "backspace" and (transition := trainer.lesson["transition"]):
            self._overruling = True
            return (
                f"It went from {transition['state']} to {transition['to']}. Which state should it have been?"
            )
        if key == "tab" and len(robots := trainer.robots) > 1 and not trainer.is_controller:
            trainer.focus(robots[(robots.index(trainer.robot) + 1) % len(robots)])
            return f"Your picks now go to {trainer.robot.endpoint}."
        if key == "p":
            trainer.pause(paused := trainer.lesson["mode"] != Mode.PAUSE)
            return "Paused: picks are recorded, and the robot stands." if paused else "Showing."
        if key == "w":
            return rule_lines([trainer.why()])[0]
        if key == "u":
            return f"Undid the change to samples {', '.join(map(str, trainer.undo()))}. Press l to retrain."
        if key == "r" and self._contradicted:
            ids, self._contradicted = self._contradicted, []
            trainer.library.retire(trainer.name, ids)
            return f"Retired {len(ids)}; u brings them back. Press l to retrain."
        if key == "s":
            affected, findings = trainer.save(), trainer.library.check(trainer.name)
            used = f" It is used by {', '.join(affected)}." if affected else ""
            return f"Saved.{used}" + (f" Warning: {findings[0]}." if findings else "")
        return None

    def _pick(self, state: str, overruling: bool) -> str:
        recording = self._trainer.respond(state, self._trainer.seen, overruling)
        self._contradicted = [sample.id for sample in recording.contradicted]
        if self._contradicted:
            return (
                f"Recorded. It contradicts samples {', '.join(map(str, self._contradicted))}: r retires them."
            )
        return f"Recorded {len(recording.samples)} samples: {state}."

    def refresh(self, status: StatusReport) -> list[str]:
        trainer = self._trainer
        trainer.keep_up(status)
        lesson = trainer.lesson
        keys = [
            f"{'>' if state == lesson['state'] else ' '}{key} {state}"[:25].ljust(26)
            for key, state in self._states.items()
        ]
        names = [feature["name"] for feature in trainer.definition["features"]]
        values = [
            f"  {name} = {value_in_words(value)}"
            for name, value in zip(names, lesson["values"] or (), strict=False)
        ]
        lines = [
            f"teaching {lesson['root']}: {lesson['mode']}, in {lesson['state']}",
            *("".join(keys[start : start + KEYS_PER_LINE]) for start in range(0, len(keys), KEYS_PER_LINE)),
            *values,
            lesson["error"] or "",
        ]
        return [printable(line) for line in lines]
