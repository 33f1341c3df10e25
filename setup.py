"""Maps the top-level folders into the `touchline` package and builds the kernels in ext/."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from pybind11.setup_helpers import Pybind11Extension
from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

FOLDERS = ["ext", "runtime", "naoqi_bridge", "darwin_bridge", "tools"]
KERNELS = Path("ext")
LINUX_ONLY = {"darwin_cycle", "v4l2"}
HEADERS = [str(path) for pattern in ("*.h", "*.hpp") for path in sorted(KERNELS.rglob(pattern))]
# No fused multiply-add, so that every CPU rounds alike and a robot decides as the laptop does.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True}


def kernel(kind: type[Extension], name: str, source: Path) -> Extension:
    return kind(
        f"touchline.ext.{name}",
        [str(source)],
        include_dirs=[str(KERNELS)],
        depends=[header for header in HEADERS if ("darwin" in header) == ("darwin" in name)],
        extra_compile_args=list(FLAGS),
    )


class BuildWithSources(build_py):
    """An installed touchline keeps what `touchline bundle` needs to compile the kernels for a robot."""

    def run(self) -> None:
        super().run()
        parts = [path for path in KERNELS.rglob("*.*") if path.suffix not in (".so", ".py", ".pyc")]
        for source in [*map(Path, ("setup.py", "pyproject.toml", "README.md", "LICENSE")), *parts]:
            target = Path(self.build_lib, "touchline", source)
            self.mkpath(str(target.parent))
            self.copy_file(str(source), str(target))


sources = [
    path for path in sorted(KERNELS.iterdir()) if sys.platform == "linux" or path.stem not in LINUX_ONLY
]
cython_kernels = [kernel(Extension, path.stem, path) for path in sources if path.suffix == ".pyx"]
cpp_kernels = [kernel(Pybind11Extension, path.stem, path) for path in sources if path.suffix == ".cpp"]

setup(
    package_dir={f"touchline.{folder}": folder for folder in FOLDERS},
    packages=[
        f"touchline.{package}"
        for package in find_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)])
    ],
    package_data={"": ["py.typed", "*.pyi", "boot/*", "*.sh", "page/*", "ball.*"]},
    include_package_data=False,
    ext_modules=cythonize(
        cython_kernels, build_dir="build/cython", include_path=[str(KERNELS)], compiler_directives=DIRECTIVES
    )
    + cpp_kernels,
    cmdclass={"build_py": BuildWithSources},
    options={"build_ext": {"parallel": 2}},
)
