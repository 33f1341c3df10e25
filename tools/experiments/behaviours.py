"""What a robot plays in a trial: a controller, and what it was taught. It travels whole to any worker."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import AnyCorrection, Corrections
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import Settings
from touchline.runtime.skills import Skill, Status
from touchline.runtime.world import World
from touchline.tools.files.corrections import read_corrections
from touchline.tools.files.folders import DEFAULT_LIBRARY
from touchline.tools.library.exchange import import_automata
from touchline.tools.library.folders import SUFFIX
from touchline.tools.library.formats import LIBRARY
from touchline.tools.library.library import Library

log = logging.getLogger(__name__)

HAND_CODED = "hand-coded"
STILL = f"{__name__}:Still"
KINDS = f"{HAND_CODED}, still, an automaton, CORRECTIONS.json or module:Class"

Controller = Callable[[Corrections], Skill]


class Still(Skill):
    """Stands where it is."""

    def __init__(self, corrections: Corrections) -> None:
        pass

    def step(self, world: World, motion: Motion) -> Status:
        return Status.RUNNING


class Behaviour(NamedTuple):
    """`Behaviour()` is the hand-coded player."""

    name: str = HAND_CODED
    controller: Controller | str = Settings().behaviour  # a class, or module:Class
    bundle: bytes = b""  # from `Library.bundle`; it plays in the controller's place
    corrections: Sequence[AnyCorrection] = ()  # oldest first
    matching: Mapping[str, Any] = {}  # the match settings that differ from the defaults

    @staticmethod
    def of(
        given: "BehaviourLike", library: Path | str = DEFAULT_LIBRARY, folder: Path = Path()
    ) -> "Behaviour":
        """From a class, or from text as the commands take it. Files are looked for in `folder`."""
        if isinstance(given, Behaviour):
            return given
        if callable(given):
            return Behaviour(getattr(given, "__name__", "own controller"), _importable(given) or given)
        if not isinstance(given, (str, Path)) or not (text := str(given).strip()):
            raise schema.invalid("a behaviour", KINDS, given)
        fields: dict[str, Any] = {}
        for part in [text] if (folder / text).is_file() else text.split("+"):
            found = _fields_of(part.strip(), expanded(library), folder)
            if twice := sorted(fields.keys() & found.keys()):
                raise TouchlineError(f"'{text}' gives the {twice[0]} twice", "invalid")
            fields |= found
        return Behaviour(text, **fields)


BehaviourLike = Behaviour | Controller | Path | str


def _importable(controller: Any) -> str | None:
    """Its module:Class, if another process could load that, as the replay of a recording does."""
    module, name = getattr(controller, "__module__", "__main__"), getattr(controller, "__qualname__", "<>")
    return (
        None
        if module == "__main__" or "<" in name or not isinstance(controller, type)
        else f"{module}:{name}"
    )


def _fields_of(text: str, library: Path, folder: Path) -> dict[str, Any]:
    if re.fullmatch("hand[-_ ]?coded", text.lower()):
        return {}
    if text.lower() == "still":
        return {"controller": STILL}
    root, at, source = text.partition("@")
    if at and not (folder / text).is_file():
        return {"bundle": _bundle(root, folder / expanded(source))}
    if text.lower().endswith(".json") or "/" in text:
        corrections, matching = read_corrections(folder / expanded(text))
        return {"corrections": corrections, "matching": matching}
    if ":" in text or text.endswith(".py"):
        return {"controller": text}
    try:
        return {"bundle": _bundle(text, library)}
    except TouchlineError as error:
        raise TouchlineError(f"cannot play '{text}': {error}. A behaviour is {KINDS}", error.code) from None


def _bundle(root: str, source: Path) -> bytes:
    """`source` is a library's folder, or a file or folder that was exported from one."""
    is_library = (source / LIBRARY.file_name).is_file()
    if not is_library and (source.is_file() or any(source.glob(f"*{SUFFIX}"))):
        with TemporaryDirectory(prefix="touchline-") as folder, Library(folder) as library:
            import_automata(library, source)
            return _saved(library, root)
    if not is_library:
        raise TouchlineError(f"there is no library at {source}")
    with Library(source) as library:
        return _saved(library, root)


def _saved(library: Library, root: str) -> bytes:
    bundle = library.bundle(root)
    for name in library.family(parse_call(root).name):
        if library.entry(name).unsaved:
            log.warning("'%s' has changes that are not saved, and plays without them", name)
    return bundle
