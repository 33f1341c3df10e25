"""A program on a real pseudo-terminal, and the screen that a person would see."""

import os
import time
from contextlib import suppress

import pexpect
import pyte

from tests.support.rigs import PATIENCE, TOUCHLINE

UP, DOWN, RIGHT, LEFT, ENTER, ESCAPE = "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD", "\r", "\x1b"


class Terminal:
    def __init__(self, *arguments):
        self.screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self.screen)
        environment = {**os.environ, "TERM": "screen"}
        self.program = pexpect.spawn(TOUCHLINE, list(map(str, arguments)), env=environment)

    def press(self, keys):
        self.program.send(keys)

    def wait_for(self, text, meanwhile=lambda: None):
        give_up = time.monotonic() + PATIENCE
        while text not in (shown := "\n".join(self.screen.display)):
            assert time.monotonic() < give_up, f"{text!r} never appeared in:\n{shown}"
            meanwhile()
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.program.read_nonblocking(65536, 0.1))
        return shown

    def exit_code(self):
        self.program.expect(pexpect.EOF, timeout=PATIENCE)
        return self.program.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.program.close(force=True)
