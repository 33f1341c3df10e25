"""Starts at the touchline of today's fields, from pixels. Run as `python -m benchmarks.white_goals`."""

import logging
from collections import Counter

import click
import numpy as np

from tests.field.starts import attempt
from touchline.tools.simulator import Outcome


@click.command()
@click.option("--field", "names", multiple=True, default=["spl", "hsl-small"])
@click.option("--starts", default=50)
@click.option("--rough/--plain", default=True, help="The simulated world.")
@click.option("--seed", default=1000)
def main(names, starts, rough, seed):
    logging.disable()
    for name in names:
        attempts = {each: attempt(name, each, rough) for each in range(seed, seed + starts)}
        outcomes = Counter(each.outcome for each in attempts.values())
        times = [each.seconds for each in attempts.values() if each.outcome is Outcome.GOAL]
        errors = [error for each in attempts.values() for error in each.errors]
        known = [error.position for error in errors if error]
        print(
            f"{name}: {outcomes[Outcome.GOAL]} goals and {outcomes[Outcome.OWN_GOAL]} own goals in {starts}"
        )
        print(
            f"  after a median of {np.median(times):.0f} s; {sum(time <= 180 for time in times)} within 180 s"
        )
        print(f"  {sum(each.falls for each in attempts.values())} falls")
        print(f"  a location for {len(known) / len(errors):.0%} of the time upright")
        print(
            "  error, median, 95% and most: {:.3f}, {:.3f}, {:.2f} m".format(
                *np.percentile(known, [50, 95, 100])
            )
        )
        print(
            "  failed:",
            *(key for key, each in attempts.items() if each.outcome is not Outcome.GOAL),
            flush=True,
        )


if __name__ == "__main__":
    main()
