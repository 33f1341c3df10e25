"""The interpreter in plain Python, with one object for every use of an automaton."""

from math import pi, tau

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.skills import Status


def next_state(nodes, read):
    node = nodes[0]
    while "to" not in node:
        value = read(node["feature"])
        if value is None or value != value:
            branch = node["missing"]
        elif "cases" in node:
            branch = next((child for case, child in node["cases"] if case == value), node["no"])
        elif "arc" in node:
            start, end = node["arc"]
            branch = node["yes" if (value - start) % tau <= (end - start) % tau else "no"]
        elif "below" in node:
            branch = node["yes" if value < node["below"] else "no"]
        else:
            branch = node["yes" if value <= node.get("at_most", 1e9 * pi) else "no"]
        node = nodes[branch]
    return node["to"]


class Reference:
    def __init__(self, automata, repertoire, name, targets):
        self.automata, self.repertoire, self.automaton = automata, repertoire, automata[name]
        self.bindings = dict(zip(self.automaton["parameters"], targets, strict=True))
        self.child = None

    def enter(self, world):
        self.state, self.counter, self.started = "start", 0, world.now
        self.flags = {"done": False, "failed": False}

    def exit(self):
        if self.child:
            self.child.exit()
        self.child = None

    def read(self, feature, world):
        name, targets, _ = parse_call(self.automaton["features"][feature]["name"]).bound(self.bindings)
        own = self.flags | {"counter": self.counter, "timer": world.now - self.started}
        if name in own:
            return own[name]
        function, missing = self.repertoire.features[name]
        places = [self.repertoire.targets[target](world) for target in targets]
        return missing if None in places else function(world, *places)

    def step(self, world, motion):
        nodes = self.automaton["trees"].get(self.state, [{"to": self.state}])
        state = next_state(nodes, lambda feature: self.read(feature, world))
        name, targets, _ = parse_call(state).bound(self.bindings)
        if state != self.state:
            self.exit()
            self.state, self.flags = state, {"done": False, "failed": False}
            self.counter = {"reset counter": 0, "increment counter": self.counter + 1}.get(name, self.counter)
            self.started = world.now if name == "reset timer" else self.started
            if name in self.automata:
                self.child = Reference(self.automata, self.repertoire, name, targets)
            elif name in self.repertoire.skills:
                self.child = self.repertoire.skills[name](
                    *(self.repertoire.targets[each] for each in targets)
                )
            if self.child:
                self.child.enter(world)
        if self.child:
            status = self.child.step(world, motion)
            if status is not Status.RUNNING:
                self.flags[status.value] = True
        elif name in ("done", "failed"):
            self.enter(world)
            return Status(name)
        elif name.startswith("say "):
            return Status(name.removeprefix("say "))
        return Status.RUNNING

    def active(self):
        below = self.child.active() if isinstance(self.child, Reference) else []
        return [(self.automaton["name"], self.state), *below]
