"""The dribbler's decisions as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from touchline.runtime.data import schema
from touchline.runtime.dribbling.action_selection import DRIBBLE, SHOOT
from touchline.runtime.dribbling.direction_selection import select_direction
from touchline.runtime.fan import BEHIND_LEFT, BEHIND_RIGHT, MAX_DISTANCE, SLOTS
from touchline.tools.experiments.episode import Episode
from touchline.tools.experiments.scenario import Scenario, ScenarioLike
from touchline.tools.simulator import Outcome

Observation = NDArray[np.float32]
SHOT = SLOTS  # the action after those that dribble along a slot


class DribbleEnv(gymnasium.Env[Observation, np.int64]):
    """A step is one stop at the ball. An episode's rewards add up to minus the trial's `seconds`.

    `reset` plays nothing, so the first step only walks to the ball, whatever its action.
    """

    def __init__(self, scenario: ScenarioLike = "unseen", render_mode: None = None) -> None:
        self.scenario = Scenario.of(scenario)
        self.episode: Episode | None = None
        self.action_space = spaces.Discrete(SLOTS + 1)
        # The free metres in each slot, the goal's slot, and whether the robot waits for a choice.
        self.observation_space = spaces.Box(
            np.array([0.0] * SLOTS + [BEHIND_RIGHT, 0], np.float32),
            np.array([MAX_DISTANCE] * SLOTS + [BEHIND_LEFT, 1], np.float32),
        )
        self._charged = 0.0  # s

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        trial_seed = int(self.np_random.integers(2**31)) if seed is None else seed
        self.episode, self._charged = Episode(self.scenario, seed=trial_seed), 0.0
        return self._observe(self.episode)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if (episode := self.episode) is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not self.action_space.contains(action):
            raise schema.invalid("the action", f"a whole number from 0 to {SHOT}", action)
        decision = episode.step(None if episode.decision is None else SHOOT if action == SHOT else DRIBBLE)
        while decision is not None and decision.point == "direction":
            decision = episode.step(int(action))
        seconds = episode.finish().seconds if episode.done else episode.truth.time
        reward, self._charged = self._charged - seconds, seconds
        timed_out = episode.truth.outcome is Outcome.TIMEOUT
        observation, info = self._observe(episode)
        return observation, reward, episode.done and not timed_out, timed_out, info

    def _observe(self, episode: Episode) -> tuple[Observation, dict[str, Any]]:
        info: dict[str, Any] = {"seed": episode.seed, "proposal": SHOT}
        if episode.done:
            info["outcome"] = str(episode.truth.outcome)
        if (decision := episode.decision) is None:
            return np.zeros(SLOTS + 2, np.float32), info
        if decision.proposal != SHOOT:
            info["proposal"] = select_direction(decision.fan)
        return np.array([*decision.fan.distances, decision.fan.goal_slot, 1], np.float32), info
