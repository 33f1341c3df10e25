"""HiTAB on the robot: hierarchical automata that were trained on a laptop. See docs/automata.md."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from touchline.runtime.automata.repertoire import Repertoire

__all__ = ["Repertoire"]


def __getattr__(name: str) -> Any:
    """A repertoire brings the skills, the world and the team, which reading a bundle has no use for."""
    if name != "Repertoire":
        raise AttributeError(name)
    from touchline.runtime.automata.repertoire import Repertoire

    return Repertoire
