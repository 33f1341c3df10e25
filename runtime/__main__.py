"""`touchline-robot`: the runtime's command on a robot, which has none of the laptop's libraries."""

import argparse
import sys
from pathlib import Path
from typing import Any

from touchline.runtime import VERSION
from touchline.runtime.clock import RealClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.manifest import check_processor, read_manifest


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "touchline-robot",
        description="Run a robot until Ctrl-C. It stands still until it is told to go.",
        epilog="Exit codes: 0 done, 1 failed or refused, 2 wrong usage.",
    )
    add = parser.add_argument
    add("--config", type=Path, metavar="FILE", help="a TOML settings file; options outrank it")
    add("--robot", metavar="NAME", help="nao, darwin, or your own bridge as module:Class")
    add("--listen", metavar="ENDPOINT", help="where coaches connect")
    add("--data-dir", type=Path, metavar="DIR", help="where what is taught is kept")
    add("--behaviour", metavar="MODULE:CLASS", help="your own controller in place of the dribbler")
    add("--json", action="store_true", help="print the result as JSON")
    add("--version", action="version", version=VERSION)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--self-test", action="store_true", help="check this computer and time a tick; opens no device")
    instead("--doctor", action="store_true", help="check the robot's devices without moving it")
    instead("--checkup", action="store_true", help="test senses, head, walk and kicks, after asking")
    return parser


def _run(self_test: bool, doctor: bool, checkup: bool, json: bool, **options: Any) -> bool:
    processor = check_processor(read_manifest(Path(sys.prefix)))

    # Only now may kernels be loaded. A robot that plays has no memory to spare for the checks.
    from touchline.runtime.process.launch import chosen_settings, launch

    settings = chosen_settings(**options)
    if not (self_test or doctor or checkup):
        launch(settings, RealClock(), json)
        return True

    from touchline.runtime.checkup import Person
    from touchline.runtime.checkup.computer import check_computer
    from touchline.runtime.checkup.report import present, report_name, run_checkup

    if self_test:
        return present(check_computer(settings, processor), settings, json)
    return (
        run_checkup(settings, Person(), json, report_name()) if checkup else run_checkup(settings, None, json)
    )


if __name__ == "__main__":
    try:
        sys.exit(not _run(**vars(_parser().parse_args())))
    except (TouchlineError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Aborted!")
