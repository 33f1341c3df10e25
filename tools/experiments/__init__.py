"""Scenarios, seeded trials and comparisons in the simulator. See docs/experiments.md."""

from importlib.util import find_spec

from touchline.tools.experiments.behaviours import Behaviour
from touchline.tools.experiments.episode import Episode
from touchline.tools.experiments.results import Comparison, Results, Trial
from touchline.tools.experiments.running import compare, record, run_trials
from touchline.tools.experiments.scenario import Radio, Robot, Scenario

__all__ = [
    "Behaviour",
    "Comparison",
    "Episode",
    "Radio",
    "Results",
    "Robot",
    "Scenario",
    "Trial",
    "compare",
    "record",
    "run_trials",
]

if find_spec("gymnasium"):  # an extra
    import gymnasium

    gymnasium.register("touchline/Dribble-v0", f"{__name__}.environment:DribbleEnv")
