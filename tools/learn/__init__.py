"""Learning an automaton's transitions from samples, and explaining and checking the result."""

from touchline.tools.learn.model import Model
from touchline.tools.learn.samples import Sample
from touchline.tools.learn.tree_learner import learn_transitions

__all__ = ["Model", "Sample", "learn_transitions"]
