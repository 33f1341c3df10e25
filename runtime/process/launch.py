"""From a command line to a running robot: what `touchline run` and `touchline-robot` share."""

import json
import sys
from pathlib import Path
from typing import Any

from touchline.runtime.clock import Clock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.process.service import serve
from touchline.runtime.settings import Settings, read_settings


def chosen_settings(config: Path | None, **options: Any) -> Settings:
    """The settings of a file and a command line. The options that were given outrank the file."""
    sys.path.append(str(Path.cwd()))  # for a user's own bridge or behaviour
    settings = Settings() if config is None else read_settings(config)
    settings = settings._replace(**{name: value for name, value in options.items() if value is not None})
    if ":" not in settings.robot:
        settings = settings._replace(robot=settings.robot.lower())
    if settings.simulated and settings.data_dir == Settings().data_dir:
        # A real robot that is run from this laptop must not play what was tried in a simulation.
        settings = settings._replace(data_dir=settings.data_dir / settings.robot.rpartition(":")[2])
    return settings


def launch(settings: Settings, clock: Clock, as_json: bool) -> None:
    def announce(runtime: Runtime) -> None:
        endpoint = runtime.link and runtime.link.endpoint
        report = {"listen": endpoint, "robot": settings.robot, "data_dir": str(settings.data_dir)}
        advice = f"Listening on {endpoint}. Use `touchline teleop` or `touchline go` to start playing."
        print(json.dumps(report) if as_json else advice, flush=True)

    serve(settings, clock, announce)
