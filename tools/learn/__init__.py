"""Learning an automaton's transitions from samples, and explaining and checking the result."""

from typing import TYPE_CHECKING, Any

from touchline.tools.learn.model import Model
from touchline.tools.learn.samples import Sample

if TYPE_CHECKING:
    from touchline.tools.learn.tree_learner import learn_transitions

__all__ = ["Model", "Sample", "learn_transitions"]


def __getattr__(name: str) -> Any:
    """The learner needs numpy, which is slow to import, so it is imported when it is first asked for."""
    if name != "learn_transitions":
        raise AttributeError(name)
    from touchline.tools.learn.tree_learner import learn_transitions

    return learn_transitions
