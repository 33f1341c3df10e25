"""The processors that a robot bundle can be built for."""

from typing import NamedTuple


class Cpu(NamedTuple):
    flags: tuple[str, ...]  # for GCC
    needs: tuple[str, ...]  # as /proc/cpuinfo names them


CPUS = {
    "geode": Cpu(("-march=geode", "-mfpmath=387"), ("cmov", "mmx")),
    "atom": Cpu(("-march=bonnell", "-mfpmath=sse"), ("sse2", "ssse3", "movbe")),
}
