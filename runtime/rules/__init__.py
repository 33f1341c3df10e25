"""Keeps any behaviour within the rules of a match. See docs/referee.md."""

from touchline.runtime.rules.conduct import Conduct

__all__ = ["Conduct"]
