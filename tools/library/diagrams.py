"""Automata as a Graphviz diagram."""

from collections import defaultdict
from pathlib import Path

import graphviz
import pygraphviz

from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.data.files import replacing, write_whole
from touchline.tools.learn.rules import all_rules
from touchline.tools.library.library import Library

MOST_CONDITIONS = 4  # on one arrow


def _label(lines: list[str]) -> str:
    """Names and categories are users' text, and stay text."""
    return str(graphviz.nohtml("\\n".join(graphviz.escape(line.replace("&", "&amp;")) for line in lines)))


def draw_automata(library: Library, names: list[str]) -> graphviz.Digraph:
    """One box for each automaton. A dashed arrow leads from a state to the automaton that it runs."""
    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(
        graph_attr={"compound": "true", **font},
        node_attr={"shape": "box", "style": "rounded", **font},
        edge_attr=font,
    )
    for number, name in enumerate(names):
        definition = library.entry(name).definition
        ids = {state: f"s{number}_{place}" for place, state in enumerate(definition["states"])}
        orders, arrows = definition.get("orders", {}), defaultdict(list)
        for rule in all_rules(library.model(name)):
            for end in rule.ends:
                arrows[rule.state, end].append(rule.condition)
        with graph.subgraph(name=f"cluster{number}") as box:
            box.attr(label=_label([str(Call(name, tuple(definition["parameters"])))]), style="rounded")
            for state, node in ids.items():
                lines = [state, *map(": ".join, orders.get(parse_call(state).name, {}).items())]
                box.node(node, _label(lines), peripheries="2" if state in ("done", "failed") else "1")
            for (state, end), conditions in arrows.items():
                if state != end:
                    more = ["..."] * (len(conditions) > MOST_CONDITIONS)
                    box.edge(ids[state], ids[end], _label(conditions[:MOST_CONDITIONS] + more))
        for state, node in ids.items():
            behaviours = orders.get(parse_call(state).name, {state: state}).values()
            for child in sorted({parse_call(each).name for each in behaviours}.intersection(names)):
                inner = names.index(child)
                graph.edge(node, f"s{inner}_0", lhead=f"cluster{inner}", style="dashed", color="grey")
    return graph


def write_diagram(library: Library, names: list[str], path: Path) -> None:
    graph, suffix = draw_automata(library, names), path.suffix.lower()
    if suffix in (".dot", ".gv"):
        write_whole(path, graph.source)
        return
    # pygraphviz carries its own Graphviz, so no program has to be installed.
    picture = pygraphviz.AGraph(string=graph.source).draw(format=suffix[1:], prog="dot")
    with replacing(path) as file:
        file.write(picture)
