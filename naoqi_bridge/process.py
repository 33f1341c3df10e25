"""One run of the companion: its interpreter, its pipes and its frames."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from touchline.naoqi_bridge.options import NaoOptions
from touchline.naoqi_bridge.shared_frames import SharedFrames
from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError

SCRIPT = Path(__file__).with_name("companion") / "__main__.py"
V6_PACKAGES = "/opt/aldebaran/lib/python2.7/site-packages"  # only a login shell has it on its path
KEPT_VARIABLES = ("HOME", "LANG", "PATH", "TMPDIR", "USER")
# libqi allocates each frame several times over. glibc would hand that memory back to the kernel and fault
# it in again, some 400 pages for each frame. These keep it in one heap; see mallopt(3).
KEEP_MEMORY = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(16 << 20)}
ENDING_TIME = 10.0  # s for a motion under way to end


class Interpreter(NamedTuple):
    path: str
    environment: Mapping[str, str]


def find_interpreter(options: NaoOptions) -> Interpreter:
    """The companion's Python: the one that the options name, else ours if it has `qi`, else the robot's."""
    if options.python is None and find_spec("qi") is not None:
        return Interpreter(sys.executable, {**os.environ, **options.environment})
    path = shutil.which(expanded(options.python or "python2.7"))
    if path is None:
        raise TouchlineError(
            f"robot_options.python names {options.python}, which is not a program"
            if options.python
            else "there is no Python for NAOqi here. On a laptop, run `pip install qi`; or name a Python 2.7 "
            "that has the maker's SDK as `python` in [robot_options]"
        )
    # Variables that suit our Python, such as a bundle's PYTHONHOME, would break another.
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    return Interpreter(path, {**kept, "PYTHONPATH": V6_PACKAGES, **options.environment})


class CompanionProcess:
    """Starts a companion, sends it orders and reads its reports. Only `close` ever waits for it."""

    def __init__(
        self, interpreter: Interpreter, settings: Mapping[str, object], size: tuple[int, int]
    ) -> None:
        self.frames = SharedFrames(*size)
        self.has_ended = False
        self.last_output = ""  # the last line that was no report, such as the end of a traceback
        self._unfinished = b""
        self._process = subprocess.Popen(
            [interpreter.path, "-B", SCRIPT, repr({**settings, "memory": self.frames.descriptor})],
            env={**KEEP_MEMORY, **interpreter.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # libqi logs there
            stderr=subprocess.PIPE,
            pass_fds=[self.frames.descriptor],
            start_new_session=True,  # Ctrl-Z must not freeze it along with us
        )
        assert self._process.stdin and self._process.stderr
        self._pipes = self._process.stdin, self._process.stderr
        self._orders, self._reports = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._orders, False)
        os.set_blocking(self._reports, False)

    def send(self, order: bytes) -> None:
        try:  # noqa: SIM105, since `suppress` costs more than the write
            os.write(self._orders, order)
        except (BlockingIOError, BrokenPipeError):
            pass  # it is frozen or dead, which its reports will show

    def reports(self) -> list[dict[str, Any]]:
        try:
            data = os.read(self._reports, 65536)
        except BlockingIOError:
            return []
        self.has_ended = not data
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        reports = []
        for line in lines:
            if line.startswith(b'{"'):
                with suppress(ValueError):
                    reports.append(json.loads(line))
            elif line.strip():
                self.last_output = line.decode(errors="replace").strip()[:300]
        return reports

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """Ends the companion: the end of its input tells it to stop the walk and release the cameras."""
        for pipe in self._pipes:
            pipe.close()
        try:
            self._process.wait(ENDING_TIME)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self.frames.close()
