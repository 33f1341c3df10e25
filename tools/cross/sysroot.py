"""Debian 12's 32-bit packages, unpacked: what the kernels are compiled against, and what a bundle carries."""

import os
from pathlib import Path
from urllib.parse import unquote

from touchline.tools.cross.host import KEYRING, run

# Debian 13 needs SSE2, which a Geode lacks.
SOURCES = (
    "deb http://deb.debian.org/debian bookworm main",
    "deb http://deb.debian.org/debian-security bookworm-security main",
)
PACKAGES = "python3,libpython3-dev,python3-zmq,python3-msgpack,libc6-dev,libstdc++-12-dev,base-files"
PYTHON = "python3.11"
ARCHITECTURE = "i386-linux-gnu"
PACKAGE_LIST = "packages.txt"


def fetch_sysroot(folder: Path) -> None:
    # Only unpacking runs no package's script, so it needs no root and cannot touch the host.
    run(
        "download Debian's 32-bit packages",
        "mmdebstrap",
        "--variant=extract",
        "--mode=chrootless",
        "--skip=check/chrootless,essential/unlink,cleanup/apt/cache",
        "--architectures=i386",
        f"--keyring={KEYRING}",
        f"--include={PACKAGES}",
        "bookworm",
        folder,
        *SOURCES,
    )
    archives = sorted(folder.glob("var/cache/apt/archives/*.deb"))
    names = (" ".join(unquote(archive.name).split("_")[:2]) for archive in archives)
    (folder / PACKAGE_LIST).write_text("".join(f"{name}\n" for name in names))
    for archive in archives:
        archive.unlink()
    for link in [path for top in ("lib", "usr") for path in (folder / top).rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():  # it would lead to the host's file
            link.unlink()
            link.symlink_to(os.path.relpath(folder / target.relative_to("/"), link.parent))


def library_folders(sysroot: Path) -> list[Path]:
    return [sysroot / "lib" / ARCHITECTURE, sysroot / "usr/lib" / ARCHITECTURE]
