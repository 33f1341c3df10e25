"""How well the simulated robots know where they are. Run as `python -m benchmarks.localisation`."""

from math import degrees, radians

import click
import numpy as np

from tests.field import drills


def describe(errors):
    known = [error for error in errors if error]
    position = np.percentile([error.position for error in known], [50, 95])
    heading = np.percentile([degrees(error.heading) for error in known], [50, 95])
    print(f"  {len(errors)} ticks, {len(known) / len(errors):.1%} with a location")
    print(
        "  error, median and 95th percentile: {:.3f} and {:.3f} m, {:.1f} and {:.1f} deg".format(
            *position, *heading
        )
    )
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 1)):
        if near := [error.is_near for error in known if low <= error.confidence < high]:
            print(f"  confidence {low} to {high}: right in {np.mean(near):.1%} of {len(near)} ticks")


@click.command()
@click.option("--plays", default=30, help="Dribbling attempts.")
@click.option("--sweeps", default=200, help="Random places among seven other robots.")
@click.option("--shake", default=0.0, help="Degrees by which each frame's camera angles are off.")
@click.option("--seed", default=1000)
def main(plays, sweeps, shake, seed):
    shake = radians(shake)
    print("dribbling")
    describe([error for each in range(seed, seed + plays) for error in drills.dribble(each, shake)])
    results = [drills.put_down_twice(each, shake) for each in range(seed, seed + sweeps)]
    for title, attempts in zip(("put down", "carried unawares"), zip(*results, strict=True), strict=True):
        attempts = [errors for errors in attempts if errors]
        times = [time for time in map(drills.seconds_to_find, attempts) if time is not None]
        print(f"{title}: found in {len(times)} of the {len(attempts)} sweeps that showed a post")
        print(f"  after a median of {np.median(times):.1f} s")
        describe([error for errors in attempts for error in errors])


if __name__ == "__main__":
    main()
