"""Random hierarchies, and a made-up robot for them to run on."""

from math import nan
from types import SimpleNamespace

from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata import Repertoire
from touchline.runtime.skills import Skill, Status

TARGETS = ["red", "blue", "green"]


def automaton(name, states, trees, features=(), parameters=()):
    return {
        "name": name,
        "parameters": list(parameters),
        "features": [{"name": feature, "kind": kind} for feature, kind in features],
        "states": ["start", *states],
        "trees": trees,
    }


def always(name, state, parameters=()):
    return automaton(name, [state], {"start": [{"to": state}]}, parameters=parameters)


def logging_repertoire(log):
    repertoire = Repertoire()
    for name in TARGETS:
        repertoire.target(name)(lambda world, name=name: world.places[name])
    repertoire.feature("size")(lambda world, place: place.size)
    repertoire.feature("apart", "angle")(lambda world, first, second: 9 * (first.size - second.size))
    repertoire.feature("mood", "category", missing="gone")(lambda world, place: place.mood)

    @repertoire.skill("touch")
    class Touch(Skill):
        def __init__(self, target):
            self.name = target(SimpleNamespace(places=dict(zip(TARGETS, TARGETS, strict=True))))

        def enter(self, world):
            log.append(("enter", self.name))

        def step(self, world, motion):
            log.append(("step", self.name))
            return world.status

        def exit(self):
            log.append(("exit", self.name))

    return repertoire


def random_world(random, tick):
    def place():
        size = random.choice([random.random()] * 9 + [nan])
        return SimpleNamespace(size=size, mood=random.choice(["calm", "cross", 3, None]))

    places = {name: place() if random.random() < 0.9 else None for name in TARGETS}
    return SimpleNamespace(
        now=tick / 4, places=places, status=random.choice([Status.RUNNING] * 6 + list(Status))
    )


def _random_tree(random, features, choose):
    nodes = [None]
    for place, _ in enumerate(nodes):
        if len(nodes) > 14 or (place and random.random() < 0.3):
            nodes[place] = {"to": choose()}
            continue
        feature = random.randrange(len(features))
        name, kind = features[feature]
        yes, no, missing = range(len(nodes), len(nodes) + 3)
        nodes += [None] * 3
        if kind == "category":
            test = {
                "cases": [[random.choice([True, False] if "(" not in name else ["calm", "gone", 3]), yes]]
            }
        elif kind == "angle":
            test = {"arc": [random.uniform(-7, 7), random.uniform(-7, 7)], "yes": yes}
        else:
            limit = random.random() if "(" in name else random.randrange(3)
            test = {random.choice(["below", "at_most"]): limit, "yes": yes}
        nodes[place] = {"feature": feature, "no": no, "missing": missing, **test}
    return nodes


def random_hierarchy(random, depth):
    """Two automata on each level, each with two parameters."""

    def target():
        return random.choice(["X", "Y", "X", "Y", *TARGETS])

    automata = []
    for level in range(depth):
        for side in "ab":
            below = [
                f"{each}{level - 1}({target()}, {target()}) #{tag}" for tag, each in enumerate("aba") if level
            ]
            touches = [f"touch({target()}) #{tag}" for tag in range(2)]
            states = [*below, *touches, *OWN_STATES[1:]]
            features = [(f"size({target()})", "continuous"), (f"apart(X, {target()})", "angle")]
            features += [(f"mood({target()})", "category"), ("done", "category"), ("failed", "category")]
            features += [("counter", "continuous"), ("timer", "continuous")]
            trees = {}
            for state in ["start", *states]:
                likely = (
                    [state] * 60 * (state in below + touches) + (below or touches) * 12 + ["start", *states]
                )
                trees[state] = _random_tree(random, features, lambda likely=likely: random.choice(likely))
            automata.append(automaton(f"{side}{level}", states, trees, features, "XY"))
    return automata
