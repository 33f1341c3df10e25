"""An ordinary Firefox, driven by WebDriver BiDi. Playwright drives only its own build."""

import asyncio
import json
import shutil
import subprocess
from contextlib import ExitStack
from itertools import count

import aiohttp

from tests.support.rigs import PATIENCE, wait_until

ENTER, LEFT = "\ue007", "\ue012"


class Firefox(ExitStack):
    """Its keys and clicks go to the tab that was opened last."""

    def __init__(self, profile):
        super().__init__()
        program, announced = shutil.which("firefox-esr"), profile / "WebDriverBiDiServer.json"
        assert program, "firefox-esr is not on the PATH: run .ci/needs/browser"
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        self.callback(self.enter_context(subprocess.Popen(command)).terminate)
        wait_until(lambda: announced.exists() and announced.read_text().rstrip().endswith("}"))
        self._run, self._ids = self.enter_context(asyncio.Runner()).run, count()
        self._run(self._connect(json.loads(announced.read_text())["ws_port"]))
        self._ask("session.new", capabilities={})

    async def _connect(self, port):
        session = aiohttp.ClientSession()
        self.callback(lambda: self._run(session.close()))
        self._socket = await session.ws_connect(f"ws://127.0.0.1:{port}/session")

    def _ask(self, method, **params):
        self._run(self._socket.send_json({"id": next(self._ids), "method": method, "params": params}))
        answer = self._run(self._socket.receive_json(timeout=PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def _read(self, selector, expression):
        """A JavaScript expression of `it`, the first element that matches; None while there is none."""
        found = f"document.querySelector({json.dumps(selector)})"
        script = f"JSON.stringify(((it) => it && {expression})({found}))"
        answer = self._ask(
            "script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=False
        )
        return json.loads(answer["result"]["value"])

    def shows(self, selector, text=""):
        def is_shown():
            self.seen = self._read(selector, "it.checkVisibility() ? it.textContent : null")
            return self.seen is not None and text in self.seen

        try:
            wait_until(is_shown)
        except AssertionError:
            raise AssertionError(f"{selector} shows {self.seen!r}, not {text!r}") from None

    def _perform(self, kind, actions):
        self._ask(
            "input.performActions",
            context=self._tab,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )

    def hold(self, key):
        self._perform("key", [{"type": "keyDown", "value": key}])

    def type(self, keys):
        self._perform("key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")])

    def click(self, selector, times=1):
        self.shows(selector)
        box = self._read(selector, "(it.scrollIntoView({block: 'center'}), it.getBoundingClientRect())")
        move = {
            "type": "pointerMove",
            "x": round(box["x"] + box["width"] / 2),
            "y": round(box["y"] + box["height"] / 2),
        }
        self._perform(
            "pointer", [move, *[{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")] * times]
        )
