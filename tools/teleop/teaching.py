"""Teaching an automaton from the terminal."""

from textwrap import wrap

from touchline.runtime.control.telemetry import StatusReport
from touchline.tools.coaching import teaching
from touchline.tools.coaching.controls import STATE_KEYS
from touchline.tools.coaching.session import Gesture, OpenLesson
from touchline.tools.learn.questions import situation_in_words
from touchline.tools.learn.rules import value_in_words
from touchline.tools.teleop.screen import Panel, Screen

KEYS_PER_LINE, WIDTH = 3, 78
WENT = 3  # transitions on show
KEYS = {
    "l": teaching.try_out,
    "p": teaching.pause,
    "backspace": teaching.overrule,
    "r": teaching.retire,
    "?": teaching.ask,
}
NUDGES = {",": -1, ".": 1}
LIBRARY_KEYS = {"u": teaching.undo_samples, "s": teaching.save}


def _unfamiliar(status: StatusReport) -> str:
    found = status["automata"]["unfamiliar"] if status["automata"] else []
    now = (
        f"{each['automaton']} was never shown this in {each['state']}." for each in found if each["age"] < 1
    )
    return " ".join(now)


class TeachingPanel(Panel):
    help = (
        "a state's key: demonstrate, or correct while it tries  Backspace, key: overrule\n"
        ", . move the last pick back or on  ? it asks you\n"
        "l learn and try  p pause  w why  u undo  r retire contradicted  s save  Tab next robot"
    )

    def __init__(self, screen: Screen, root: str, level: int) -> None:
        def open_lesson(gesture: Gesture) -> OpenLesson:
            return gesture.session.open_lesson(list(gesture.session.robots.values()), root, level)

        super().__init__(screen)
        self._lesson = screen.session.submit(open_lesson, screen.gesture()).result()

    @property
    def _states(self) -> dict[str, str]:
        return dict(zip(STATE_KEYS, self._lesson.trainer.definition["states"], strict=False))

    def press(self, key: str) -> None:
        screen, trainer, pupils = self.screen, self._lesson.trainer, self._lesson.pupils
        if key in self._states:
            screen.do(teaching.pick, state=self._states[key])
        elif key in KEYS:
            screen.do(KEYS[key])
        elif key in NUDGES:
            screen.do(teaching.nudge_pick, steps=NUDGES[key])
        elif key in LIBRARY_KEYS:
            screen.do(lambda _: LIBRARY_KEYS[key](trainer.library, trainer.name))
        elif key == "w":
            screen.do(lambda gesture: teaching.why(gesture)["message"])
        elif key == "tab" and not trainer.is_controller:
            screen.robot = pupils[(pupils.index(screen.robot) + 1) % len(pupils)]
            screen.message = f"Your picks now go to {screen.robot.name}."

    def refresh(self, status: StatusReport) -> list[str]:
        self.screen.hold(())
        if (lesson := status["lesson"]) is None:
            return ["The robot is in no lesson; l opens this one again."]
        keys = [
            f"{'>' if state == lesson['state'] else ' '}{key} {state}"[:25].ljust(26)
            for key, state in self._states.items()
        ]
        specs = self._lesson.trainer.definition["features"]
        made = [each for each in lesson["transitions"][-WENT:] if len(each["values"]) == len(specs)]
        features = zip(specs, lesson["values"] or (), strict=False)
        return [
            f"teaching {lesson['root']}: {lesson['mode']}, in {lesson['state']}",
            *("".join(keys[start : start + KEYS_PER_LINE]) for start in range(0, len(keys), KEYS_PER_LINE)),
            *(f"  {feature['name']} = {value_in_words(value)}" for feature, value in features),
            *(
                f"went to {each['to']} when {situation_in_words(specs, each['state'], each['values'])}"
                for each in made
            ),
            *wrap(lesson["error"] or self._lesson.report()["question"] or _unfamiliar(status), WIDTH),
        ]
