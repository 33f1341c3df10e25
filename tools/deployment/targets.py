"""Robots as the command line names them, and a shell on each."""

import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import Role, peer_file

DATA_DIR = "touchline/data"  # from the home folder, as in boot/run

# A robot that vanishes is given up after half a minute.
_SSH_OPTIONS = "ConnectTimeout=20", "ServerAliveInterval=5", "ServerAliveCountMax=6", "ControlMaster=auto"
_SSH_FAILED = 255


class Target(NamedTuple):
    name: str
    endpoint: str
    data_dir: str
    ssh: Sequence[str] = ()  # the command that opens a shell there; empty for a folder on this computer

    def command(self, script: str, *arguments: str) -> list[str]:
        """The command that runs a script there. Arguments arrive whole as $1, $2, ..., in any login shell."""
        words = ["sh", "-c", script, "sh", *arguments]
        return [*self.ssh, shlex.join(words)] if self.ssh else words

    def run(self, script: str, *arguments: str, given: bytes = b"") -> str:
        done = subprocess.run(self.command(script, *arguments), input=given, capture_output=True)
        if done.returncode:
            raise failure(done.returncode, done.stderr.decode(errors="replace"))
        return done.stdout.decode(errors="replace")

    def log_in(self) -> None:
        """Opens the connection that later commands share."""
        self.run("true")


def failure(code: int, complaint: str) -> TouchlineError:
    cause = complaint.strip() or f"exit code {code}"
    return TouchlineError(f"SSH failed: {cause}" if code == _SSH_FAILED else cause)


@contextmanager
def open_targets(
    texts: Sequence[str], port: int, ssh_config: Path | None, data_dir: str = DATA_DIR
) -> Iterator[list[Target]]:
    """Opens each [NAME=]DESTINATION. A robot's commands share a connection, so a password is asked once."""
    # Not in TMPDIR, which on macOS is too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="touchline-", dir="/tmp") as sockets:
        targets = []
        for number, text in enumerate(texts):
            options = [*_SSH_OPTIONS, f"ControlPath={sockets}/{number}", "ControlPersist=600"]
            ssh = ["ssh", "-T", *(["-F", str(ssh_config)] if ssh_config else [])]
            targets.append(_read_target(text, port, [*ssh, *(f"-o{each}" for each in options)], data_dir))
        names = [target.name for target in targets]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise TouchlineError(f"two robots are called {repeated[0]}: write NAME=DESTINATION")
        try:
            yield targets
        finally:
            for target in targets:
                if target.ssh:
                    subprocess.run(["ssh", "-Oexit", *target.ssh[1:]], capture_output=True)


def _read_target(text: str, port: int, ssh: list[str], data_dir: str) -> Target:
    name, destination = text.split("=", 1) if "=" in text else ("", text)
    if destination.startswith(("/", ".", "~")):
        folder = expanded(destination).absolute()
        target = Target((name or folder.name).lower(), f"tcp://127.0.0.1:{port}", str(folder))
    else:
        found = re.fullmatch(r"(?:ssh://)?(?:\w[\w.-]*@)?(\w[\w.-]*)(?::\d+)?", destination)
        if not found:
            raise TouchlineError(f"{text!r} is no robot: write USER@HOST, NAME=USER@HOST or ./FOLDER")
        ssh = [*ssh, "--", f"ssh://{destination.removeprefix('ssh://')}"]
        target = Target((name or found[1]).lower(), f"tcp://{_real_host(ssh)}:{port}", data_dir, ssh)
    peer_file(Role.ROBOT, target.name)  # refuses a bad name before anything is changed
    return target


def _real_host(ssh: list[str]) -> str:
    """The host of a destination, which may be an alias from the SSH configuration."""
    done = subprocess.run(["ssh", "-G", *ssh[1:]], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if not (found := re.search(r"^hostname (\S+)$", done.stdout, re.MULTILINE)):
        raise failure(done.returncode, done.stderr)
    return found[1]
