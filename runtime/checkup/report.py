"""A checkup of the robot that some settings describe, from opening it to the written report."""

import json
import platform
import shutil
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from typing import Any

from touchline.runtime import VERSION
from touchline.runtime.assembly import open_bridge
from touchline.runtime.checkup.findings import Finding, Verdict, judge
from touchline.runtime.checkup.operator import Operator
from touchline.runtime.checkup.suite import check_bridge
from touchline.runtime.clock import RealClock
from touchline.runtime.data.files import expanded
from touchline.runtime.data.store import ROBOT, Store
from touchline.runtime.errors import TouchlineError, describe, locate, printable
from touchline.runtime.settings import Settings

LITTLE_SPACE = 20_000_000  # bytes
STORE_CURE = "end the touchline that is running, or name another data folder"
BRIDGE_CURE = "cure that, or check `robot` and [robot_options] in the settings, and run this again"


def check_robot(settings: Settings, operator: Operator | None) -> Generator[Finding, None, None]:
    """Opens and checks the robot. The store comes first: its lock keeps this from a robot that is playing."""
    folder, clock = expanded(settings.data_dir).absolute(), RealClock()
    check, cure = "store", STORE_CURE
    try:
        with ExitStack() as resources:
            if (folder / ROBOT.file_name).exists():
                resources.enter_context(closing(Store(folder)))
            free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
            detail = f"{folder}, {free / 1e6:,.0f} MB free"
            yield judge(check, free > LITTLE_SPACE, detail, "delete old recordings", Verdict.WARNING)
            check, cure = "bridge", BRIDGE_CURE
            bridge = resources.enter_context(closing(open_bridge(settings, clock)))
            yield from check_bridge(bridge, clock, operator, settings.safety)
    except (TouchlineError, OSError) as error:
        yield Finding(check, Verdict.FAILED, describe(error), cure)
    except Exception as error:  # of a user's own bridge
        yield Finding(check, Verdict.FAILED, locate(error), cure)


def _show(finding: Finding) -> None:
    check, verdict, detail, cure, _ = finding
    lines = [f"{verdict if verdict is Verdict.PASSED else verdict.upper():8} {check:24} {detail}"]
    if cure:
        lines.append(f"{'':33} Cure: {cure}")
    print(*map(printable, lines), sep="\n", flush=True)


def _report(settings: Settings, findings: Sequence[Finding], complete: bool) -> dict[str, Any]:
    return {
        "format": "touchline-checkup",
        "version": 1,
        "touchline": VERSION,
        "date": datetime.now().astimezone().isoformat(timespec="seconds"),
        "machine": platform.platform(),
        "robot": settings.robot,
        "complete": complete,
        "passed": complete and all(finding.verdict is not Verdict.FAILED for finding in findings),
        "findings": [finding._asdict() | {"figures": dict(finding.figures)} for finding in findings],
    }


def run_checkup(
    settings: Settings, operator: Operator | None, as_json: bool, report: Path | None = None
) -> bool:
    return present(check_robot(settings, operator), settings, as_json, report)


def present(
    checks: Generator[Finding, None, None], settings: Settings, as_json: bool, report: Path | None = None
) -> bool:
    """Print the findings, and say whether all passed. An interrupted checkup still writes its report."""
    findings: list[Finding] = []
    complete = False
    with ExitStack() as resources:
        # Opened first, so that a wrong path costs no walk. An earlier report is never overwritten.
        file = report and resources.enter_context(report.open("x", encoding="utf-8"))
        try:
            for finding in resources.enter_context(closing(checks)):
                findings.append(finding)
                if not as_json:
                    _show(finding)
            complete = True
        finally:
            document = _report(settings, findings, complete)
            if file:
                json.dump(document, file, indent=2)
    counts = Counter(finding.verdict for finding in findings)
    summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    print(json.dumps(document) if as_json else summary + (f". The report is {report}" if report else ""))
    return bool(document["passed"])


def report_name() -> Path:
    return Path(f"checkup-{datetime.now():%Y%m%d-%H%M%S}.json")
