"""The built-in skills: primitives that each do one simple thing, and the dribbler with its parts."""

from functools import partial

from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.bridge import Foot, Kick
from touchline.runtime.corrections import Corrections
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.skills import Approach, KickBall, LineUp, Scan, Search
from touchline.runtime.skills.head import FAR_PITCH, NEAR_PITCH
from touchline.runtime.skills.looking import LookAround
from touchline.runtime.skills.orienting import FindSide
from touchline.runtime.skills.primitives import Look, LookAt, StandUp, Walk

# Forward, sideways and turn, as shares of the body's top speeds.
WALKS = {
    "stand": (0.0, 0.0, 0.0),
    "walk forward": (1.0, 0.0, 0.0),
    "walk slowly": (0.3, 0.0, 0.0),
    "walk back": (-0.3, 0.0, 0.0),
    "sidestep left": (0.0, 1.0, 0.0),
    "sidestep right": (0.0, -1.0, 0.0),
    "turn left": (0.0, 0.0, 1.0),
    "turn right": (0.0, 0.0, -1.0),
    "veer left": (1.0, 0.0, 1.0),
    "veer right": (1.0, 0.0, -1.0),
    "wheel left": (0.0, 1.0, -1.0),
    "wheel right": (0.0, -1.0, 1.0),
}
# Yaw and pitch.
LOOKS = {
    "look far": (0.0, FAR_PITCH),
    "look ahead": (0.0, 0.65),
    "look down": (0.0, 1.1),
    "look left": (1.5, FAR_PITCH),
    "look right": (-1.5, FAR_PITCH),
    "look down left": (1.1, NEAR_PITCH),
    "look down right": (-1.1, NEAR_PITCH),
}
KICKS = {"dribble": Kick.DRIBBLE, "pass": Kick.PASS, "shoot": Kick.SHOT}


def add_skills(repertoire: Repertoire, corrections: Corrections) -> None:
    skill, gaze = repertoire.skill, repertoire.gaze
    for name, shares in WALKS.items():
        skill(name)(partial(Walk, gaze, *shares))
    for name, look in LOOKS.items():
        skill(name, one_shot=True)(partial(Look, gaze, look))
    skill("look at")(partial(LookAt, gaze))
    for name, kick in KICKS.items():
        skill(name, one_shot=True)(partial(KickBall, kick))
        for foot in Foot:
            skill(f"{name} with {foot}", one_shot=True)(partial(KickBall, kick, foot))
    skill("stand up")(StandUp)

    skill("find")(Search)
    skill("walk to")(Approach)
    skill("scan")(Scan)
    skill("look around")(LookAround)
    skill("find the side")(FindSide)
    skill("line up")(LineUp)
    skill("dribbler")(partial(Dribbler, corrections))
