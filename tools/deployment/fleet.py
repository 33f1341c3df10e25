"""The robots that are being paired or deployed to, and what has become of each."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from touchline.runtime.data.files import write_private
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import TEAM_FILE, Keys, TeamKey, read_team_key
from touchline.tools.client.parallel import at_once
from touchline.tools.deployment import pairing
from touchline.tools.deployment.targets import Target

Report = dict[str, Any]


class Fleet:
    """Keeps a report for each robot. A robot whose report has an "error" is left out from then on."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self._targets = list(targets)
        self.reports: dict[str, Report] = {each.name: {"endpoint": each.endpoint} for each in self._targets}
        for target in self._targets:  # one at a time, as SSH may ask questions
            self._do(Target.log_in, [target])

    def each(self, job: Callable[[Target], Report | None]) -> None:
        self._do(job, [target for target in self._targets if "error" not in self.reports[target.name]])

    def _do(self, job: Callable[[Target], Report | None], targets: list[Target]) -> None:
        for target, outcome in zip(targets, at_once(job, targets), strict=True):
            news = {"error": str(outcome)} if isinstance(outcome, TouchlineError) else outcome
            self.reports[target.name].update(news or {})

    def pair(self, keys: Keys) -> None:
        """Pairs the robots with this computer, and with one another."""
        team = []
        self.each(lambda target: team.append(pairing.pair(keys, target)))
        self.each(lambda target: pairing.introduce(target, team))
        self._share_team_key(keys.folder)

    def revoke(self, name: str, key_folder: Path) -> None:
        """Removes a coach's or a teammate's key. It knows the team key too, so that is replaced."""
        known: set[str] = set()
        self.each(lambda target: known.update(pairing.revoke(target, name)))
        if name not in known:
            names = ", ".join(sorted(known)) or "none"
            cause = f"no coach {name} is paired, nor a teammate; these are: {names}"
            self.each(lambda target: {"error": cause})
        self._share_team_key(key_folder, replace=True)

    def _share_team_key(self, folder: Path, replace: bool = False) -> None:
        """Gives this computer and the robots the newest key that any of them has. Its own wins a tie."""
        found = [read_team_key(folder)]
        self.each(lambda target: found.append(pairing.team_key(target)))
        if len(found) == 1:
            return  # no robot is left to get it
        newest = max(filter(None, found), key=lambda each: each.generation, default=None)
        key = TeamKey.after(newest) if replace or newest is None else newest
        write_private(folder / TEAM_FILE, key.file_text)
        self.each(lambda target: pairing.give_team_key(target, key))
