"""The behaviour library on the laptop: automata, their samples, and files in and out."""

from touchline.tools.library.library import Library

__all__ = ["Library"]
