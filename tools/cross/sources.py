"""The sources that a robot bundle is built from. An installed touchline holds them as a checkout does."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD_FILES = ("setup.py", "pyproject.toml", "README.md", "LICENSE")
KERNEL_PATTERNS = ("*.pyx", "*.pxd", "*.h", "*.hpp", "*.c", "*.cpp")


def robot_folders() -> list[Path]:
    return [ROOT / "ext", ROOT / "runtime", *sorted(ROOT.glob("*_bridge"))]
