"""Loads the code that settings name as `module:name`. A mistake in it is told in one line."""

import inspect
import pkgutil
import re
from typing import Any

from touchline.runtime.errors import TouchlineError, locate

_EXTRA_OF = {"mujoco": "darwin-emulator"}


def find(path: str, /, *arguments: object, **options: object) -> Any:
    """The class or function that `path` stands for, if it takes such arguments."""
    if not re.fullmatch(r"[\w.]+(?<!\.py):[\w.]+", path):
        raise TouchlineError(f"cannot use {path}: write module:name, such as keeper:Keeper for keeper.py")
    module = path.partition(":")[0]
    try:
        pkgutil.resolve_name(f"{module}:")
    except ModuleNotFoundError as error:
        extra = _EXTRA_OF.get(error.name or "")
        cure = f"; in touchline's clone, run pip install '.[{extra}]'" if extra else ""
        raise TouchlineError(f"cannot use {path}: {error}{cure}") from error
    except SyntaxError as error:  # it names its own line
        raise TouchlineError(f"cannot use {path}: {error}") from error
    except Exception as error:
        raise TouchlineError(f"cannot use {path}: {locate(error)}") from error
    try:
        kind = pkgutil.resolve_name(path)
        inspect.signature(kind).bind(*arguments, **options)
    except (AttributeError, ValueError, TypeError) as error:
        raise TouchlineError(f"cannot use {path}: {error}") from error
    return kind


def make(path: str, /, *arguments: object, **options: object) -> Any:
    kind = find(path, *arguments, **options)
    try:
        return kind(*arguments, **options)
    except TouchlineError:
        raise
    except Exception as error:
        raise TouchlineError(f"cannot use {path}: {locate(error)}") from error


def require(made: object, path: str, role: str, *attributes: str) -> None:
    if lacking := [name for name in attributes if not hasattr(made, name)]:
        raise TouchlineError(f"cannot use {path} as a {role}: it has no {', '.join(lacking)}")
