"""What a robot can do without being taught. The dribbler and the automata are made of these."""

from touchline.runtime.skills.kicking import KickBall, LineUp, choose_kick
from touchline.runtime.skills.looking import Scan, Search
from touchline.runtime.skills.skill import Skill, Status, Target, ball, goal, own_goal, spot
from touchline.runtime.skills.walking import Approach

__all__ = [
    "Approach",
    "KickBall",
    "LineUp",
    "Scan",
    "Search",
    "Skill",
    "Status",
    "Target",
    "ball",
    "choose_kick",
    "goal",
    "own_goal",
    "spot",
]
