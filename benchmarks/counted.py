"""The robot's side of instructions.py: it runs in a bundle, under callgrind.

Callgrind writes out a thread's count at each call of getppid. The labels of those counts are printed last.
"""

import gc
import json
import socket
import sqlite3
import sys
import threading
import time
from functools import partial
from os import getppid
from pathlib import Path

import msgpack

from tests.cross.playback import settings_for
from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.field import FIELDS
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.team.broadcast import LOOPBACK, BroadcastRadio
from touchline.runtime.team.formation import TeamSettings
from touchline.runtime.team.signing import OPEN_KEY, SignedRadio

STAGES_EVERY = 13  # ticks; a mark takes callgrind long, and adds about 3,000 instructions
labels = []


def mark(label):
    labels.append(label)
    getppid()


def marked(stage, label):
    def run(*arguments, **options):
        mark("loop")
        result = stage(*arguments, **options)
        mark(label)
        return result

    return run


def await_watcher(runtime):
    while not runtime.link.watched:
        runtime.serve(1.0)


def watched_ticks(runtime):
    """Every tick answers one request for its status, and sleeps twice, as it does when it is watched."""
    await_watcher(runtime)
    ticks(runtime, [(runtime.link.watchers, "publish", "telemetry")], lambda: await_watcher(runtime))


def tick_by_stage(runtime, stages):
    for owner, method, label in stages:
        setattr(owner, method, marked(getattr(owner, method), label))
    mark("not the robot's")
    runtime.tick()
    mark("loop")
    for owner, method, _ in stages:
        delattr(owner, method)
    mark("not the robot's")


def ticks(runtime, own_stages, between=lambda: None, before=lambda tick: None):
    stages = [
        (runtime.agent.vision, "see", "vision"),
        (runtime.world, "update", "world"),
        (runtime.supervisor, "step", "behaviour"),
        *own_stages,
        (runtime.recorder, "end_tick", "recording"),
    ]
    runtime.supervisor.go()
    mark("start")
    for tick in range(runtime.bridge.length):
        before(tick)
        by_stage = tick % STAGES_EVERY == 3
        if by_stage:
            tick_by_stage(runtime, stages)
        else:
            runtime.tick()
        runtime.wait()
        between()
        runtime.serve(0.0)
        mark("link" if by_stage else "whole tick")


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def in_match(settings, start):
    return settings._replace(
        field=FIELDS["spl"],
        behaviour="touchline.runtime.dribbling:HandCodedTeam",
        player=start["player"],
        team=TeamSettings({}, start["formation"], port=free_port()),
        referee=RefereeSettings(start["team"], "127.0.0.1", port=free_port(), return_port=free_port()),
    )


def match_ticks(runtime, settings, start, heard):
    """Nobody watches. The GameController and the teammates speak over loopback, which is not counted."""
    agent, controller = runtime.agent, socket.socket(type=socket.SOCK_DGRAM)
    agent.load(start["state"])
    agent.referee.controller = "127.0.0.1"
    mates = {
        player: SignedRadio(
            BroadcastRadio(LOOPBACK, settings.team.port), OPEN_KEY, start["team"], player, runtime.clock
        )
        for player in start["formation"].values()
    }
    agent.team.radio.send(b"")  # a teammate is believed once it has echoed a message

    def speak(tick):
        for sender, data in heard[tick]:
            if sender is None:
                controller.sendto(data, ("127.0.0.1", settings.referee.port))
            else:
                while mates[sender].receive() is not None:
                    pass
                mates[sender].send(data)
        if heard[tick]:
            mark("not the robot's")

    received = agent.team.received
    stages = [
        (agent.referee, "update", "referee"),
        (agent.team, "listen", "team"),
        (agent.team, "speak", "team"),
    ]
    ticks(runtime, stages, before=speak)
    assert agent.team.received > received and agent.referee.heard > start["time"]
    assert agent.supervisor.running is agent.supervisor.behaviour and agent.last_error is None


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
    settings, clock = settings_for(footage, data_dir), SteppedClock()
    play = edits if mode == "edits" else watched_ticks
    if mode == "match":
        packed, heard = msgpack.unpackb(Path(footage).with_suffix(".heard").read_bytes())
        start = msgpack.unpackb(packed, strict_map_key=False)
        clock.wait_needed(start["time"])
        settings = in_match(settings, start)
        play = partial(match_ticks, settings=settings, start=start, heard=heard)
    with open_runtime(settings._replace(keys=settings.data_dir / "keys"), clock) as runtime:
        gc.freeze()
        print(runtime.link.endpoint, flush=True)
        play(runtime)
        runtime.link.watchers.publish(runtime.telemetry.packed_parts)
        runtime.serve(1.0)
    print(json.dumps({"labels": labels, "memory": Path("/proc/self/status").read_text()}))
