"""An automaton as the library shows it: with the present names of its states, features and children."""

from typing import NamedTuple, NotRequired, TypedDict

from touchline.runtime.automata.bundle import Automaton, FeatureSpec, Orders, check_automaton
from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Model, Sample


class Definition(TypedDict):
    """What the coach fixes before teaching."""

    name: str
    parameters: list[str]
    features: list[FeatureSpec]
    states: list[str]
    one_shot: bool  # whether picking it as a state records no stay sample
    orders: NotRequired[Orders]  # these make it a controller


class Entry(NamedTuple):
    definition: Definition
    saved: Automaton | None  # what parents and robots get
    unsaved: bool  # whether it has changed since
    samples: int  # how many are in force


class Taught(NamedTuple):
    """An automaton from a file whose samples carry no identity."""

    definition: Definition
    samples: list[Sample]
    saved: Automaton | None = None
    unsaved: bool = False


def parse_title(text: str, where: str = "the name") -> Call:
    """An automaton's name, with its parameters in brackets."""
    call = parse_call(text, where)
    if call.tag:
        raise TouchlineError(f"a name cannot hold #, which tells states apart. Try '{call.name} {call.tag}'")
    return call


def same_shape(definition: Definition, saved: Automaton) -> bool:
    return all(
        saved.get(key) == definition.get(key) for key in ("parameters", "features", "states", "orders")
    )


def as_automaton(definition: Definition, model: Model | None = None) -> Automaton:
    fields = {key: value for key, value in definition.items() if key != "one_shot"} | {"trees": {}}
    if model is not None:
        from touchline.tools.learn.situations import shown_situations  # numpy is slow to import

        if model.features != definition["features"]:
            raise TouchlineError(f"the model has other features than '{definition['name']}'")
        fields["trees"] = model.trees
        fields |= {"shown": shown_situations(model)} if model.samples else {}
        fields |= {} if model.seed is None else {"seed": model.seed % 2**63}
    return check_automaton(fields, "the automaton")
