"""Checks that a bundle's automata fit one another, and fit what a robot offers."""

from collections.abc import Collection, Container, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import chain, cycle, islice
from typing import Any

from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata.bundle import MAX_DEPTH, SOLO, Automaton, Bundle, require_distinct
from touchline.runtime.automata.calls import Call, parse_call, spot_in
from touchline.runtime.automata.offer import Offer
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import ALL, NEAREST, Formation

# Teams teach these themselves as often as not, so their own automaton of such a name takes the skill's place.
YIELDING_SKILLS = {
    *("turn to", "stand at", "stand facing", "block ball", "keep goal", "pass to", "dribble to", "shoot at"),
    *("keep goal sideways", "find the side", "hand-coded team"),
}


def reserved_names(offer: Offer) -> set[str]:
    """Those that no automaton may have."""
    return offer["skills"].keys() - YIELDING_SKILLS


def nested(automaton: Mapping[str, Any], among: Container[str]) -> list[str]:
    """The automata that this one uses as states, or orders others to run."""
    orders = automaton.get("orders", {})
    states = [state for state in automaton["states"] if parse_call(state).name not in orders]
    names = (parse_call(each).name for each in chain(states, *map(dict.values, orders.values())))
    return list(dict.fromkeys(name for name in names if name in among))


def bottom_up(automata: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Each name after those that it uses. Refuses cycles and too deep a nesting."""
    uses = {name: nested(automaton, automata) for name, automaton in automata.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        cycle = " > ".join(reversed(error.args[1]))
        raise TouchlineError(f"automata may not contain themselves: {cycle}", "invalid") from None
    depths: dict[str, int] = {}
    for name in order:
        depths[name] = 1 + max((depths[child] for child in uses[name]), default=0)
        if depths[name] > MAX_DEPTH:
            raise TouchlineError(f"'{name}' is nested more than {MAX_DEPTH} deep", "limit")
    return order


def _check_call(
    text: str, what: str, arities: Mapping[str, int], targets: Collection[str], where: str
) -> Call:
    call = parse_call(text, f"each {what} of {where}")
    if call.name not in arities:
        raise schema.unknown(f"{what} in {where}:", call.name, arities)
    if len(call.targets) != arities[call.name]:
        count = arities[call.name]
        wanted = f"{count} target{'s' * (count > 1)} in brackets" if count else "no target"
        example = Call(call.name, tuple(islice(cycle(("ball", "goal")), count)))
        raise TouchlineError(f"'{text}' in {where} takes {wanted}, as in '{example}'", "invalid")
    for target in call.targets:
        if target not in targets and not spot_in(target):
            raise schema.unknown(f"or unbound target of '{text}' in {where}:", target, targets)
    return call


def _arities(automata: Mapping[str, Automaton]) -> dict[str, int]:
    return {name: len(automaton["parameters"]) for name, automaton in automata.items()}


def check_definition(automaton: Automaton, automata: Mapping[str, Automaton], offer: Offer) -> None:
    where, targets = f"'{automaton['name']}'", {*offer["targets"], *automaton["parameters"]}
    if automaton["name"] in reserved_names(offer):
        raise TouchlineError(f"the automaton {where} has the name of a skill; give it another", "invalid")
    behaviours = {name: skill["targets"] for name, skill in offer["skills"].items()} | _arities(automata)
    controllers = {name for name, each in automata.items() if "orders" in each}
    if (orders := automaton.get("orders")) is not None:
        for name, order in orders.items():
            if name in OWN_STATES:
                raise TouchlineError(
                    f"{where} cannot give orders in '{name}': name that state anew", "invalid"
                )
            for behaviour in order.values():
                call = _check_call(behaviour, "behaviour", behaviours, targets, f"'{name}' in {where}")
                if call.name in OWN_STATES or (name == SOLO and call.name in controllers):
                    raise TouchlineError(f"'{name}' in {where} cannot order '{behaviour}'", "invalid")
        behaviours = {name: behaviours[name] for name in (*OWN_STATES, *controllers)} | dict.fromkeys(
            orders, 0
        )
    for state in automaton["states"]:
        call = _check_call(state, "behaviour", behaviours, targets, where)
        if orders is None and call.name in controllers:
            raise TouchlineError(f"{where} is no controller, so it cannot run '{call.name}'", "invalid")
        if call.name in OWN_STATES and state != str(call):
            raise schema.invalid(f"a state of {where}", f"written '{call}'", state)
    features = {name: feature["targets"] for name, feature in offer["features"].items()}
    for feature in automaton["features"]:
        call = _check_call(feature["name"], "feature", features, targets, where)
        if feature["kind"] != (kind := offer["features"][call.name]["kind"]):
            raise schema.invalid(f"the kind of '{feature['name']}' in {where}", kind, feature["kind"])
        if orders is not None and not offer["features"][call.name]["shared"]:
            shared = ", ".join(name for name, each in offer["features"].items() if each["shared"])
            reason = f"'{call.name}' differs from robot to robot, so the controller {where} cannot use it"
            raise TouchlineError(f"{reason}; it can use: {shared}", "invalid")


def check_orders_fit(root: str, automata: Mapping[str, Automaton], formation: Formation) -> None:
    """Each order must name members that its group has, and give controllers only to groups."""
    pending, seen = [(root, formation)], set()
    while pending:
        name, group = pending.pop()
        if (orders := automata[name].get("orders")) is None or (name, id(group)) in seen:
            continue
        seen.add((name, id(group)))
        states = (parse_call(state).name for state in automata[name]["states"])
        pending += [(state, group) for state in states if state in automata and state not in orders]
        for state, order in orders.items():
            for whom, behaviour in order.items():
                if whom not in (ALL, NEAREST, *group):
                    raise schema.unknown(f"member in '{state}' of '{name}':", whom, [ALL, NEAREST, *group])
                if "orders" not in automata.get(child := parse_call(behaviour).name, ()):
                    continue
                for member in [whom] if whom in group else [each for each in group if each not in order]:
                    if isinstance(subgroup := group[member], int):
                        reason = f"'{name}' orders the controller '{child}' to '{member}'"
                        raise TouchlineError(f"{reason}, which is one robot and not a group", "invalid")
                    pending.append((child, subgroup))


def check_links(bundle: Bundle, offer: Offer, formation: Formation) -> None:
    require_distinct([automaton["name"] for automaton in bundle["automata"]], "the bundle")
    automata = {automaton["name"]: automaton for automaton in bundle["automata"]}
    for automaton in bundle["automata"]:
        check_definition(automaton, automata, offer)
    bottom_up(automata)
    root = _check_call(bundle["root"], "automaton", _arities(automata), offer["targets"], "the bundle's root")
    check_orders_fit(root.name, automata, formation)
