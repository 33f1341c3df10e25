"""How well the fallible coach's striker plays, for each teaching seed, with all aids or without some.

python benchmarks/teaching.py 0 1 2 3 4 5 6 7 8 9
python benchmarks/teaching.py 102 103 104 105 --without strip
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.tools.demos.fallible import AIDS, FallibleCoach
from touchline.tools.demos.report import trial_seeds
from touchline.tools.demos.soccer import OPEN_STARTS, teach
from touchline.tools.experiments import Behaviour, run_trials
from touchline.tools.experiments.workers import quieten
from touchline.tools.library import Library

STARTS = 20


def measure(seed: int, aids: list[str]) -> str:
    """Teaches and plays as `touchline demo soccer --trials 20 --seed SEED` does."""
    coach = FallibleCoach(seed, aids)
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        teach(library, Path(folder, "robot"), seed, lambda *progress: None, coach)
        names, striker = library.family("striker"), Behaviour("taught", bundle=library.bundle("striker"))
        samples = sum(len(library.samples(name)) for name in names)
    played = run_trials(OPEN_STARTS, striker, trial_seeds(seed, STARTS))
    return (
        f"seed {seed}: {sum(trial.scored for trial in played.trials)} of {STARTS} goals, "
        f"{played.seconds.value:.1f} s; {len(names)} automata, {samples} samples, "
        f"{coach.seconds / 60:.0f} minutes; {dict(coach.tally)}"
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--without", nargs="+", choices=AIDS, default=[])
    arguments = parser.parse_args()
    quieten()
    for each in arguments.seeds:
        print(measure(each, [aid for aid in AIDS if aid not in arguments.without]), flush=True)
