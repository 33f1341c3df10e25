"""How much faster than real time a match simulates on one core, and where a robot's tick goes.

python -m benchmarks.match [SECONDS_OF_A_HALF] [SEED]
"""

import sys
from collections import Counter
from itertools import count
from time import thread_time

from touchline.tools.experiments.workers import quieten
from touchline.tools.match import Match, report

SAMPLED = 7  # one call in so many is timed, since reading the processor's clock takes time too
spent: Counter[str] = Counter()


def timed(owner, method, stage):
    function, calls = getattr(owner, method), count()

    def call(*arguments):
        if next(calls) % SAMPLED:
            return function(*arguments)
        started = thread_time()
        result = function(*arguments)
        spent[stage] += SAMPLED * (thread_time() - started)
        return result

    setattr(owner, method, call)


def main(half=600.0, seed=100):
    quieten()
    match = Match("hand-coded", "hand-coded", int(seed), half=float(half))
    for runtime in match.runtimes:
        agent = runtime.agent
        timed(agent.bridge._scenery, "render", "rendering")
        timed(agent, "_see", "vision")
        timed(agent.world, "update", "world model")
        timed(agent.supervisor, "step", "behaviour")
    result = match.finish()
    ticks = sum(runtime.ticks for runtime in match.runtimes)
    spent["the rest: physics, team, referees"] = result.processor_seconds - spent.total()
    print(*report.timeline(result), *report.summary(result), sep="\n")
    for stage, seconds in [*spent.most_common(), ("a robot's tick", result.processor_seconds)]:
        print(f"{1e6 * seconds / ticks:7.0f} µs  {stage}")
    print(f"{result.seconds / result.processor_seconds:.1f} times real time, over {result.seconds:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
