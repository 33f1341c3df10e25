"""The walk. NAOqi gets one footstep at a time, in answer to an order, so the walk ends whatever dies."""

import math
import time

from .orders import STILL
from .session import Trouble

STEP_TIME = 0.5  # s; a little over the gait's shortest
RENEWAL = 0.09  # s between plans of the next step, which is every third tick
HALF_STANCE = 0.05  # m from between the feet to either


def footstep(side, walk):
    """Where the left (1) or the right (-1) foot goes, as seen from the other, for a walk's three speeds."""
    forward, sideways, turn = [speed * STEP_TIME for speed in walk]
    # Feet cannot cross, so the one on that side goes sideways or turns for both, and the other follows.
    sideways, turn = [2 * each if each * side > 0 else 0.0 for each in (sideways, turn)]
    offset = side * HALF_STANCE
    return [forward - offset * math.sin(turn), sideways + offset * (1 + math.cos(turn)), turn]


class Walker(object):
    """Walks, by keeping one step planned beyond those that NAOqi has fixed, which begin within 0.8 s."""

    def __init__(self, call, wanted_walk, now=time.time):
        self._call, self._wanted_walk, self._now = call, wanted_walk, now
        self._walk = STILL  # of the last step, or None after a stop; another program may have left a walk
        self._fixed_leg = None  # of the last fixed step, at the last plan
        self._planned, self._pause = 0.0, 0.0  # when that plan began, and the seconds until the next
        self._is_refused = False

    def is_due(self):
        """Whether an order to walk on would be acted on now."""
        return not 0 <= self._now() - self._planned < self._pause

    def follow(self):
        walk = self._wanted_walk()
        if walk is None:
            if self._walk is not None:
                self._end("stopMove")
        elif walk == STILL:
            while self._walk not in (None, STILL) and self._wanted_walk() == STILL:
                self._step()  # the last one, which brings the feet together
        elif self.is_due():
            self._step()

    def settle(self):
        self.follow()
        self._end("waitUntilMoveIsFinished")

    def _end(self, method):
        self._call("ALMotion", method)
        self._walk, self._fixed_leg, self._pause = None, None, 0.0

    def _step(self):
        asked = self._now()
        plan = self._call("ALMotion", "getFootSteps") or ()
        walk = self._wanted_walk()  # only now, since that call may have taken long
        if walk is None:
            return
        fixed, changeable = (list(plan[1:]) + [(), ()])[:2]
        fixed_leg = fixed[-1][0] if fixed else None
        is_same_step = fixed_leg == self._fixed_leg
        if not (changeable and is_same_step and walk == self._walk) and not self._place(fixed_leg, walk):
            return
        self._pause = RENEWAL
        if fixed_leg and self._fixed_leg and not is_same_step:
            # A step was fixed since the last plan, and the next is fixed a step's time after it. Only the
            # last plan before then counts.
            self._pause = max(RENEWAL, STEP_TIME - RENEWAL - abs(asked - self._planned))
        self._walk, self._fixed_leg, self._planned = walk, fixed_leg, asked

    def _place(self, fixed_leg, walk):
        """Plans the step after the fixed ones, and says whether NAOqi took it."""
        is_left = fixed_leg == "RLeg" if fixed_leg else (walk[1] or walk[2]) >= 0
        leg, place = "LLeg" if is_left else "RLeg", footstep(1 if is_left else -1, walk)
        try:
            self._call("ALMotion", "setFootSteps", [leg], [place], [STEP_TIME], True)
        except Trouble:
            if self._is_refused:
                raise
            self._is_refused = True  # that leg's step may have become fixed between the two calls
        else:
            self._is_refused = False
        return not self._is_refused
