"""The bundle that carries automata to a robot: its format, its limits, and the checks of its shape."""

from collections.abc import Sequence
from functools import lru_cache
from math import isfinite
from typing import Any, NotRequired, TypedDict, cast

import msgpack

from touchline.runtime.automata.calls import MAX_TARGETS
from touchline.runtime.automata.offer import ANGLE, CATEGORY, CONTINUOUS, KINDS, Value
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link import protocol
from touchline.runtime.team.formation import MAX_MEMBERS

FORMAT, VERSION = "touchline-behaviours", 1
MAX_BYTES = 500_000
MAX_AUTOMATA = 256
MAX_DEPTH = 32
MAX_STATES = MAX_FEATURES = 64
MAX_NODES = protocol.MAX_LIST_ITEMS  # in one tree
MAX_SHOWN = 256
MAX_CONTAINERS = 40_000

Node = dict[str, Any]
Orders = dict[str, dict[str, str]]  # by a controller's state: each member's behaviour
SOLO = "solo"  # the orders for robots that are cut off


class FeatureSpec(TypedDict):
    name: str
    kind: str


class Shown(TypedDict):
    """The situations that an automaton was taught in. See familiarity.py."""

    values: list[list[Value]]
    scales: list[float]
    reach: float


class Automaton(TypedDict):
    name: str
    parameters: list[str]
    features: list[FeatureSpec]
    states: list[str]  # "start" first
    trees: dict[str, list[Node]]
    orders: NotRequired[Orders]  # only a controller has them
    seed: NotRequired[int]  # for chance nodes
    shown: NotRequired[Shown]


class Bundle(TypedDict):
    format: str
    version: int
    root: str
    automata: list[Automaton]


_index = schema.integer(0, 2**31 - 1)
_number = schema.number(-1e308, 1e308)


def check_category(value: Any, where: str) -> Value:
    if type(value) in (bool, int) or (type(value) is float and isfinite(value)):
        return cast(Value, value)
    return schema.text()(value, where)


def check_values(values: Any, features: Sequence[FeatureSpec], where: str) -> list[Value]:
    if type(values) is not list or len(values) != len(features):
        schema.list_of(schema.anything, len(features), len(features))(values, where)
    return [
        value
        if value is None or (type(value) is float and -1e308 <= value <= 1e308)  # as most are
        else (check_category if each["kind"] == CATEGORY else _number)(value, f"{where}: {each['name']}")
        for value, each in zip(values, features, strict=True)
    ]


def _check_case(value: Any, where: str) -> list[Value]:
    category, child = schema.list_of(schema.anything, 2, 2)(value, where)
    return [check_category(category, where), _index(child, where)]


def _node(links: str, **test: schema.Check[Any]) -> schema.Check[Node]:
    return schema.record(dict.fromkeys(links.split(), _index) | test)


# By the key that tells each kind of node: its check, and the kinds of feature that it can test.
_NODES: dict[str, tuple[schema.Check[Node], tuple[str, ...]]] = {
    "to": (schema.record({"to": schema.text()}, {"untaught": schema.boolean}), ()),
    "chance": (_node("yes no", chance=schema.number(0, 1)), ()),
    "at_most": (_node("feature yes no missing", at_most=_number), (CONTINUOUS, ANGLE)),
    "below": (_node("feature yes no missing", below=_number), (CONTINUOUS, ANGLE)),
    "arc": (_node("feature yes no missing", arc=schema.list_of(_number, 2, 2)), (ANGLE,)),
    "cases": (_node("feature no missing", cases=schema.list_of(_check_case, MAX_NODES)), (CATEGORY,)),
    "feature": (_node("feature yes missing"), (CONTINUOUS, ANGLE)),
}


def children(node: Node) -> list[int]:
    links = [node[key] for key in ("yes", "no", "missing") if key in node]
    return [child for _, child in node.get("cases", ())] + links


def _check_tree(nodes: Any, automaton: Automaton, where: str) -> None:
    schema.list_of(schema.table, 2**31, 1)(nodes, where)
    features = automaton["features"]
    for place, node in enumerate(nodes):
        if len(node) == 1 and node.get("to") in automaton["states"]:  # a plain leaf
            continue
        here = f"{where}[{place}]"
        check, kinds = _NODES[next(filter(node.__contains__, _NODES), "to")]
        check(node, here)
        if "to" in node and node["to"] not in automaton["states"]:
            raise schema.unknown(f"state in {here}:", node["to"], automaton["states"])
        if kinds and (node["feature"] >= len(features) or features[node["feature"]]["kind"] not in kinds):
            raise TouchlineError(f"{here} must test a feature of the kind {' or '.join(kinds)}", "invalid")
        if "to" not in node and not place < min(links := children(node)) <= max(links) < len(nodes):
            raise TouchlineError(f"{here} must lead to later nodes of its tree", "invalid")


check_features = schema.list_of(
    schema.record({"name": schema.text(), "kind": schema.one_of(KINDS)}), MAX_FEATURES
)
check_orders = schema.table_of(schema.table_of(schema.text(), MAX_MEMBERS + 2), MAX_STATES)
_check_fields = schema.record(
    {
        "name": schema.name,
        "parameters": schema.list_of(schema.name, MAX_TARGETS),
        "features": check_features,
        "states": schema.list_of(schema.text(), MAX_STATES, 1),
        "trees": schema.table,
    },
    {
        "orders": check_orders,
        "seed": schema.integer(),
        "shown": schema.record(
            {
                "values": schema.list_of(schema.anything, MAX_SHOWN),
                "scales": schema.list_of(schema.number(1e-300, 1e308), MAX_FEATURES),
                "reach": schema.number(0),
            }
        ),
    },
)


def require_distinct(names: Sequence[str], where: str) -> None:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise TouchlineError(f"'{repeated}' comes twice in {where}", "invalid")


def check_automaton(value: Any, where: str) -> Automaton:
    automaton = cast(Automaton, _check_fields(value, where))
    name, states, features = automaton["name"], automaton["states"], automaton["features"]
    if states[0] != "start":
        raise TouchlineError(f"the first state of '{name}' must be 'start'", "invalid")
    require_distinct(states, f"the states of '{name}'")
    require_distinct(automaton["parameters"], f"the parameters of '{name}'")
    require_distinct([feature["name"] for feature in features], f"the features of '{name}'")
    for state, nodes in automaton["trees"].items():
        if state not in states:
            raise schema.unknown(f"state in the trees of '{name}':", state, states)
        _check_tree(nodes, automaton, f"'{name}'.trees['{state}']")
    if shown := automaton.get("shown"):
        if len(shown["scales"]) != len(features):
            raise TouchlineError(f"'{name}'.shown needs one scale for each feature", "invalid")
        shown["values"] = [check_values(each, features, f"'{name}'.shown") for each in shown["values"]]
    return automaton


_check_bundle = schema.record(
    {
        "format": schema.anything,
        "version": schema.anything,
        "root": schema.text(),
        "automata": schema.list_of(check_automaton, MAX_AUTOMATA),
    }
)
# msgpack interns the keys that it reads. Were the same states interned and freed with each bundle, the gaps
# that they leave would make Python double its table of such strings, for good.
_keep = lru_cache(maxsize=1024)(str)


def read_bundle(data: bytes) -> Bundle:
    _require_size(data)
    document = protocol.unpack(data, "the bundle", MAX_CONTAINERS)
    schema.check_format(document, FORMAT, VERSION, "the bundle")
    bundle = cast(Bundle, _check_bundle(document, "bundle"))
    while document["automata"]:  # freeing them all in one step would keep the deciding thread waiting
        for state in document["automata"].pop()["trees"]:
            _keep(state)
    return bundle


def pack_bundle(root: str, automata: Sequence[Automaton]) -> bytes:
    for automaton in automata:
        if any(len(nodes) > MAX_NODES for nodes in automaton["trees"].values()):
            raise TouchlineError(f"'{automaton['name']}' has a tree of more than {MAX_NODES} nodes", "limit")
    data: bytes = msgpack.packb({"format": FORMAT, "version": VERSION, "root": root, "automata": automata})
    _require_size(data)
    return data


def _require_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise TouchlineError(f"the bundle has {len(data):,} bytes; the limit is {MAX_BYTES:,}", "limit")
