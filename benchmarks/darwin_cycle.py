"""Instructions of the DARwIn-OP's motion cycle in the Atom bundle, on the emulated robot in physics.

    python -m benchmarks.darwin_cycle BUNDLE darwin_op.xml motion_4096.bin

Callgrind counts every cycle by itself, with the call from Python that starts it and without the Linux kernel.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks import callgrind
from touchline.tools.darwin_emulator.emulator import Emulator

parser = argparse.ArgumentParser(description=__doc__)
for name in ("bundle", "model", "motions"):
    parser.add_argument(name, type=Path)
bundle, model, motions = vars(parser.parse_args()).values()

with tempfile.TemporaryDirectory() as scratch:
    emulator, output = Emulator(model, Path(scratch, "bus")), Path(scratch, "callgrind")
    command = [*callgrind.python(bundle, output), "-I", "-S", Path(__file__).with_name("darwin_counted.py")]
    environment = os.environ | callgrind.environment("atom")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, emulator.bus.link, motions], env=environment, **pipes) as robot:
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
for label, each in counts.items():
    print(f"{label:20} {len(each):5} times: mean {mean(each):7,.0f}, most {max(each):7,}")
