"""Sends a release to a robot, switches to it, and keeps it only if it proves healthy from here."""

import subprocess
import tempfile
import time
from importlib import resources
from math import ceil

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.deployment.packing import Release
from touchline.tools.deployment.targets import Target, failure

HEALTHY_TICKS = 30
GRACE = 30  # s beyond the health check for which the robot waits to hear from us

# A folder gets its name only once it is whole and on the disk.
_UNPACK = """
set -e; umask 077; mkdir -p "touchline/$1"; cd "touchline/$1"
trap 'rm -rf "$2.$$"' EXIT
mkdir "$2.$$"; tar -xzf - -C "$2.$$"; sync
[ -e "$2" ] || mv "$2.$$" "$2"
"""


def require_ordinary_user(target: Target) -> None:
    if target.run("id -u").split()[-1:] == ["0"]:
        raise TouchlineError(
            "log in as the robot's ordinary user, such as nao: touchline does not run as root"
        )


def send(target: Target, release: Release) -> None:
    bundle = release.bundle
    *_, account, has_bundle = target.run(
        'id -un; [ -d "touchline/bundles/$1" ] && echo yes || echo no', bundle.name
    ).split()
    if has_bundle == "no":
        target.run(_UNPACK, "bundles", bundle.name, given=bundle.archive())
    target.run(_UNPACK, "releases", release.name, given=release.archive(account))


def switch(target: Target, release: str, timeout: float) -> dict[str, str]:
    """Runs a release, or the "previous" one, and checks it. On any failure the robot rolls itself back."""
    script = resources.files("touchline.runtime").joinpath("boot/restore").read_text()
    script += resources.files(__package__).joinpath("switch.sh").read_text()
    command = target.command(script, release, str(ceil(timeout) + GRACE))
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
        ) as shell,
    ):
        assert shell.stdout is not None
        verdict = problem = ""
        if "started\n" in iter(shell.stdout.readline, ""):
            try:
                check_health(target.name, timeout)
                verdict = "keep\n"
            except TouchlineError as error:
                problem = f"the new release is not healthy: {error}\n"
        facts, _ = shell.communicate(verdict)
        if shell.returncode:
            errors.seek(0)
            raise failure(shell.returncode, problem + errors.read())
    return dict(line.split("=", 1) for line in facts.splitlines() if "=" in line)


def check_health(name: str, timeout: float) -> None:
    """Raises unless the locked link answers, and the loop runs a second on end with working senses."""
    give_up = time.monotonic() + timeout
    with Client(name, timeout) as robot:
        status = robot.status()
        last_bad = status["tick"]
        while status["tick"] - last_bad < HEALTHY_TICKS:
            robot.timeout = max(give_up - time.monotonic(), 1.0)
            before, status = status, robot.watch()
            if status["tick"] <= before["tick"]:
                raise TouchlineError("it crashed or hung, and was restarted")
            if status["bundle"] and status["bundle"]["root"] is None:
                raise TouchlineError(status["reason"] or "it cannot run the installed automata")
            if status["fault"]:
                last_bad = status["tick"]
            if time.monotonic() > give_up:
                raise TouchlineError(status["fault"] or f"it did not settle within {timeout:g} s")
