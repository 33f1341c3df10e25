"""Looks inside 32-bit programs and libraries."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from touchline.runtime.errors import TouchlineError
from touchline.tools.cross.host import OBJDUMP, run
from touchline.tools.cross.sysroot import library_folders

# What compilers emit for later x86 processors. An emulator of the Geode runs the first three all the same.
BEYOND_GEODE = re.compile(
    r"\b(nop[lw]|endbr32|fisttp|movbe|movnti|popcnt|lzcnt|crc32|[lm]fence|fxsave|fxrstor|(ld|st)mxcsr"
    r"|pshufb|palignr|pabs|psign|phadd|phsub|pmaddubsw|pmulhrsw|pmuludq|paddq|psubq)|%[xyz]mm"
)


def beyond_geode(binary: Path) -> list[str]:
    """The instructions in this file that a Geode lacks."""
    listing = run(f"disassemble {binary.name}", OBJDUMP, "--disassemble", "--no-show-raw-insn", binary)
    instructions = re.findall(r"^ *[0-9a-f]+:\t([^<\n]*)", listing, re.MULTILINE)
    return [each for each in instructions if BEYOND_GEODE.search(each)]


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
