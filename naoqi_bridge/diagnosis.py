"""What `touchline doctor` says about NAOqi, from the companion's reports."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from touchline.naoqi_bridge.options import NaoOptions
from touchline.naoqi_bridge.posture import Health
from touchline.runtime.checkup.findings import Finding, Verdict, judge

KNOWN_VERSIONS = ("1.14.", "2.1.", "2.8.")


def diagnose(options: NaoOptions, python: str, news: Mapping[str, Any]) -> Iterator[Finding]:
    warn = partial(judge, otherwise=Verdict.WARNING)
    if "version" not in news:
        return  # the fault says why
    yield warn(
        "NAOqi",
        news["version"].startswith(KNOWN_VERSIONS),
        f"{news['version']} at {options.host}:{options.port}, through {python}",
        "touchline follows the manuals of 1.14, 2.1 and 2.8; run `touchline checkup` before you trust it",
    )
    if "levels" in news:
        refused = news["refused"]
        levels = [
            f"{name} = {level}" for name, level in sorted(news["levels"].items()) if name not in refused
        ]
        yield warn(
            "camera settings",
            not refused,
            "fixed at " + (", ".join(levels) or "nothing") + "".join(f"; {name} refused" for name in refused),
            "this camera lacks that setting or its value is out of range; docs/nao.md has the ranges",
        )
    if "health" in news:
        thermometers, has_battery = news["thermometers"], news["has_battery"]
        yield warn(
            "sensors",
            has_battery and thermometers > 0,
            f"{thermometers} joint temperatures, {'a' if has_battery else 'no'} battery gauge",
            "touchline cannot rest the robot in time without them: check the battery's seat and restart it",
        )
        lively = Health(*news["health"]).lively
        detail = "on; touchline switches it off when it runs, and the robot may crouch" if lively else "off"
        yield Finding("Autonomous Life", Verdict.PASSED, detail)
