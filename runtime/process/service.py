"""The runtime as a process: it runs until it is told to end, and then sits the robot down."""

import gc
import logging
import sys
from collections.abc import Callable
from contextlib import suppress

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import Clock, RealClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.process.log import BackgroundLog
from touchline.runtime.process.shutdown import Interrupted, Shutdown
from touchline.runtime.process.watchdog import Watchdog
from touchline.runtime.settings import Settings

# A tick lets go of the interpreter about ten times. While another thread compiles a behaviour bundle,
# Python's own 5 ms for getting it back would add up to more than the tick's period.
SWITCH_INTERVAL = 0.0005  # s


def serve(settings: Settings, clock: Clock, on_ready: Callable[[Runtime], None]) -> None:
    layout = "%(asctime)s %(levelname)s: %(message)s"
    logging.basicConfig(format=layout, datefmt="%H:%M:%S", level=logging.INFO, handlers=[BackgroundLog()])
    shutdown, watchdog = Shutdown(), Watchdog(RealClock())

    def carry_on() -> bool:
        if shutdown.asked:
            watchdog.stopping()
            return False
        watchdog.feed()
        return True

    with suppress(Interrupted), open_runtime(settings, clock) as runtime:
        gc.freeze()  # later collections skip all that start-up made, and so stay short
        sys.setswitchinterval(SWITCH_INTERVAL)
        shutdown.watch(lambda: runtime.world.now)
        on_ready(runtime)
        watchdog.ready()
        try:
            runtime.run(carry_on)
        finally:
            shutdown.watch(None)  # closing a bridge takes its time
