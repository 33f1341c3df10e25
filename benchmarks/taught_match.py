"""The taught team of `touchline demo match` against the hand-coded one, with each game printed as it ends.

python -m benchmarks.taught_match games touchline-demo/match.json --games 12
python -m benchmarks.taught_match lossy ...    # half of the taught team's messages are lost
python -m benchmarks.taught_match leader ...   # its leader is penalised every two minutes
python -m benchmarks.taught_match keeper ...   # 100 shots at each team's keeper
"""

import argparse
import json
from contextlib import closing
from functools import partial

from touchline.runtime.skills.positioning import GUARD_DISTANCE, Block
from touchline.tools.demos.match import LEAGUE, game_figures, lose_half, penalise_leader, taught_team
from touchline.tools.demos.match_course import ROOT
from touchline.tools.demos.match_shots import count_saves
from touchline.tools.experiments import Behaviour
from touchline.tools.experiments.workers import play_all, quieten
from touchline.tools.match import play_match
from touchline.tools.match.report import totals

SCRIPTS = {"games": None, "lossy": lose_half, "leader": penalise_leader}


def standing_keeper(corrections):
    return Block(GUARD_DISTANCE)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=[*SCRIPTS, "keeper"])
    parser.add_argument("automata")
    parser.add_argument("--games", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    quieten()
    if given.what == "keeper":
        for keeper in Behaviour.of(f"keeper@{given.automata}"), Behaviour("hand-coded", standing_keeper):
            saves, shots = count_saves(keeper, range(given.seed, given.seed + 100))
            print(f"{keeper.name} stops {saves} of the {shots} shots that an empty goal lets in", flush=True)
        return
    team, games = taught_team(Behaviour.of(f"{ROOT}@{given.automata}").bundle), []
    play = partial(play_match, team, "hand-coded", league=LEAGUE, script=SCRIPTS[given.what])
    seeds = [(given.seed + each,) for each in range(given.games)]
    with closing(play_all(play, seeds, None, given.workers)) as played:
        for game in played:
            if isinstance(game, Exception):
                raise game
            games.append(game)
            more = {"offences": [each.offences for each in game.teams], "errors": len(game.errors)}
            more |= {"their_own_goals": game.teams[1].own_goals, "processor_s": round(game.processor_seconds)}
            print(json.dumps(game_figures(game) | more), flush=True)
    print(totals(games))


if __name__ == "__main__":
    main()
