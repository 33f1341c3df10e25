"""Does one job on several robots, so that one that is switched off does not hold up the others."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import Keys
from touchline.tools.deployment import pairing
from touchline.tools.deployment.targets import Target

Report = dict[str, Any]


class Fleet:
    """Keeps a report for each robot. A robot whose report has an "error" is left out from then on."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self._targets = list(targets)
        self.reports: dict[str, Report] = {each.name: {"endpoint": each.endpoint} for each in self._targets}
        for target in self._targets:  # one at a time, as SSH may ask questions
            self._attempt(lambda target: target.run("true") and None, target)

    def each(self, job: Callable[[Target], Report | None]) -> None:
        with ThreadPoolExecutor(len(self._targets)) as pool:
            list(pool.map(lambda target: self._attempt(job, target), self._targets))

    def _attempt(self, job: Callable[[Target], Any], target: Target) -> None:
        report = self.reports[target.name]
        try:
            if "error" not in report:
                report.update(job(target) or {})
        except (TouchlineError, OSError) as error:
            report["error"] = str(error)

    def pair(self, keys: Keys) -> None:
        """With this computer, and with one another."""
        team = []
        self.each(lambda target: team.append(pairing.pair(keys, target)))
        self.each(lambda target: pairing.introduce(target, team))
