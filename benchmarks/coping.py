"""The hand-coded player in the rough world, with a delay, beside another dribbler and from open starts.

python -m benchmarks.coping [--first-seed S] [rough] [delay] [contests] [open]
"""

import argparse
import logging
from statistics import fmean

from tests.play.starts import contest, open_start, play
from tests.support.pitch import Pitch
from touchline.tools.simulator.challenge import TIME_LIMIT


def report(name: str, seconds: list[float]) -> float:
    goals = sum(each < TIME_LIMIT for each in seconds)
    print(f"{name}: {goals} goals in {len(seconds)} trials, {fmean(seconds):.1f} s", flush=True)
    return fmean(seconds)


def rough(first: int) -> None:
    for body in ("nao", "darwin"):
        for layout in ("1", "2", "3", "unseen"):
            pitches = (Pitch(layout, first + each, body=body, rough=True) for each in range(60))
            report(f"rough world, {body}, layout {layout}", [play(pitch) for pitch in pitches])


def delay(first: int) -> None:
    starts = [(layout, first + each) for layout in "123" for each in range(20)]
    prompt, late = (
        report(f"plain world, delay {seconds} s", [play(Pitch(*start, delay=seconds)) for start in starts])
        for seconds in (0, 0.6)
    )
    print(f"the delay makes it {late / prompt:.2f} times as long")


def contests(first: int) -> None:
    for name, attacked in (("opponents", "blue"), ("teammates", "yellow")):
        seconds = [contest(first + each, attacked) for each in range(50)]
        in_time = sum(each <= 30 for each in seconds)
        print(f"{name}: {in_time} of 50 within 30 s; mean {fmean(seconds):.1f} s, most {max(seconds):.1f} s")


def open_starts(first: int) -> None:
    report("open starts", [play(open_start(first + each)) for each in range(300)])


PARTS = {"rough": rough, "delay": delay, "contests": contests, "open": open_starts}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", type=PARTS.__getitem__, default=PARTS.values())
    parser.add_argument("--first-seed", type=int, default=5000)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)  # each fall is one
    for part in arguments.parts:
        part(arguments.first_seed)
