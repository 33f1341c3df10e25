"""What is probably wrong with an automaton and all that it uses, as they would be sent."""

from collections.abc import Iterator, Mapping

from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata.bundle import Automaton, pack_bundle, read_bundle
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.linking import bottom_up, check_definition, nested
from touchline.runtime.automata.offer import Offer
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Model
from touchline.tools.learn.checks import Flaw, check_model
from touchline.tools.learn.guards import ENDINGS
from touchline.tools.library.definitions import Definition
from touchline.tools.library.editing import children
from touchline.tools.library.tables import Tables


def is_one_shot(tables: Tables, offer: Offer, state: str, owner: Definition | Automaton) -> bool:
    name = parse_call(state).name
    if name in owner.get("orders", ()):
        return False
    if name not in OWN_STATES and (keys := tables.keys(name)):
        return bool(tables.outline(keys[0]).history.get("one_shot"))
    return name in offer["skills"] and offer["skills"][name]["one_shot"]


def require_sendable(name: str, automata: Mapping[str, Automaton]) -> None:
    """Refuse what is past a robot's limits."""
    read_bundle(pack_bundle(name, [automata[each] for each in bottom_up(automata)]))


def _signals(automaton: Automaton) -> set[str]:
    ends = {node.get("to") for nodes in automaton["trees"].values() for node in nodes}
    return {flag for flag in ENDINGS if ends & {flag, f"say {flag}"}}


def _never_signalled(automaton: Automaton, automata: Mapping[str, Automaton]) -> Iterator[Flaw]:
    """States that are left only on a flag which their child does not set."""
    for state, nodes in automaton["trees"].items():
        child = parse_call(state).name
        tested = {automaton["features"][node["feature"]]["name"] for node in nodes if "feature" in node}
        waits = tested and tested <= set(ENDINGS) and child in nested(automaton, automata)
        if waits and not tested & _signals(automata[child]):
            message = f"it waits for '{child}' to say {' or '.join(sorted(tested))}, which that never does"
            yield Flaw(automaton["name"], "unusable", message)


def check_family(
    tables: Tables, offer: Offer, root: str, automata: Mapping[str, Automaton]
) -> Iterator[Flaw]:
    for name in bottom_up(automata):
        automaton, key = automata[name], tables.key(name)
        _, saved, unsaved, _ = tables.entry(key)
        if unsaved:
            yield Flaw(name, "unsaved", "it has changes that are not saved, and would not be sent")
        try:
            check_definition(automaton, automata, offer)
        except TouchlineError as error:
            yield Flaw(name, "unusable", str(error))
        yield from _never_signalled(automaton, automata)
        model = Model(
            automaton["features"], automaton["trees"], [] if saved and unsaved else tables.samples(key)
        )
        states = automaton["states"]
        yield from check_model(
            name, model, states, [s for s in states if is_one_shot(tables, offer, s, automaton)]
        )
        stamps = tables.summary(key).history.get("saved")["children"] if saved else {}
        for child, child_key in children(tables, automaton).items() if saved else ():
            if stamps.get(child_key) != tables.summary(child_key).history.stamp():
                advice = f"'{child}' was retrained after it; try it again, then save it"
                yield Flaw(name, "retrained child", advice)
    try:
        require_sendable(root, automata)
    except TouchlineError as error:
        yield Flaw(root, "unusable", str(error))
