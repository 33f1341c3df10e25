"""A history as plain records, one for each fact and each sample. Both forms of export hold these."""

import re
from collections.abc import Callable, Collection
from typing import Any
from unicodedata import normalize

from touchline.runtime.automata.bundle import MAX_FEATURES, MAX_STATES, check_automaton, check_category
from touchline.runtime.automata.calls import MAX_TARGETS, parse_call
from touchline.runtime.automata.offer import CATEGORY, KINDS
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import MAX_MEMBERS
from touchline.tools.learn.samples import MAX_SAMPLES
from touchline.tools.library.history import Fact, History, first_name, split_call
from touchline.tools.library.rows import MAX_ORDER
from touchline.tools.library.samples import BY_HAND, Content, StoredSample, in_order
from touchline.tools.library.standard_form import in_standard_form

FORMAT, VERSION = "touchline-library", 2


def fact_records(history: History) -> list[dict[str, Any]]:
    return [{"fact": about, **fact._asdict()} for about, fact in sorted(history.facts.items())]


def sample_records(history: History) -> list[dict[str, Any]]:
    records = []
    for identity, ((state, values, to), order, retired, restored) in in_order(history.samples):
        records.append({"id": order, "from": state, "values": values, "to": to, "identity": identity})
        if retired:
            records[-1] |= {"retired": sorted(retired), "restored": sorted(restored)}
    return records


def _matching(pattern: str, expected: str) -> schema.Check[str]:
    matches = re.compile(pattern).fullmatch

    def check(value: Any, where: str) -> str:
        if not isinstance(value, str) or not matches(value):
            raise schema.invalid(where, expected, value)
        return value

    return check


_text = schema.text()


def check_key(value: Any, where: str) -> str:
    schema.name(first_name(_matching(r"[^~]+(~\d{1,9})?", "a name")(value, where)), where)
    return str(value)


def _check_behaviour(value: Any, where: str) -> str:
    name, rest = split_call(_text(value, where))
    parse_call(first_name(check_key(name[1:], where)) + rest if name.startswith("@") else value, where)
    return str(value)


def _check_saved_automaton(value: Any, where: str) -> Any:
    try:
        checked = check_automaton(schema.table(value, "it") | {"name": "saved"}, "saved")
    except TouchlineError as error:
        raise TouchlineError(f"{where}: {error}", error.code) from None
    return {key: each for key, each in checked.items() if key in value}


_identity = _matching(r"[0-9a-f]{12}-[0-9a-f]{1,12}", "a sample's identity")
_marks = schema.list_of(_matching(r"(hand|file)-[0-9a-f]{1,12}", "the mark of a retirement"), 10_000)
_digest = _matching(r"[0-9a-f]{0,12}", "a checksum")


def _check_children(value: Any, where: str) -> dict[str, str]:
    return {key: _digest(stamp, f"{where}.{key}") for key, stamp in schema.table(value, where).items()}


_keys = schema.or_none(schema.list_of(_text, max(MAX_STATES, MAX_FEATURES)))
_FACTS: dict[str, Callable[[Any, str], Any]] = {
    "name": schema.name,
    "deleted": schema.or_none(schema.boolean),
    "parameters": schema.or_none(schema.list_of(schema.name, MAX_TARGETS)),
    "one_shot": schema.or_none(schema.boolean),
    "features": _keys,
    "states": _keys,
    "orders": _keys,
    "feature:": schema.or_none(schema.record({"kind": schema.one_of(KINDS), "kept": schema.boolean})),
    "state:": schema.or_none(schema.record({"is": _check_behaviour, "kept": schema.boolean})),
    "order:": schema.or_none(schema.table_of(_check_behaviour, MAX_MEMBERS + 2)),
    "file:": schema.or_none(
        schema.record(
            {"type": schema.exactly(str, "a text"), "rows": schema.list_of(_identity, 2 * MAX_SAMPLES)}
        )
    ),
    "saved": schema.or_none(
        schema.record({"basis": _digest, "children": _check_children, "automaton": _check_saved_automaton})
    ),
}
_check_fact = schema.record(
    {"fact": schema.text(300), "version": schema.integer(1, MAX_ORDER), "value": schema.anything}
)
_check_sample = schema.record(
    {
        "id": schema.integer(1, MAX_ORDER),
        "from": _text,
        "values": schema.table,
        "to": _text,
        "identity": _identity,
    },
    {"retired": _marks, "restored": _marks},
)


def read_fact(history: History, record: Any, where: str) -> None:
    fields = _check_fact(record, where)
    kind = "".join(fields["fact"].partition(":")[:2])
    if kind not in _FACTS:
        raise schema.unknown(f"fact in {where}:", kind, _FACTS)
    value = in_standard_form(_FACTS[kind](fields["value"], f"{where}.value"))
    history.merge_fact(fields["fact"], Fact(fields["version"], value))


def _known_spelling(text: str, known: Collection[str]) -> str:
    def plain(text: str) -> str:
        return "".join(normalize("NFKC", text).casefold().split())

    return (
        text if text in known else next((each for each in sorted(known) if plain(each) == plain(text)), text)
    )


def _as_meant(history: History, content: Content, where: str) -> Content:
    """An edited sample, with its names and numbers written as the library would."""
    states, features = {"start", *history.each("state")}, history.each("feature")
    state, to = (_known_spelling(each, states) for each in (content.state, content.to))
    for each in {state, to} - states:
        parse_call(each, f"a state in {where}")
    values = {}
    for given, value in content.values.items():
        name = _known_spelling(given, features)
        if name in values:
            raise TouchlineError(f"{where} gives '{name}' twice", "invalid")
        is_measure = name in features and features[name]["kind"] != CATEGORY
        values[name] = float(value) if is_measure and type(value) is int else value
    return Content.of(state, values.items(), to)


def read_sample(history: History, record: Any, where: str) -> None:
    """After all the facts."""
    fields = _check_sample(record, where)
    for name, value in fields["values"].items():
        if value is not None and not (type(value) is float and abs(value) <= 1e300):
            if type(value) in (int, float):
                schema.number(-(2**63), 2**63 - 1)(value, f"'{name}' in {where}")
            check_category(value, f"'{name}' in {where}")
    content = Content.of(fields["from"], fields["values"].items(), fields["to"])
    marks = frozenset(fields.get("retired", ())), frozenset(fields.get("restored", ()))
    # An identity begins with a checksum of the content, so a sample that was edited by hand is a new one.
    suffix = fields["identity"].partition("-")[2]
    if (identity := content.identity(suffix)) != fields["identity"]:
        content = _as_meant(history, content, where)
        identity = content.identity(suffix)
    history.merge_sample(identity, StoredSample(content, fields["id"], *marks))
    if identity != fields["identity"]:
        history.edited[fields["identity"]] = f"{BY_HAND}-{identity[:12]}"


def require_name(history: History, where: str) -> None:
    if history.get("name") is None:
        raise TouchlineError(f"{where} lacks the fact 'name'", "invalid")
