"""The robot's side of instructions.py: it runs in a bundle, under callgrind.

Callgrind writes out a thread's count at each call of getppid. The labels of those counts are printed last.
"""

import gc
import json
import sqlite3
import sys
import threading
import time
from os import getppid

from tests.cross.playback import settings_for
from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock

STAGES_EVERY = 13  # ticks; a mark takes callgrind long, and adds about 3,000 instructions
labels = []


def mark(label):
    labels.append(label)
    getppid()


def marked(stage, label):
    def run(*arguments):
        mark("loop")
        result = stage(*arguments)
        mark(label)
        return result

    return run


def ticks(runtime):
    """Every tick answers one request for its status, and sleeps twice, as it does when it is watched."""
    stages = [
        (runtime.agent.vision, "see", "vision"),
        (runtime.world, "update", "world"),
        (runtime.supervisor, "step", "behaviour"),
        (runtime.link, "publish", "telemetry"),
        (runtime.recorder, "end_tick", "recording"),
    ]
    while not runtime.link.watched:
        runtime.serve(1.0)
    runtime.supervisor.go()
    mark("start")
    for tick in range(runtime.bridge.length):
        by_stage = tick % STAGES_EVERY == 3
        for owner, method, label in stages if by_stage else ():
            setattr(owner, method, marked(getattr(owner, method), label))
        runtime.tick()
        for owner, method, _ in stages if by_stage else ():
            delattr(owner, method)
        if by_stage:
            mark("loop")
        runtime.wait()
        while not runtime.link.watched:
            runtime.serve(1.0)
        runtime.serve(0.0)
        mark("link" if by_stage else "whole tick")


def edits(runtime):
    """Counts each turn of the deciding thread, and each stretch in which another keeps the interpreter."""
    due = 0.0

    def mark_if_due(frame, event, argument):
        nonlocal due
        if time.thread_time() > due:
            getppid()
            due = time.thread_time() + 0.015  # s, by which a stretch may be overstated: 1 to 2 million

    threading.setprofile(mark_if_due)
    mark("start")
    while runtime.supervisor.reason == "waiting for go":  # until the coach says stop
        runtime.serve(1.0)
        mark("turn")


def connect_visibly(*arguments, connect=sqlite3.connect, **options):
    """SQLite works without the interpreter. The callback shows that to `mark_if_due`."""
    connection = connect(*arguments, **options)
    connection.set_progress_handler(lambda: 0, 200)
    return connection


if __name__ == "__main__":
    mode, footage, data_dir = sys.argv[1:]
    if mode == "edits":
        sqlite3.connect = connect_visibly
    settings = settings_for(footage, data_dir)
    with open_runtime(settings._replace(keys=settings.data_dir / "keys"), SteppedClock()) as runtime:
        gc.freeze()
        print(runtime.link.endpoint, flush=True)
        {"ticks": ticks, "edits": edits}[mode](runtime)
        runtime.link.publish(dict)
        runtime.serve(1.0)
    print(json.dumps(labels))
