"""A scripted coach that is as late and as clumsy as a person.

It reads the console's Teach view, at the console's rate and precision, and does only what the console's keys
do. It teaches the same `Course` as the exact coach, but takes its drills as kinds of drill, which it repeats.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import product
from random import Random
from typing import Any

from touchline.runtime.automata.lesson import Mode, Transition, is_ending
from touchline.runtime.clock import PERIOD
from touchline.tools.client import Client
from touchline.tools.client.trainer import Moment
from touchline.tools.demos.coach import SETTLING, Course, Drill, Partner, open_course
from touchline.tools.learn.questions import Kind, shown
from touchline.tools.library import Library

REACTION, REACTION_SPREAD = 0.3, 0.1  # s
SLIPS, NOTICED = 0.03, 0.5  # shares of its keys, and of those slips
GOOD_TRIES = 3  # in a row
MOST_TRIES = 30  # of one automaton, after which it gives up and moves on
MOST_QUESTIONS = 60  # at one sitting
FRAME = 3  # ticks between two pictures on the console
PATIENCE = 0.3  # s that a transition must be overdue before a try looks wrong
BLUR, BLUR_SHARE = 0.01, 0.1  # a transition looks right if it would be with a number this far off
# The time that it needs while the robot's clock stands still, in seconds.
DEFINING, CARRYING, READING = 30.0, 5.0, 3.0

STRIP = "strip"
QUESTIONS = {"slips": Kind.SLIP, "gaps": Kind.GAP, "thresholds": Kind.THRESHOLD}
AIDS = (STRIP, *QUESTIONS)


class FallibleCoach:
    """`FallibleCoach(seed).teach(robots, library, course)` stands in for `teach_course`.

    `tally` counts its keys, slips, tries and questions, and the seconds that all that took.
    """

    def __init__(self, seed: int, aids: Collection[str] = AIDS, whole_round: bool = False) -> None:
        """With `whole_round` it goes through all drills again after each correction, as before a match."""
        self._whole_round = whole_round
        self.aids, self.random = aids, Random(f"coach {seed}")
        self.tally: Counter[str] = Counter()
        self.seconds = 0.0

    def teach(self, robots: Sequence[Client], library: Library, course: Course, level: int = 0) -> None:
        """Show the first drill, and practise all in turn until three tries in a row look right."""
        sitting = _Sitting(self, robots, library, course, level)
        started = sitting.trainer.seen["tick"]
        sitting.drill(course.drills[0], showing=True)
        sitting.answer_questions()
        passed = in_a_row = 0
        enough = max(GOOD_TRIES, len(course.drills) * self._whole_round)
        for _ in range(MOST_TRIES):
            if sitting.drill(course.drills[(passed + 1) % len(course.drills)], showing=False):
                passed, in_a_row = passed + 1, in_a_row + 1
            else:
                in_a_row = 0
                sitting.answer_questions()
            if in_a_row >= enough and passed >= len(course.drills) - 1 and sitting.saves_cleanly():
                break
        else:
            self.tally["gave up"] += 1
        self.seconds += DEFINING + (sitting.trainer.seen["tick"] - started) * PERIOD
        sitting.trainer.save()
        sitting.trainer.close()

    def reaction(self) -> float:
        return max(0.0, self.random.gauss(REACTION, REACTION_SPREAD))

    def slips(self) -> bool:
        """Whether the key that it presses now is a wrong one."""
        slipped = self.random.random() < SLIPS
        self.tally.update(keys=1, slips=slipped)
        return slipped

    def notices(self) -> bool:
        return self.random.random() < NOTICED


class _StartOver(Exception):
    """The coach has undone a slip. The robot is in the wrong state by now, so the drill is spoilt."""


class _Sitting:
    """One automaton's lesson."""

    def __init__(
        self, coach: FallibleCoach, robots: Sequence[Client], library: Library, course: Course, level: int
    ) -> None:
        self._coach, self._course, self._robots = coach, course, robots
        self.trainer = open_course(robots, library, course, level)
        self._events: dict[float, Callable[[], None]] = {}
        self._partner: Partner | None = None
        self._began = 0

    # What it thinks.

    def _wish(self, state: str, values: Sequence[Any] | None) -> str:
        features = dict(zip(self._course.features, map(shown, values or ()), strict=True))
        return self._course.wish.rule(state, features) or state

    def _looks_right(self, state: str, values: Sequence[Any] | None, to: str) -> bool:
        blurred = [
            [each + way * max(BLUR, BLUR_SHARE * abs(each)) for way in (0, -1, 1)]
            if isinstance(each, float)
            else [each]
            for each in values or ()
        ]
        return any(self._wish(state, each) == to for each in product(*blurred))

    # Its eyes and hands.

    @property
    def _second(self) -> float:
        return (self.trainer.seen["tick"] - self._began) * PERIOD

    def _look(self) -> None:
        """Wait for the console's next picture."""
        due = self.trainer.seen["tick"] + FRAME
        while self.trainer.watch()["tick"] < due:
            pass
        for second in [each for each in self._events if each <= self._second]:
            self._events.pop(second)()
        if self._partner is not None:
            self._partner.keep_up(self._second)

    def _react(self) -> None:
        due = self._second + self._coach.reaction() - FRAME * PERIOD / 2
        while self._second < due:
            self._look()

    def _other_state(self, meant: str | None) -> str:
        others = [each for each in self._course.wish.states if each != meant]
        return self._coach.random.choice(others or self._course.wish.states)

    def _state_key(self, state: str, overruled: Transition | None = None) -> bool:
        """What a state's key does in the console. Returns whether that recorded anything."""
        if overruled is not None:
            return bool(self.trainer.overrule(state, overruled).samples)
        trying = self.trainer.lesson["mode"] == Mode.TRY
        return bool((self.trainer.correct if trying else self.trainer.pick)(state).samples)

    def _undo_if_noticed(self, recorded: bool) -> None:
        if recorded and self._coach.notices():
            self._react()
            self._coach.tally.update(keys=1, undone=1)
            self.trainer.undo()
            raise _StartOver

    def _reach_for_key(self) -> None:
        """Before any key other than a state's. A slip hits a state's key first."""
        self._react()
        while self._coach.slips():
            self._undo_if_noticed(self._state_key(self._other_state(None)))
            self._react()

    def _pick(self, state: str, meant_in: str, overruled: Transition | None = None) -> None:
        self._react()
        if self._coach.slips():
            self._undo_if_noticed(self._state_key(self._other_state(state), overruled))
            return
        if self._state_key(state, overruled) and STRIP in self._coach.aids:
            self._move_back(state, meant_in)
        if self.trainer.contradicted:
            self._reach_for_key()
            self.trainer.retire_contradicted()

    def _move_back(self, to: str, state: str) -> None:
        """Click the first moment of the strip's latest stretch that calls for this pick."""

        def calls_for_it(moment: Moment) -> bool:
            return moment.state == state and self._wish(state, moment.values) == to

        strip = self.trainer.strip
        place = next((each for each in reversed(range(len(strip))) if calls_for_it(strip[each])), None)
        if place is None:
            return
        while place and calls_for_it(strip[place - 1]):
            place -= 1
        if [*map(shown, strip[place].values), state] == [*map(shown, strip[-1].values), strip[-1].state]:
            return
        self._react()
        if self._coach.slips() and not self._coach.notices():
            place = min(max(place + self._coach.random.choice((-1, 1)), 0), len(strip) - 1)
        self.trainer.move_pick(place)
        self._coach.tally["moved"] += 1

    # The lesson.

    def drill(self, drill: Drill, showing: bool) -> bool:
        """Returns whether the automaton needed no help."""
        self._coach.tally["tries"] += 1
        self._coach.seconds += CARRYING
        trainer, self._events, self._partner = self.trainer, {}, None
        trainer.learn()
        drill.prepare()
        events = dict(drill.events)
        events.pop(0, lambda: None)()
        for _ in range(SETTLING if self._course.orders else 1):
            trainer.watch()
        while trainer.lesson["leads"] is False:
            trainer.watch()
        try:
            if not showing:
                self._reach_for_key()
                trainer.try_out()
            self._began, self._events = trainer.seen["tick"], events
            self._partner = Partner(self._robots[-1], trainer.library, drill)
            return self._supervise(drill.seconds, showing)
        except _StartOver:
            return showing and self.drill(drill, showing)

    def _supervise(self, seconds: float, showing: bool) -> bool:
        trainer, unaided, due = self.trainer, True, None
        judged: list[Transition] = []
        while self._second < seconds:
            self._look()
            lesson = trainer.lesson
            state, values = lesson["state"], lesson["values"]
            made = lesson["transitions"] if STRIP in self._coach.aids else lesson["transitions"][-1:]
            for transition in [each for each in made if each not in judged]:
                judged, due = made, None
                if not self._looks_right(transition["state"], transition["values"], transition["to"]):
                    self._overrule(transition)
                    return False
            if not showing and lesson["mode"] != Mode.TRY:
                return unaided and bool(made) and is_ending(made[-1]["to"])
            wanted = self._wish(state, values)
            if wanted == state or (not showing and self._looks_right(state, values, state)):
                due = None
            elif showing or self._second >= (due := due or self._second + PATIENCE):
                self._pick(wanted, state)
                unaided, due = False, None
                if is_ending(wanted):
                    break
        return unaided

    def _overrule(self, wrong: Transition) -> None:
        """Backspace takes the latest transition, which may by then be another."""
        self._reach_for_key()
        latest = self.trainer.lesson["transition"]
        if latest is None:
            return
        meant = wrong if STRIP in self._coach.aids else latest
        if not self._looks_right(meant["state"], meant["values"], meant["to"]):
            self._pick(self._wish(meant["state"], meant["values"]), meant["state"], latest)

    def saves_cleanly(self) -> bool:
        """Save, and read the console's warnings for a state that is never entered or never left."""
        self.trainer.save()
        flaws = self.trainer.library.check(name := self.trainer.name)
        return not any(each.automaton == name and each.kind in ("unreachable", "dead end") for each in flaws)

    def answer_questions(self) -> None:
        coach, interview = self._coach, self.trainer.interview
        kinds = [kind for aid, kind in QUESTIONS.items() if aid in coach.aids]
        for _ in range(MOST_QUESTIONS if kinds else 0):
            if (question := interview.ask(kinds)) is None:
                return
            coach.tally["questions"] += 1
            coach.seconds += READING + coach.reaction()
            wanted = self._wish(question.state, question.values)
            if not coach.slips():
                interview.answer(wanted)
            elif interview.answer(self._other_state(wanted)) and coach.notices():
                coach.tally["undone"] += 1
                for _ in range(2 if question.sample else 1):  # the answer also retired a sample
                    coach.tally["keys"] += 1
                    self.trainer.undo()
        interview.question = None
