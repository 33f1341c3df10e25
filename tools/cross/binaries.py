"""Looks inside 32-bit programs and libraries."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from touchline.runtime.errors import TouchlineError
from touchline.tools.cross.host import OBJDUMP, run
from touchline.tools.cross.sysroot import library_folders


def carry_libraries(binaries: Iterable[Path], sysroot: Path, folder: Path) -> None:
    """Copy into `folder` the libraries that these files need, and those that they need in turn."""
    waiting = list(binaries)
    while waiting:
        headers = run("read the libraries' headers", OBJDUMP, "--private-headers", *waiting)
        waiting = []
        for name in sorted(set(re.findall(r"^\s*NEEDED\s+(\S+)", headers, re.MULTILINE))):
            if not (folder / name).exists():
                found = [each / name for each in library_folders(sysroot) if (each / name).exists()]
                if not found:
                    raise TouchlineError(f"the bundle needs {name}, which its Debian packages do not hold")
                waiting.append(shutil.copy(found[0], folder / name))
