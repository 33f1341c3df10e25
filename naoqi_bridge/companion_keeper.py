"""Keeps a companion running, and knows why NAOqi cannot be used whenever it cannot."""

import os
from typing import Any

from touchline.naoqi_bridge.kicks import KICKS, kick_calls
from touchline.naoqi_bridge.options import CAMERAS, RESOLUTIONS, NaoOptions
from touchline.naoqi_bridge.process import CompanionProcess, find_interpreter

LEASE = 0.3  # s without an order after which the companion stops the robot
SILENCE = 1.0  # s without a report that are a fault
LONG_SILENCE, START_SILENCE = 5.0, 30.0  # s until a companion is replaced, and one that has yet to connect
RESTART_GAP = 2.0  # s between starts
NO_ANSWER = "NAOqi does not answer: wait for it to start, or run `nao restart` on the robot"


def _settings(options: NaoOptions) -> dict[str, object]:
    levels = {"exposure": options.exposure, "gain": options.gain, "white_balance": options.white_balance}
    return {
        "name": os.urandom(8).hex(),
        "lease": LEASE,
        "host": options.host,
        "port": options.port,
        "is_local": options.is_local,
        "cameras": CAMERAS[options.camera],
        "resolution": RESOLUTIONS[options.resolution],
        "frame_rate": options.frame_rate,
        "levels": {name: level for name, level in levels.items() if level is not None},
        "collision_protection": options.collision_protection,
        "kicks": [kick_calls(kick, foot, options.swing_times) for kick, foot in KICKS],
    }


class CompanionKeeper:
    def __init__(self, options: NaoOptions, now: float) -> None:
        self.interpreter = find_interpreter(options)
        self._settings, self._size = _settings(options), options.size
        self.fault: str | None = f"connecting to NAOqi at {options.host}:{options.port}"
        self._start(now)

    def _start(self, now: float) -> None:
        self.companion = CompanionProcess(self.interpreter, self._settings, self._size)
        self.news: dict[str, Any] = {}  # the newest of each kind of report, from this companion
        self._started = self._heard = now

    def poll(self, now: float) -> list[dict[str, Any]]:
        """The reports since the last call."""
        companion, news = self.companion, self.news
        reports = companion.reports()
        if reports:
            for report in reports:
                news.update(report)
                if "body" in report:
                    news.pop("link", None)
                if "body" in report or "body" not in news:
                    self._heard = now
            if "link" in news or news.get("camera"):
                self.fault = news.get("link") or news["camera"]
            elif "camera" in news and "health" in news and "body" in news:
                self.fault = None
        if companion.has_ended:
            if "link" not in news and self.fault != NO_ANSWER:
                self.fault = f"the NAOqi companion ended: {companion.last_output or 'it was killed'}"
            if "body" in news or now - self._started > RESTART_GAP:
                self._start(now)
                companion.close()
        elif (silence := now - self._heard) > (SILENCE if "body" in news else LONG_SILENCE):
            self.fault = NO_ANSWER
            if silence > (LONG_SILENCE if "body" in news else START_SILENCE):
                companion.kill()
        return reports
