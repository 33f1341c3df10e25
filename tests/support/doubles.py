"""A bridge and behaviours that tests control. The runtime loads them as a user's own `module:Class`."""

from dataclasses import replace

from touchline.runtime.bridge import Body, Camera, Kick, Senses
from touchline.runtime.corrections import CATEGORY, SLOT_CHOICES, angle
from touchline.runtime.fan import Fan
from touchline.runtime.geometry import Pose
from touchline.runtime.skills import Skill, Status

CARPET = memoryview(bytes([90, 110, 90, 90]) * (32 * 48)).cast("B", (48, 64, 2))
OPEN = Fan((3.0,) * 15, 7)


class BenchRobot:
    """Sees bare carpet, reports whatever a test sets, and records what it is told to do."""

    body = Body("bench", 0.12, 0.05, 0.35, 2.0, (0.18, 0.05), dict(zip(Kick, (1.0, 2.5, 5.0), strict=True)))

    def __init__(self, clock):
        self.clock = clock
        self.senses = Senses(CARPET, Camera(0.0, 0.0, 0.5, 0.0, 0.6, 0.0, 1.06, 0.83), Pose())
        self.motions = []

    def set(self, **readings):
        self.senses = self.senses._replace(**readings)

    def sense(self):
        senses = self.senses
        self.set(button=False)
        return senses

    def act(self, motion):
        self.motions.append(replace(motion))

    def close(self):
        pass

    @property
    def moving(self):
        motion = self.motions[-1]
        return bool(motion.forward or motion.sideways or motion.turn or motion.kick or motion.look)

    @property
    def kicks(self):
        return [motion.kick for motion in self.motions if motion.kick]


class Walker(Skill):
    """Walks ahead, or does what `script` says."""

    def __init__(self, corrections):
        self.events = []
        self.script = None

    def enter(self, world):
        self.events.append("enter")

    def exit(self):
        self.events.append("exit")

    def step(self, world, motion):
        motion.forward = 0.1
        return (self.script and self.script(motion)) or Status.RUNNING


class Chooser(Skill):
    """A user's own correctable controller: it decides once in each fan that it is given."""

    def __init__(self, corrections):
        self.action = corrections.point("action", choices=("shoot", "dribble"))
        self.direction = corrections.point("direction", choices=SLOT_CHOICES)
        self.questions = [("action", OPEN)]
        self.decision = None
        self.acted = []

    def enter(self, world):
        self.decision = None

    def step(self, world, motion):
        if self.decision is None and self.questions:
            point, fan = self.questions.pop(0)
            self.decision = getattr(self, point).decide(
                fan, {"action": "shoot", "dive": "stay"}.get(point, 7)
            )
        if self.decision is not None and self.decision.settled:
            self.acted.append(self.decision.choice)
            self.decision = None
        return Status.RUNNING


class Diver(Chooser):
    """A Chooser that also has a point with named features, which a test may change before a start."""

    features = {"ball y": 0.2, "heading": angle(0.5), "side": CATEGORY}  # noqa: RUF012

    def __init__(self, corrections):
        super().__init__(corrections)
        self.dive = corrections.point("dive", ("left", "right", "stay"), features=self.features)
        self.questions = []


def shot(y=0.0, heading=0.0, side="ours"):
    """A situation for the Diver."""
    return {"ball y": y, "heading": heading, "side": side}


def extend(repertoire):
    """A user's own feature and skill."""
    repertoire.feature("heat", unit="C")(lambda world: world.senses.temperature)
    repertoire.feature("broken")(lambda world: 1 / 0)
    repertoire.skill("wave")(lambda target: Walker(None))
