"""Teams of simple agents: whole runtimes on bodies that see bare carpet."""

from itertools import count

from tests.support.doubles import BenchRobot
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.clock import PERIOD
from touchline.tools.demos.coach import Course, Drill, sequence, teach_course, wishing
from touchline.tools.experiments.cast import Cast
from touchline.tools.simulator.air import Air

NAMES = "abcd"


def fours(levels, numbers=None):
    """A formation of 4, 16 or 64."""
    numbers = numbers or count(1)
    return {name: next(numbers) if levels == 1 else fours(levels - 1, numbers) for name in NAMES}


class Swarm(Cast):
    def __init__(self, folder, formation, **air):
        super().__init__()
        self.air = Air(**air)
        self.add_team(folder, formation, BenchRobot, self.air)
        self.everyone = dict(enumerate(self.runtimes, 1))
        self.tick()

    def install(self, bundle, players=None):
        self.serve(lambda: [self.clients[player - 1].install(bundle) for player in players or self.everyone])

    def go(self):
        for runtime in self.runtimes:
            runtime.supervisor.stop("the coach has finished")
            runtime.supervisor.go()

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.tick()

    def seconds_until(self, condition, limit=20):
        for tick in range(round(limit / PERIOD)):
            if condition():
                return tick * PERIOD
            self.tick()
        raise AssertionError(f"not within {limit} s: {self.roles()}")

    def kill(self, player):
        self.runtimes.remove(self.everyone.pop(player))

    def roles(self):
        orders = {player: runtime.agent.team.groups[-1].order for player, runtime in self.everyone.items()}
        return {player: order and order.behaviour for player, order in orders.items()}

    def leaders(self, level=0):
        groups = {
            player: runtime.agent.team.groups[level : level + 1] for player, runtime in self.everyone.items()
        }
        return [player for player, found in groups.items() if found and found[0].term is not None]

    def walking(self):
        return [player for player, runtime in self.everyone.items() if runtime.bridge.motions[-1].forward > 0]


def automaton(name, steps, features=(), orders=None, parameters=()):
    """`steps` gives each state's tree, or just the state that follows it."""
    trees = {state: [{"to": to}] if isinstance(to, str) else to for state, to in steps.items()}
    states = [*trees, *(node["to"] for tree in trees.values() for node in tree if "to" in node)]
    return {
        "name": name,
        "parameters": list(parameters),
        "features": [{"name": feature, "kind": kind} for feature, kind in features],
        "states": list(dict.fromkeys(states)),
        "trees": trees,
    } | ({} if orders is None else {"orders": orders})


def when(value, then, otherwise, feature=0):
    return [
        {"feature": feature, "cases": [[value, 1]], "no": 2, "missing": 2},
        {"to": then},
        {"to": otherwise},
    ]


def above(limit, then, otherwise, feature=0):
    return [
        {"feature": feature, "at_most": limit, "no": 1, "yes": 2, "missing": 2},
        {"to": then},
        {"to": otherwise},
    ]


def bundle(*automata):
    """The last is the root."""
    return pack_bundle(automata[-1]["name"], automata)


@wishing("walk forward", "done")
def _stride(state, features):
    return "walk forward" if state == "start" else "done" if features["timer"] > 0.3 else None


def _in_turns(name, behaviour):
    """One half of the group, and then the other."""
    orders = {"first": dict.fromkeys("ab", behaviour), "second": dict.fromkeys("cd", behaviour)}
    return Course(
        name, ["done"], sequence("first", "second", "done"), [Drill(lambda: None, 30)], orders=orders
    )


ROOTS = {1: "squad", 2: "platoon", 3: "company"}


def teach_turns(swarm, library, levels):
    """Bottom-up through the links, each controller with the robots of one group. Returns the bundle."""

    def conversation():
        teach_course(swarm.clients, library, Course("stride", ["timer"], _stride, [Drill(lambda: None)]))
        below = "stride"
        for height in range(1, levels + 1):
            course = _in_turns(ROOTS[height], below)
            teach_course(swarm.clients[: 4**height], library, course, level=levels - height)
            below = course.name

    swarm.serve(conversation)
    return library.bundle(ROOTS[levels])
