"""What a robot bundle says about itself, and whether this processor can run it."""

import json
import re
from pathlib import Path
from typing import Annotated, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.data.files import read_text
from touchline.runtime.errors import TouchlineError

MANIFEST = "bundle.json"
FORMAT, FORMAT_VERSION = "touchline-robot-bundle", 1
MAX_BYTES = 4096


class Manifest(NamedTuple):
    format: Annotated[str, schema.text()]
    version: Annotated[int, schema.anything]
    touchline: Annotated[str, schema.text()]
    cpu: Annotated[str, schema.text()]
    needs: Annotated[list[str], schema.list_of(schema.text(), 64)]  # processor flags


def read_manifest(folder: Path) -> Manifest | None:
    """The manifest of a robot bundle, or None if the folder is none."""
    path = folder / MANIFEST
    if not path.exists():
        return None
    try:
        document = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise TouchlineError(f"{path} is damaged: {error}", "invalid") from None
    schema.check_format(document, FORMAT, FORMAT_VERSION, str(path))
    return schema.named(Manifest)(document, str(path))


def check_processor(manifest: Manifest | None) -> str:
    """Names the processor, or refuses one on which the kernels would die of an illegal instruction."""
    facts: dict[str, str] = dict(
        re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    )
    name = facts.get("model name", "unnamed")
    if manifest is None:
        return name
    if lacking := [flag for flag in manifest.needs if flag not in facts.get("flags", "").split()]:
        raise TouchlineError(
            f"this robot bundle was built with --cpu {manifest.cpu}, and the processor ({name}) "
            f"lacks {', '.join(lacking)}. A bundle built with --cpu geode asks for the least"
        )
    return f"{name}; the robot bundle was built with --cpu {manifest.cpu}"
