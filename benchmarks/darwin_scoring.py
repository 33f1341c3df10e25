"""The whole runtime on the emulated DARwIn-OP: how many of ten seeded starts end in a goal.

python benchmarks/darwin_scoring.py darwin_op.xml motion_4096.bin [--config config.ini]
"""

import argparse
import os
from pathlib import Path

from touchline.tools.darwin_emulator.scoring import try_to_score
from touchline.tools.simulator import Outcome

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", type=Path)
parser.add_argument("motions", type=Path)
parser.add_argument("--config", default=os.devnull, help="the default is the maker's own tuning")
parser.add_argument("--first-seed", type=int, default=0)
arguments = parser.parse_args()

goals = 0
for seed in range(arguments.first_seed, arguments.first_seed + 10):
    outcome, seconds, kicks, falls = try_to_score(
        arguments.model, seed, motions=arguments.motions, config=arguments.config
    )
    goals += outcome is Outcome.GOAL
    print(f"seed {seed}: {outcome} after {seconds:.0f} s, {kicks} kicks, {falls} falls", flush=True)
print(f"{goals} goals from 10 starts")
