"""Whoever stands beside the robot during a checkup."""

import sys
import termios

from touchline.runtime.geometry import Pose


class Operator:
    """Allows and watches a checkup's motions. This one does neither; a test overrides what it can do."""

    def allows(self, motion: str) -> bool:
        return False

    def press_button(self) -> bool:
        """Whether the start button was pressed."""
        return False

    def lay_down(self) -> bool:
        """Whether the robot was laid on the ground."""
        return False

    def locate(self) -> Pose | None:
        """Where the robot really is, in any fixed frame, if that can be measured."""
        return None

    def saw(self, what: str) -> bool | None:
        """Whether this happened; None if nobody watched."""
        return None


class Person(Operator):
    """An operator who answers at the terminal. Anything but yes is no."""

    def allows(self, motion: str) -> bool:
        return self._ask(f"{motion} Go ahead?")

    def press_button(self) -> bool:
        return self._ask("Press the robot's start button once. Done?")

    def lay_down(self) -> bool:
        return self._ask("Lay the robot gently on its back and stand clear: it will get up. Done?")

    def saw(self, what: str) -> bool | None:
        return self._ask(f"Did {what}?")

    def _ask(self, question: str) -> bool:
        if sys.stdin.isatty():  # what was typed before the question is no answer to it
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
