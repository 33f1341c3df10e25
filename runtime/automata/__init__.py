"""HiTAB on the robot: hierarchical automata that were trained on a laptop. See docs/automata.md."""

from touchline.runtime.automata.repertoire import Repertoire

__all__ = ["Repertoire"]
