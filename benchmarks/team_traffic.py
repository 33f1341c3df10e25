"""Messages per agent as a team grows. Run as `python -m benchmarks.team_traffic`.

Simple agents in groups of four have a controller at each level, and play over the simulated radio.
"""

from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from tests.support.swarm import Swarm, above, automaton, bundle, fours

SECONDS = 10


def controllers(levels):
    """Each level changes its orders once a second, which is busier than a set play."""
    below, made = ("turn left", "turn right"), []
    for level in range(levels):
        steps = {
            "start": "one",
            "one": above(1.0, "other", "one"),
            "other": above(2.0, "reset timer", "other"),
            "reset timer": "one",
        }
        orders = {"one": {"all": below[0]}, "other": {"a": below[0], "all": below[1]}}
        made.append(automaton(f"level {level}", steps, [("timer", "continuous")], orders))
        below = made[-1]["name"], "walk forward"
    return bundle(*made)


def main():
    print("agents  messages a second, per agent: sent (most)  received (most)")
    for levels in (1, 2, 3):
        with TemporaryDirectory() as folder, Swarm(Path(folder), fours(levels)) as swarm:
            swarm.install(controllers(levels))
            swarm.go()
            swarm.run(6)
            teams = [runtime.agent.team for runtime in swarm.runtimes]
            for team in teams:
                team.sent = team.received = 0
            swarm.run(SECONDS)
            assert len(swarm.leaders()) == 1
            assert not any(team.solo for team in teams)
            counts = [[team.sent / SECONDS for team in teams], [team.received / SECONDS for team in teams]]
            print(f"{len(teams):6}", *(f"{fmean(each):20.1f} ({max(each):.1f})" for each in counts))


if __name__ == "__main__":
    main()
