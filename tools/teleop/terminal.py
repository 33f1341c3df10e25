"""Keys from the terminal and pages onto it."""

import curses
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from touchline.tools.teleop.screen import Page

FRAME_MS = 40
KEY_NAMES: dict[int | str, str] = {
    curses.KEY_LEFT: "left",
    curses.KEY_RIGHT: "right",
    curses.KEY_UP: "up",
    curses.KEY_DOWN: "down",
    curses.KEY_ENTER: "enter",
    curses.KEY_BACKSPACE: "backspace",
    "\n": "enter",
    "\t": "tab",
    "\x7f": "backspace",
    "\x1b": "escape",
}
COLOURS = {"behaviour": curses.COLOR_GREEN, "coach": curses.COLOR_YELLOW}  # anything else is red


class Screen(Protocol):
    def step(self, keys: Sequence[str]) -> Page: ...


def _keys(window: curses.window) -> Iterator[str]:
    window.timeout(FRAME_MS)
    with suppress(curses.error):  # how curses says that no key is left
        while True:
            key = window.get_wch()
            yield KEY_NAMES.get(key, key.lower() if isinstance(key, str) else "")
            window.timeout(0)


def _meant(keys: Sequence[str]) -> list[str]:
    """A key that curses does not know, such as Alt G or Ctrl Left, comes as Escape and then letters."""
    first = keys.index("escape") if "escape" in keys else len(keys)
    return [*keys[:first], *(key for key in keys[first:] if key == " ")]


def _show(window: curses.window, page: Page) -> None:
    height, width = window.getmaxyx()
    style = curses.A_REVERSE | curses.A_BOLD
    if curses.has_colors():
        curses.init_pair(1, COLOURS.get(page.driver, curses.COLOR_RED), curses.COLOR_BLACK)
        style |= curses.color_pair(1)
    window.erase()
    with suppress(curses.error):  # a window that is too small shows what fits
        window.addnstr(0, 0, f" {page.banner}".ljust(width), width, style)
        for row, line in enumerate(page.lines[: height - 1], 1):
            window.addnstr(row, 0, line, width)
    window.refresh()


def run_in_terminal(screen: Screen) -> None:
    def run(window: curses.window) -> None:
        curses.set_escdelay(100)
        keys: list[str] = []
        while keys[-1:] != ["escape"]:
            keys = list(_keys(window))
            _show(window, screen.step(_meant(keys)))

    with suppress(KeyboardInterrupt):
        curses.wrapper(run)
