"""Robots that record while a scripted coach plays with them, in lock-step."""

from click.testing import CliRunner

from tests.support.swarm import above, automaton, bundle, when
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.geometry import Pose
from touchline.runtime.recording.settings import RecordingSettings
from touchline.tools.cli import main
from touchline.tools.experiments.cast import SETTINGS, Cast
from touchline.tools.recordings import Recording, fetch
from touchline.tools.simulator import SimulatedRobot


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def simulated(clock: SteppedClock):
    """Just behind the ball, so that the first decision comes soon."""
    robot = SimulatedRobot(clock, body="darwin", width=160, height=120)
    robot.put(Pose(-1.85, 0.0))
    return robot


def chaser(near=0.3):
    """Turns from the ball once it is near, for half a second."""
    approach = automaton(
        "approach",
        {
            "start": "find(ball)",
            "find(ball)": when(True, "walk to(ball)", "find(ball)", feature=1),
            "walk to(ball)": above(near, "walk to(ball)", "done"),
        },
        [("distance(ball)", "continuous"), ("done", "category")],
    )
    steps = {
        "start": "approach",
        "approach": when(True, "reset timer", "approach"),
        "reset timer": "walk back",
        "walk back": above(1.5, "approach", "walk back", feature=1),
    }
    return bundle(approach, automaton("chase", steps, [("done", "category"), ("timer", "continuous")]))


class Session(Cast):
    def __init__(self, folder, make_bridge=simulated, formation=None, air=None, recording=None, **settings):
        super().__init__()
        self.folder, self._changes = folder, {"recording": RecordingSettings(**recording or {})} | settings
        if formation is None:
            self.add(SETTINGS._replace(data_dir=folder / "robot"), make_bridge)
        else:
            self.add_team(folder, formation, make_bridge, air)
        self.runtime, self.client, self.robot = self.runtimes[0], self.clients[0], self.runtimes[0].bridge
        self.tick()

    def add(self, settings, make_bridge, air=None):
        super().add(settings._replace(**self._changes), make_bridge, air)

    def say(self, command, *arguments, **options):
        return self.serve(lambda: getattr(self.client, command)(*arguments, **options))

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.tick()

    def until(self, condition, seconds=60):
        for _ in range(round(seconds / PERIOD)):
            if found := condition():
                return found
            self.tick()
        raise AssertionError(f"not within {seconds} s")

    def pending(self):
        return self.until(lambda: self.runtime.corrections.pending)

    def fetch(self, name=None, player=1):
        return Recording(self.serve(lambda: fetch(self.clients[player - 1], self.folder / "laptop", name)))


def coached_dribble(session):
    """The coach overrules, accepts and drives; the robot falls; a bundle comes and goes."""
    session.say("attend", 1.0, lease=600)
    session.say("go")
    action = session.pending()
    session.run(0.2)
    session.say("correct", "action", "shoot" if action.choice == "dribble" else "dribble", action.tick)
    session.run(0.5)
    session.say("take_over")
    session.say("drive", forward=-0.05, look=(0.1, 0.7))
    session.run(0.5)  # the order expires
    session.say("go")
    session.say("accept", session.pending().tick)  # the correction has fired
    session.run(0.3)
    session.robot.knock_over()
    session.until(lambda: session.runtime.agent.motion.posture == "get_up")
    session.until(lambda: not session.runtime.world.senses.fallen)
    session.say("undo")
    session.say("install", chaser(0.35))
    session.run(3)
    session.say("roll_back")
    session.pending()
    session.run(1.2)  # nobody answers
    session.robot.press_button()
    session.run(0.2)
