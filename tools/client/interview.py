"""Putting an automaton's open questions to its coach, one at a time."""

from collections.abc import Collection, Sequence

from touchline.runtime.automata.bundle import FeatureSpec
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Model, Sample, learn_transitions
from touchline.tools.learn.questions import Kind, Question, questions, situation_in_words
from touchline.tools.library import Library


class Interview:
    """It needs no robot, and asks nothing twice. An answer is stored as one sample."""

    def __init__(self, library: Library, name: str) -> None:
        self._library, self._name = library, name
        self.question: Question | None = None  # the one that waits for an answer
        self._words = ""
        self._features: Sequence[FeatureSpec] = ()  # that its values are of
        self._asked: set[object] = set()
        self._answers: dict[int, object] = {}  # by the sample that it became: what was asked

    def ask(self, kinds: Collection[Kind] = tuple(Kind)) -> Question | None:
        """The next question, or None if none is left. One that still waited is skipped."""
        model = self._library.learn(self._name)
        for undone in self._answers.keys() - {each.id for each in model.samples}:
            self._asked.discard(self._answers.pop(undone))
        fresh = (each for each in questions(model, self._answers) if _key(each) not in self._asked)
        question = next((each for each in fresh if each.kind in kinds), None)
        if question is not None:
            self._asked.add(_key(question))
            self._words, self._features = _in_words(model, question), model.features
        self.question = question  # last, since a screen reads it from another thread
        return question

    def words(self) -> str:
        """The question that waits, with what depends on it."""
        return self._words if self.question else ""

    def answer(self, to: str) -> list[Sample]:
        """Name the state that should follow. A sample in doubt that says otherwise is retired."""
        if self.question is None:
            raise TouchlineError("no question is waiting for an answer")
        if to == "start" != self.question.state:
            raise TouchlineError("nothing leads back to start; pick another state")
        _, state, values, doubted = self.question
        if self._library.definition(self._name)["features"] != self._features:
            raise TouchlineError(f"the features of '{self._name}' have changed; ask again")
        added: list[Sample] = []
        if doubted is None or doubted.to != to:
            with self._library.together():
                if doubted in self._library.samples(self._name):
                    self._library.retire(self._name, [doubted.id])
                added = self._library.record(self._name, state, values, to, stay=False)
        self._answers |= {each.id: _key(self.question) for each in added}
        self.question = None
        return added


def _key(question: Question) -> object:
    return question.sample and (question.sample.id, question.sample.to), question.state, *question.values


def _in_words(model: Model, question: Question) -> str:
    kind, state, values, sample = question
    where = situation_in_words(model.features, state, values)
    if sample is None:
        why = "It was never shown this" if kind is Kind.GAP else "Its samples leave this open"
        return f"{why}: {where}. It would {_going(state, model.next_state(state, values))}."
    others = (each.fields() for each in model.samples if each.state == state and each != sample)
    without = learn_transitions(model.features, others).next_state(state, values)
    return (
        f"Was sample {sample.id} meant? It says to {_going(state, sample.to)} when {where}. "
        f"Without it, it would {_going(state, without)}."
    )


def _going(state: str, to: str) -> str:
    return "stay" if to == state else f"go to {to}"
