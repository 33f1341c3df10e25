"""The console's latency from key to bridge, and what four watching consoles cost a simulated robot.

Run from the project's root, with Chromium installed: python -m benchmarks.console
"""

import random
import signal
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, quantiles
from tempfile import TemporaryDirectory
from threading import Event, Thread

from tests.support.console import LAPTOP, ConsoleProcess, chromium, shows, take_over
from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import PERIOD, RealClock
from touchline.runtime.settings import Settings
from touchline.tools.client import Client
from touchline.tools.simulator import SimulatedRobot

PRESSES = 150
CONSOLES, ROUNDS, ROUND_SECONDS = 4, 20, 1.0


class TimedRobot(SimulatedRobot):
    def __init__(self, clock):
        super().__init__(clock)
        self.walking, self.changed_at, self.changed = False, 0.0, Event()
        self.rendering = 0.0

    def sense(self):
        started = time.thread_time()
        senses = super().sense()
        self.rendering = time.thread_time() - started
        return senses

    def act(self, motion):
        if self.walking != (motion.turn > 0):
            self.walking, self.changed_at = not self.walking, time.monotonic()
            self.changed.set()
        super().act(motion)


class Bench(ExitStack):
    """A robot in real time. Each period's processor time goes to `costs[phase]`."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.phase, self.costs = folder, None, defaultdict(list)
        clock, ended = RealClock(), Event()
        self.robot = TimedRobot(clock)
        settings = Settings(listen="tcp://127.0.0.1:*", data_dir=folder / "robot")
        self.runtime = self.enter_context(open_runtime(settings, clock, self.robot))
        thread = Thread(target=self._play, args=[ended])
        thread.start()
        self.callback(thread.join)
        self.callback(ended.set)
        self.browser = self.enter_context(chromium())

    def _play(self, ended):
        while not ended.is_set():
            started = time.thread_time()
            self.runtime.tick()
            ticked = time.thread_time()
            self.runtime.wait()
            tick = ticked - started - self.robot.rendering  # a real robot renders nothing
            self.costs[self.phase].append((tick, time.thread_time() - ticked))

    def open_console(self):
        served = ConsoleProcess(self.folder / "library", "--connect", self.runtime.link.endpoint)
        self.enter_context(served)
        page = self.browser.new_page(viewport=LAPTOP)
        page.goto(served.address)
        page.wait_for_selector("#camera-picture .photo")
        return served.process, page


def key_to_bridge(bench, page):
    """From before the key is handed to Chromium, at a random phase of the tick."""
    take_over(page)
    chance, seconds = random.Random(0), []
    for send in [page.keyboard.down, page.keyboard.up] * PRESSES:
        time.sleep(chance.uniform(0.05, 0.05 + PERIOD))
        bench.robot.changed.clear()
        sent_at = time.monotonic()
        send("q")
        assert bench.robot.changed.wait(5)
        seconds.append(bench.robot.changed_at - sent_at)
    page.keyboard.press(" ")
    shows(page, "#driver", "STOPPED")
    cuts = [1000 * cut for cut in quantiles(seconds, n=100)]
    print(f"key to bridge, {len(seconds)} presses and releases: median {cuts[49]:.1f} ms,", end=" ")
    print(f"95th percentile {cuts[94]:.1f} ms, worst {1000 * max(seconds):.1f} ms")


def cost_of_watching(bench, processes):
    """The dribbler plays, while the consoles are frozen and thawed in turn."""
    with Client(bench.runtime.link.endpoint) as client:
        client.go()
    for phase, order in [("alone", signal.SIGSTOP), ("watched", signal.SIGCONT)] * ROUNDS:
        bench.phase = None
        for process in processes:
            process.send_signal(order)
        time.sleep(0.4)
        bench.phase = phase
        time.sleep(ROUND_SECONDS)
    alone, watched = (
        [1e6 * mean(part) for part in zip(*bench.costs[each], strict=True)] for each in ("alone", "watched")
    )
    print(f"the deciding thread, alone and with {len(processes)} consoles that show the camera:")
    for name, before, after in (
        ("in a tick", alone[0], watched[0]),
        ("between two ticks", alone[1], watched[1]),
        ("in all", sum(alone), sum(watched)),
    ):
        rise, share = after / before - 1, (after - before) / 1e6 / PERIOD
        print(f"  {name:18}{before:6.0f} us {after:6.0f} us  {rise:+6.0%}  ({share:+.2%} of the period)")


def main():
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        process, page = bench.open_console()
        key_to_bridge(bench, page)
        cost_of_watching(bench, [process, *(bench.open_console()[0] for _ in range(CONSOLES - 1))])


if __name__ == "__main__":
    main()
