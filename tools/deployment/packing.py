"""What is sent to a robot: a robot bundle, and a release, which joins one to settings and service files."""

import hashlib
import io
import os
import shlex
import tarfile
import threading
import time
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from touchline.runtime.data.files import read_text
from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.manifest import read_manifest
from touchline.runtime.settings import MAX_FILE_BYTES, Settings, read_settings

BOOT_FILES = "run", "restore", "touchline.service", "touchline.init"
_OWN_NAMES = {*BOOT_FILES, "robot.toml", "listen", "bundle"}
_SET_BY_DEPLOY = {
    "listen": "the port is set with --port",
    "data_dir": "a deployed robot's data is in ~/touchline/data",
    "keys": "a deployed robot's keys are in ~/touchline/data/keys",
}


def _open_archive(buffer: io.BytesIO) -> tarfile.TarFile:
    # GNU's format, as old tars know no other with long names.
    return tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=3, format=tarfile.GNU_FORMAT)


def _undated(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mtime = 1_000_000_000  # a robot's clock is often years behind, and tar complains of the future
    return member


class RobotBundle:
    """A robot bundle to send. It is named after its contents, so a robot that has it is not sent it again."""

    def __init__(self, folder: Path) -> None:
        if read_manifest(folder) is None or not (folder / "bin/touchline-robot").is_file():
            raise TouchlineError(f"{folder} is no robot bundle; `touchline bundle` makes one")
        digest = hashlib.sha256()
        for path in sorted(folder.rglob("*")):
            content = path.read_bytes() if path.is_file() else b""
            digest.update(
                f"{path.relative_to(folder)!r} {path.lstat().st_mode} {len(content)}".encode() + content
            )
        self.name, self._folder = digest.hexdigest()[:16], folder
        self._archive, self._lock = b"", threading.Lock()

    def archive(self) -> bytes:
        with self._lock:  # packed once for all robots
            if not self._archive:
                buffer = io.BytesIO()
                with _open_archive(buffer) as archive:
                    archive.add(self._folder.resolve(), ".", filter=_undated)
                self._archive = buffer.getvalue()
            return self._archive


class Release:
    """A robot bundle with one robot's settings, which are checked here, before any robot is touched."""

    def __init__(self, bundle: RobotBundle, config: Path, extras: Sequence[Path], port: int) -> None:
        self.bundle, self._port = bundle, port
        self.name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        self.settings, self._text = read_settings(config), read_text(config, MAX_FILE_BYTES)
        self._files = _files_beside(config, self.settings, self._text, extras)

    def archive(self, account: str) -> bytes:
        boot = resources.files("touchline.runtime") / "boot"
        texts = {
            name: (boot / name).read_text().replace("@ACCOUNT@", shlex.quote(account)) for name in BOOT_FILES
        }
        texts |= {"robot.toml": self._text, "listen": f"tcp://0.0.0.0:{self._port}\n"}
        buffer = io.BytesIO()
        with _open_archive(buffer) as archive:
            for name, text in texts.items():
                member = _undated(tarfile.TarInfo(name))
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
            link = _undated(tarfile.TarInfo("bundle"))
            link.type, link.linkname = tarfile.SYMTYPE, f"../../bundles/{self.bundle.name}"
            archive.addfile(link)
            archive.dereference = True
            for place, path in self._files.items():
                archive.add(path, str(place), filter=_undated)
        return buffer.getvalue()


def require_own_numbers(releases: Mapping[str, Release]) -> None:
    """Two robots with one number would obey each other's penalties and orders."""
    wearers: dict[tuple[int | None, int], str] = {}
    for name, release in releases.items():
        referee, player = release.settings.referee, release.settings.player
        if not (referee or release.settings.team):
            continue
        if (first := wearers.setdefault((referee and referee.team, player), name)) != name:
            raise TouchlineError(
                f"{first} and {name} would both be player {player}: give each its own settings, "
                "with {name} in the path of --config"
            )


def _files_beside(config: Path, settings: Settings, text: str, extras: Sequence[Path]) -> dict[Path, Path]:
    """Each file's path here, by its place in the release."""
    written = tomllib.loads(text)
    for key, instead in _SET_BY_DEPLOY.items():
        if key in written:
            raise TouchlineError(f"{config}: leave out '{key}'; {instead}")
    if settings.simulated:
        raise TouchlineError(f'{config} must name the kind of robot, such as robot = "nao"')
    files = [(Path(path.absolute().name), path) for path in extras]
    if settings.colours:
        settings.colours.read()
        files.append((Path(written["colours"]["file"]), settings.colours.file))
    placed: dict[Path, Path] = {}
    for place, path in files:
        if not place.parts or {"/", "~", ".."} & {*place.parts}:
            raise TouchlineError(f"{path} must be given by a path from {config.parent}, and lie inside it")
        if place.parts[0] in _OWN_NAMES:
            raise TouchlineError(f"rename {path}: a release has its own '{place.parts[0]}'")
        if placed.setdefault(place, path).resolve() != path.resolve():
            raise TouchlineError(f"{placed[place]} and {path} would both be {place} on the robot")
    return placed
