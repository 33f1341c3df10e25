"""Which touchline has the robot. The claim is kept in NAOqi, so it holds between machines too."""

import time

from .session import Trouble

OWNER_KEY = "Touchline/Owner"  # whose companion is connected, with a count that shows it to be alive
CLAIM_PATIENCE = 1.5  # s; a living owner renews its claim three times as often


class Claim(object):
    """This companion's claim, under the name that the bridge gives to all of its companions."""

    def __init__(self, name):
        self._name, self._renewals = name, 0
        self.is_held = False

    def take(self, call):
        """Claims the robot unless a living owner has it, and says whether it is ours."""
        owner = call.attempt("ALMemory", "getData", OWNER_KEY)
        if self._is_another(owner):
            time.sleep(CLAIM_PATIENCE)
            if call("ALMemory", "getData", OWNER_KEY) not in (owner, ""):
                return False
        call("ALMemory", "insertData", OWNER_KEY, self._name)
        self.is_held = True
        return True

    def check(self, owner):
        """Takes in what ALMemory holds under OWNER_KEY."""
        if self._is_another(owner):
            self.is_held = False
            raise Trouble("another touchline took the robot")

    def renew(self, call):
        if self.is_held:
            self._renewals += 1
            call("ALMemory", "insertData", OWNER_KEY, "%s %d" % (self._name, self._renewals))

    def give_up(self, call):
        self.is_held = False
        time.sleep(0.05)  # for a last renewal to pass
        call("ALMemory", "insertData", OWNER_KEY, "")

    def _is_another(self, owner):
        return bool(owner) and owner.split()[0] != self._name
