"""Instructions of the DARwIn-OP's bridge and motion cycle in a bundle, on the emulated robot in physics.

    python -m benchmarks.darwin_cycle BUNDLE darwin_op.xml motion_4096.bin

Callgrind counts every cycle by itself, with the call from Python that starts it and without the Linux kernel.
"""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import click

from benchmarks import callgrind
from touchline.runtime.process.manifest import read_manifest
from touchline.tools.darwin_emulator.emulator import Emulator


def count_bridge(bundle, model, motions):
    """The count of each call, by what was called."""
    with tempfile.TemporaryDirectory() as scratch:
        emulator, output = Emulator(model, Path(scratch, "bus")), Path(scratch, "callgrind")
        program = Path(__file__).with_name("darwin_counted.py")
        command = [*callgrind.python(bundle, output), "-I", "-S", "-B", program, emulator.bus.link, motions]
        environment = os.environ | callgrind.environment(read_manifest(bundle).cpu)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([*command, Path(scratch, "camera")], env=environment, **pipes) as robot:
            while (line := robot.stdout.readline()) in (b"cycle\n", b"shove\n"):
                if line == b"shove\n":
                    emulator.physics.shove(0.0)
                else:
                    emulator.bus.serve()
                    emulator.advance()
                robot.stdin.write(b".")
        assert emulator.physics.is_upright
        (totals,) = callgrind.counts_by_thread(output)
    counts = defaultdict(list)
    for label, instructions in zip(json.loads(line), totals, strict=False):
        counts[label].append(instructions)
    del counts[None]
    return counts


@click.command(help=__doc__)
@click.argument("bundle", type=Path)
@click.argument("model", type=Path)
@click.argument("motions", type=Path)
def main(bundle, model, motions):
    for label, each in count_bridge(bundle, model, motions).items():
        print(f"{label:20} {len(each):5} times: mean {mean(each):7,.0f}, most {max(each):7,}")


if __name__ == "__main__":
    main()
