"""Messages per agent as a team grows, and in a match. Run as `python -m benchmarks.team_traffic [match]`.

Simple agents in groups of four have a controller at each level, and play over the simulated radio.
"""

import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from tests.support.league import CHASE, FLOOD, Chase, Match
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


def growth():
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


def match():
    """Whole games of four under a scripted GameController, three seeds for each row."""
    print("behaviour           lost  most messages  largest  obey their order  the nearest chases")
    rows = [(f"nearest every {turn} s", CHASE, turn, loss) for turn in (5, 15) for loss in (0.1, 0.5)]
    for name, data, turn, loss in [*rows, ("flood", FLOOD, 5, 0.1)]:
        games = []
        for seed in (101, 102, 103):
            with TemporaryDirectory() as folder:
                game = Match(Path(folder), data, period=0.1, loss=loss, seed=seed)
                game.play_game(chase := Chase(game, turn))
            shares = chase.obeyed / chase.ticks, chase.right / chase.ticks
            games.append((game.counted, max(map(len, game.packets)), *shares))
        counts, sizes, obeyed, right = zip(*games, strict=True)
        print(f"{name:19} {loss:4.0%} {max(counts):14} {max(sizes):8}", end=" ")
        print(f"{fmean(obeyed):17.0%} {fmean(right):19.0%}")


if __name__ == "__main__":
    match() if sys.argv[1:] == ["match"] else growth()
