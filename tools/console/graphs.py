"""Behaviours as graphs for the page. Graphviz places the boxes; the page writes the text."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import pygraphviz

from touchline.runtime.automata.bundle import Automaton
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.linking import nested
from touchline.tools.learn import Model
from touchline.tools.learn.rules import all_rules

# In points, for the page's fixed-width type.
BOX_LETTER, BOX_HEIGHT, LABEL_LETTER, LABEL_HEIGHT = 9.7, 32, 7.3, 14
LONGEST_LINE, MOST_LINES = 34, 3  # on an arrow; its tooltip has the rest
MOST_LABELLED = 40  # arrows; beyond that no label can be read, and placing them takes long
MOST_ARROWS = 200

Arrows = Mapping[tuple[str, str], Sequence[str]]  # the conditions from one box to another


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"


def _label(conditions: Sequence[str]) -> list[str]:
    lines = " or ".join(conditions).replace(" and ", "\nand ").replace(" or ", "\nor ").splitlines()
    return [*map(_cut, lines[: MOST_LINES - 1]), "…"] if len(lines) > MOST_LINES else list(map(_cut, lines))


def _points(text: str) -> list[tuple[float, float]]:
    return [(float(x), -float(y)) for *_, x, y in (point.split(",") for point in text.split())]


@lru_cache(maxsize=512)
def _lay_out(widths: tuple[float, ...], arrows: tuple[tuple[int, int, int, int], ...], way: str) -> Any:
    """Has Graphviz place a graph, given only numbers: an arrow is two ends, and its label's size."""
    graph = pygraphviz.AGraph(directed=True, strict=False, rankdir=way, nodesep=0.22, ranksep=0.3, nslimit=20)
    graph.node_attr["label"] = ""
    for number, width in enumerate(widths):
        graph.add_node(number, shape="box", fixedsize=True, width=width / 72, height=BOX_HEIGHT / 72)
    for number, (start, end, letters, lines) in enumerate(arrows):
        size = f'WIDTH="{letters * LABEL_LETTER + 10:.0f}" HEIGHT="{lines * LABEL_HEIGHT + 4}"'
        room = f'<<TABLE FIXEDSIZE="TRUE" {size}><TR><TD></TD></TR></TABLE>>'
        graph.add_edge(start, end, id=number, **({"label": room} if lines else {}))
    placed = json.loads(graph.draw(format="json0", prog="dot"))
    edges = sorted(placed.get("edges", ()), key=lambda edge: int(edge["id"]))
    return {
        "size": [float(side) for side in placed["bb"].split(",")[2:]],
        "boxes": [_points(node["pos"])[0] for node in placed["objects"]],
        # A curve starts with its arrow's tip.
        "curves": [_points(edge["pos"]) for edge in edges],
        "labels": [_points(edge["lp"])[0] if edge.get("lp") else None for edge in edges],
    }


def _graph(names: Sequence[str], arrows: Arrows) -> dict[str, Any]:
    """A graph laid out both across and down, for the page to take whichever fills its panel better."""
    shown = list(arrows.items())[:MOST_ARROWS]
    labels = [_label(conditions) if len(shown) <= MOST_LABELLED else [] for _, conditions in shown]
    widths = tuple(BOX_LETTER * len(_cut(name)) + 20 for name in names)
    numbered = tuple(
        (names.index(start), names.index(end), max(map(len, label), default=0), len(label))
        for ((start, end), _), label in zip(shown, labels, strict=True)
    )
    return {
        "boxes": [
            {"name": name, "text": _cut(name), "width": width, "height": BOX_HEIGHT}
            for name, width in zip(names, widths, strict=True)
        ],
        "arrows": [
            {"from": start, "to": end, "conditions": conditions, "label": label}
            for ((start, end), conditions), label in zip(shown, labels, strict=True)
        ],
        "left_out": len(arrows) - len(shown),
        "layouts": [_lay_out(widths, numbered, way) for way in ("LR", "TB")],
    }


def _automaton_graph(automaton: Automaton, model: Model) -> dict[str, Any]:
    arrows: dict[tuple[str, str], list[str]] = defaultdict(list)
    for rule in all_rules(model):
        for end in rule.ends:
            if end != rule.state:
                arrows[rule.state, end] += [rule.condition] if rule.conditions else []
    return _graph(automaton["states"], arrows)


def draw_hierarchy(root: str, automata: Sequence[Automaton], models: Mapping[str, Model]) -> dict[str, Any]:
    """Which automaton uses which, and each one's states."""
    by_name = {automaton["name"]: automaton for automaton in reversed(automata)}
    uses: Arrows = {(name, child): [] for name, each in by_name.items() for child in nested(each, by_name)}
    return {
        "root": parse_call(root).name,
        "overview": _graph(list(by_name), uses) if len(by_name) > 1 else None,
        "automata": [
            (name, _automaton_graph(each, models.get(name) or Model(each["features"], each["trees"])))
            for name, each in by_name.items()
        ],
    }


def draw_outline(outline: Mapping[str, Sequence[str]]) -> dict[str, Any] | None:
    arrows: Arrows = {(state, to): [] for state, following in outline.items() for to in following}
    names = list(dict.fromkeys([*outline, *(to for _, to in arrows)]))
    return {"root": "", "overview": None, "automata": [("", _graph(names, arrows))]} if names else None
