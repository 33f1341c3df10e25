"""The runtime as a process: it runs until it is told to end, and then sits the robot down."""

import gc
import logging
import signal
from collections.abc import Callable

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import Clock
from touchline.runtime.loop import Runtime
from touchline.runtime.settings import Settings


def serve(settings: Settings, clock: Clock, on_ready: Callable[[Runtime], None]) -> None:
    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.INFO)
    signals: list[int] = []
    # SIGHUP: a closed SSH session must not leave the robot walking.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, frame: signals.append(received))
    with open_runtime(settings, clock) as runtime:
        gc.freeze()  # later collections skip all that start-up made, and so stay short
        on_ready(runtime)
        runtime.run(lambda: not signals)
