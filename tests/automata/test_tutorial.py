"""Runs docs/tutorial.md as it is written."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.rigs import ROOT, TOUCHLINE, RobotProcess, wait_until
from tests.support.terminal import ESCAPE, Terminal


@pytest.mark.trials
def test_the_tutorial(opened, tmp_path, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text()
    start, teach, ask, reuse, back = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOUCHLINE_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setenv("PATH", f"{Path(TOUCHLINE).parent}:{os.environ['PATH']}")

    def shell(commands):
        return subprocess.run(["bash", "-ec", commands], check=True, capture_output=True, text=True).stdout

    configure, run = start.splitlines()
    shell(configure)
    robot = opened(RobotProcess(tmp_path / "robot", "--config", tmp_path / shlex.split(run)[-1]))
    monkeypatch.setenv("TOUCHLINE_CONNECT", robot.endpoint)
    define, teleop = teach.splitlines()
    shell(define)
    terminal = opened(Terminal(*shlex.split(teleop)[1:]))
    for key, shown in re.findall(r"^\| `(\w+)` \| `(.+?)` \|", page, re.MULTILINE):
        terminal.wait_for(shown)
        terminal.press(ESCAPE if key == "Esc" else key)
    assert terminal.exit_code() == 0
    assert "walk to(X) -> done when distance(X) <= 0." in shell(ask)

    shell(reuse)
    wait_until(lambda: robot.client.status()["activity"] == "tour > go to(goal) > walk to(X)")
    wait_until(lambda: robot.client.status()["goal"][0] < 2.5)
    wait_until(lambda: robot.client.status()["reason"] == "the behaviour is done")
    assert robot.client.status()["goal"][0] < 0.7
    shell(back)
    assert robot.client.status()["bundle"] is None
