"""`touchline coach` as a process, and Chromium to open it in."""

import json
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

from playwright.sync_api import expect, sync_playwright

from tests.support.rigs import PATIENCE, ROOT, TOUCHLINE, wait_until

LAPTOP = {"width": 1366, "height": 720}


class ConsoleProcess(ExitStack):
    def __init__(self, library, *arguments, port=0):
        super().__init__()
        command = [
            TOUCHLINE,
            "coach",
            "--json",
            "--no-open",
            "--port",
            port,
            "--library",
            library,
            *arguments,
        ]
        command += ["--recordings", Path(library).with_name("recordings")]
        self.process = self.enter_context(
            subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, cwd=ROOT)
        )
        self.callback(self.process.kill)
        started = json.loads(self.process.stdout.readline())
        self.address, self.endpoints = started["address"], started["robots"]
        self.origin, self.token = self.address.split("/#")
        self.port = int(self.origin.rpartition(":")[2])


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Chromium is not on the PATH: run .ci/needs/browser"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text)


def open_view(page, view):
    page.click(f"nav [data-view={view}]")


def take_over(page):
    page.keyboard.press("t")
    shows(page, "#driver", "YOU DRIVE")


def next_call(target, method):
    """An event that is set once this method has been called again."""
    called, original = Event(), getattr(target, method)

    def noting(*arguments):
        original(*arguments)
        delattr(target, method)
        called.set()

    setattr(target, method, noting)
    return called


def coached_until(rig, condition):
    """Tick only after each order of the page, so that however slow the browser is, none runs out."""

    def step():
        ordered = rig.between_ticks(lambda: next_call(rig.runtime.supervisor, "order"))
        assert ordered.wait(PATIENCE), "the page gives no orders"
        rig.tick(3)
        return condition()

    wait_until(step)


def play_until(rig, condition, most_ticks=3000):
    def play():
        for _ in range(most_ticks):
            rig.runtime.tick()
            rig.runtime.wait()
            if condition():
                return True
        return False

    assert rig.between_ticks(play)


def define(page, title, features, states):
    open_view(page, "teach")
    page.click("#new")
    page.fill("#title", title)
    for chooser, names in (("features", features), ("states", states)):
        for name in names:
            page.locator(f"#choose-{chooser} .scroll").get_by_text(name, exact=True).click()
    page.click("#define")
    expect(page.locator("#automata option:checked")).to_have_text(title)


def start_lesson(page, rig):
    page.get_by_role("button", name="Start lesson").click()
    shows(page, "#advice", "Pick each state")
    coached_until(rig, lambda: True)


def pick(page, rig, key, state):
    page.keyboard.press(key)
    shows(page, "#message", f"Recorded: {state}.")
    coached_until(rig, lambda: True)
