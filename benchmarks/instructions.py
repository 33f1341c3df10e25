"""Instructions and memory of the 32-bit bundles. Run as `python -m benchmarks.instructions --help`.

Callgrind counts the whole runtime on recorded 320x240 frames, under a ten-level automaton, while a coach
watches every tick over an encrypted link. `--only match` counts a player of a match, with its referee and
team, and with `--data` adds the DARwIn-OP's bridge. The counts leave out the Linux kernel.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from statistics import mean, quantiles

import click

from benchmarks import callgrind
from benchmarks.darwin_cycle import count_bridge
from benchmarks.match_footage import film_match
from tests.cross.filming import film_real_frames, film_simulation, ten_levels
from tests.support.rigs import ROOT, Rig
from touchline.ext import darwin_cycle
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.clock import PERIOD
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.tools.bench.inputs import random_corrections
from touchline.tools.client import Client, connection
from touchline.tools.cross.cpus import CPUS
from touchline.tools.cross.robot_bundle import make_robot_bundle

COUNTED = "-B", "-S", "-m", "benchmarks.counted"
PATIENCE = 3600.0  # s
connection.FIRST_RETRY = 15.0  # s; a retry is counted, but a link that callgrind let drop needs one


def teach(folder, corrections, automata=True):
    with Rig(folder, "touchline.runtime.dribbling:Dribbler") as rig:
        if automata:
            rig.client.install(ten_levels())
        rig.client.import_corrections(random_corrections(corrections))


@contextmanager
def coach_of(command, data_dir, **environment):
    """Starts a robot that prints where it listens, and pairs with it."""
    robot, coach = Keys.make(data_dir / "keys"), Keys.make(data_dir / "coach")
    robot.trust(Role.COACH, Peer("coach", coach.own.public))
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE) as process:
        try:
            endpoint = re.search(r"tcp://[\d.]+:\d+", process.stdout.readline().decode())[0]
            coach.trust(Role.ROBOT, Peer("robot", robot.own.public, endpoint))
            with Client("robot", PATIENCE, coach.folder) as client:
                yield client, process
        finally:
            process.kill()


def count(cpu, bundle, mode, footage, taught, act, keep=None):
    """The labels, and each thread's counts between marks. The deciding thread's come first."""
    with tempfile.TemporaryDirectory() as scratch:
        data_dir, output = shutil.copytree(taught, Path(scratch, "data")), Path(scratch, "callgrind")
        command = [*callgrind.python(bundle, output), *COUNTED, mode, footage, data_dir]
        with coach_of(command, data_dir, PYTHONHASHSEED="0", **callgrind.environment(cpu)) as (
            client,
            process,
        ):
            act(client)
            labels = json.loads(process.stdout.read())["labels"]
            process.wait()
        threads = callgrind.counts_by_thread(output)
        if keep:
            shutil.move(output, keep)
            keep.with_suffix(".labels").write_text(json.dumps(labels))
    return labels, threads


def print_ticks(cpu, bundle, footage, length, taught, keep):
    def watch(client):
        statuses = [client.watch() for _ in range(length + 1)][:-1]
        assert all(len(status["automata"]["path"]) == 10 for status in statuses)

    mode, act = ("match", lambda client: None) if footage.name == "match" else ("ticks", watch)
    labels, (deciding, *others) = count(cpu, bundle, mode, footage, taught, act, keep)
    stages, tick = defaultdict(list), Counter()
    for label, instructions in list(zip(labels, deciding, strict=False))[1:]:
        if label != "not the robot's":
            tick[label] += instructions
        if label in ("link", "whole tick"):
            for stage, total in tick.items():
                stages[stage].append(total)
            tick.clear()
    background = sum(map(sum, others)) / length  # encryption and the disk, with their start-up
    stages["other threads"] = [background] * length
    stages["whole tick"] = [each + background for each in stages.pop("whole tick")]
    print(f"\n{f'{cpu}, {length} {footage.name} frames':36}{'mean':>11}{'95%':>11}{'most':>11}")
    for stage, counts in stages.items():
        high = quantiles(counts, n=20, method="inclusive")[-1]
        print(f"  {stage:34}{mean(counts):11,.0f}{high:11,.0f}{max(counts):11,.0f}", flush=True)
    return stages["whole tick"]


def print_with_bridge(bundle, files, ticks):
    """The bridge is counted by itself, so the last sum is of worst cases that need not come together."""
    counts, per_tick = (
        count_bridge(bundle, files / "darwin_op.xml", files / "motion_4096.bin"),
        PERIOD / darwin_cycle.PERIOD,
    )
    rows = {f"DARwIn-OP: {call}": (mean(counts[call]), max(counts[call])) for call in ("sense", "act")}
    walking = counts["cycle, walking"]
    rows["its motion cycles, walking"] = mean(walking) * per_tick, max(walking) * ceil(per_tick)
    rows["in all"] = tuple(map(sum, zip((mean(ticks), max(ticks)), *rows.values(), strict=True)))
    for name, (usual, most) in rows.items():
        print(f"  {name:34}{usual:11,.0f}{most:22,.0f}", flush=True)


def large_bundle(automata, states):
    """About 450 kB, near the limit, in so many automata of so many states."""
    tests = 8000 // (automata * states)
    names = [f"stand #{number}" for number in range(states)]
    tree = []
    for place in range(0, 2 * tests, 2):
        test = {
            "feature": 0,
            "at_most": -1.0 - place,
            "yes": place + 1,
            "no": place + 2,
            "missing": place + 1,
        }
        tree += [test, {"to": "start"}]
    trees = dict.fromkeys(names, [*tree, {"to": names[0]}])  # noqa: RUF024
    shared = {"parameters": [], "features": [{"name": "battery", "kind": "continuous"}], "trees": trees}
    return pack_bundle(
        "a0", [shared | {"name": f"a{n}", "states": ["start", *names]} for n in range(automata)]
    )


def print_edits(cpu, bundle, footage, taught, keep):
    def edit_corrections(client):
        client.import_corrections(random_corrections(200, seed=1))
        client.disable(None)
        client.enable(None)
        client.undo()
        client.stop()

    def swap_bundles(client):
        for data in (large_bundle(1, 32), large_bundle(250, 4), ten_levels()):
            client.install(data)
        client.stop()

    print(f"\n{f'{cpu}, longest hold on the loop':36}{'deciding':>11}{'others':>11}")
    for act in (swap_bundles, edit_corrections):
        name = act.__name__.replace("_", " ")
        _, (deciding, *others) = count(
            cpu, bundle, "edits", footage, taught, act, keep and keep / act.__name__
        )
        # A thread's last count runs to its end, and only the store's thread has any before that.
        held = max(instructions for counts in others for instructions in counts[:-1])
        print(f"  {name:34}{max(deciding[1:-1]):11,}{held:11,}", flush=True)


def peak_megabytes(status):
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def print_match_memory(cpu, bundle, footage, taught):
    with tempfile.TemporaryDirectory() as scratch:
        data_dir = shutil.copytree(taught, Path(scratch, "data"))
        command = [*callgrind.plain_python(bundle), *COUNTED, "match", footage, data_dir]
        with coach_of(command, data_dir) as (_, process):
            peak = peak_megabytes(json.loads(process.stdout.read())["memory"])
    print(f"\n{cpu}: at most {peak:.1f} MB resident in a match", flush=True)


def print_memory(cpu, bundle, footage, length, taught):
    with tempfile.TemporaryDirectory() as scratch:
        data_dir, config = shutil.copytree(taught, Path(scratch, "data")), Path(scratch, "robot.toml")
        config.write_text(
            f'robot = "tests.cross.playback:Footage"\nlisten = "tcp://127.0.0.1:*"\n'
            f'data_dir = "data"\nkeys = "data/keys"\n[robot_options]\npath = "{footage}"\n'
        )
        with coach_of([bundle / "bin/touchline-robot", "--config", config], data_dir) as (client, process):
            client.go()
            while client.watch()["tick"] < length:
                pass
            peak = peak_megabytes(Path(f"/proc/{process.pid}/status").read_text())
    size = sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file())
    print(f"\n{cpu}: {size / 1e6:.1f} MB on disk, at most {peak:.1f} MB resident", flush=True)


@click.command()
@click.option("--cpu", "cpus", multiple=True, default=list(CPUS), type=click.Choice(list(CPUS)))
@click.option("--only", type=click.Choice(["memory", "ticks", "match", "edits"]))
@click.option("--ticks", default=900, help="Simulated frames to record.")
@click.option(
    "--data",
    envvar="TOUCHLINE_TEST_DATA",
    type=Path,
    help="The folder of real frames and the DARwIn-OP's files.",
)
@click.option("--keep", type=Path, help="A folder for callgrind's files.")
def main(cpus, only, ticks, data, keep):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulated, lengths = folder / "simulated", {folder / "simulated": ticks, folder / "spl": ticks}
        for footage in lengths:
            film_simulation(footage, ticks)
        if data:
            lengths[folder / "real"] = film_real_frames(folder / "real", data, repeats=15)
        teach(folder / "taught", 63)
        if only in (None, "match"):
            film_match(folder / "match", ticks)
            teach(folder / "corrected", 63, automata=False)
        for cpu in cpus:
            bundle = folder / cpu
            make_robot_bundle(cpu, bundle, (), print)
            if only in (None, "memory"):
                print_memory(cpu, bundle, simulated, ticks, folder / "taught")
            for footage, length in lengths.items() if only in (None, "ticks") else ():
                print_ticks(
                    cpu, bundle, footage, length, folder / "taught", keep and keep / f"{cpu}-{footage.name}"
                )
            if only in (None, "match"):
                match, corrected = folder / "match", folder / "corrected"
                counts = print_ticks(cpu, bundle, match, ticks, corrected, keep and keep / f"{cpu}-match")
                if data:
                    print_with_bridge(bundle, data / "darwin", counts)
                print_match_memory(cpu, bundle, match, corrected)
            if only in (None, "edits"):
                teach(folder / f"large-{cpu}", 10_000)
                print_edits(cpu, bundle, simulated, folder / f"large-{cpu}", keep)


if __name__ == "__main__":
    main()
