"""The taught team in the simulator: its results, and the same robots as processes on locked sockets."""

import multiprocessing
import socket
from contextlib import ExitStack
from math import dist

import pytest
from PIL import Image

from tests.support.rigs import PATIENCE, touchline_json
from touchline.runtime.assembly import open_runtime
from touchline.runtime.bridge import Motion
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.team.formation import TeamSettings
from touchline.tools.demos.team import ROOT, passed_and_scored
from touchline.tools.demos.team_course import FORMATION, line_up
from touchline.tools.experiments import Trial
from touchline.tools.experiments.cast import SETTINGS
from touchline.tools.library import Library
from touchline.tools.library.exchange import import_automata
from touchline.tools.simulator import Outcome, SimulatedRobot
from touchline.tools.simulator.truth import Leg


@pytest.mark.parametrize(
    ("outcome", "length", "shooter", "counts"),
    [
        (Outcome.GOAL, 2, 2, True),
        (Outcome.OUT, 2, 2, False),
        (Outcome.GOAL, 2, 1, False),
        (Outcome.GOAL, 0.5, 2, False),
    ],
)
def test_what_counts_as_a_pass_and_a_goal(outcome, length, shooter, counts):
    path = [Leg("pass", (0, 0), (length, 0), 1), Leg("shot", (length, 0), (3.1, 0), shooter)]
    assert passed_and_scored(Trial(0, outcome, 9, path=path)) is counts


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("team")
    return out, touchline_json("demo", "team", "--trials", 30, "--out", out)


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_the_team_passes_and_scores(demo):
    out, result = demo
    assert result["robots"] == 4
    assert result["pass_goal_rate"] >= 0.7
    assert result["lossy_pass_goal_rate"] >= 0.6
    with Image.open(out / "team.png") as picture:
        assert picture.width > 500


class FarBody:
    """A simulated robot in another process."""

    def __init__(self, pipe):
        self._pipe, self.body = pipe, pipe.recv()

    def sense(self):
        return self._pipe.recv()

    def act(self, motion):
        self.motion = motion


def play_in_a_process(pipe, settings, bundle):
    settings = SETTINGS._replace(**settings)
    bridge = FarBody(pipe)
    with open_runtime(settings, SteppedClock(), bridge) as runtime:
        runtime.supervisor.behaviour = runtime.agent.host.prepare(bundle)
        runtime.supervisor.go()
        while True:
            runtime.tick()
            runtime.wait()
            pipe.send((bridge.motion, runtime.agent.team.groups[0].term is not None, runtime.world.location))


def free_endpoint(host):
    with socket.socket() as probe:
        probe.bind((host, 0))
        return f"tcp://{host}:{probe.getsockname()[1]}"


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_four_processes_score_although_the_one_with_the_controller_is_killed(demo, opened, tmp_path):
    library = opened(Library(tmp_path / "library"))
    import_automata(library, demo[0] / "team.json")
    players = {player: free_endpoint(f"127.0.0.{player}") for player in FORMATION.values()}
    keys = {player: Keys.make(tmp_path / f"keys{player}") for player in players}
    clock, bodies, pipes, processes, stack = SteppedClock(), {}, {}, {}, opened(ExitStack())
    for player, own in keys.items():
        for other in players:
            own.trust(Role.ROBOT, Peer(f"robot{other}", keys[other].own.public, players[other]))
        bodies[player] = SimulatedRobot(clock, layout="open", seed=1, beside=bodies.get(1))
        team = TeamSettings(players, FORMATION)
        settings = {"player": player, "team": team, "keys": own.folder, "data_dir": tmp_path / str(player)}
        pipes[player], far_end = multiprocessing.Pipe()
        arguments = far_end, settings, library.bundle(ROOT)
        processes[player] = multiprocessing.get_context("spawn").Process(
            target=play_in_a_process, args=arguments
        )
        processes[player].start()
        stack.callback(processes[player].kill)
        pipes[player].send(bodies[player].body)
    line_up(list(bodies.values()), seed=1)

    truth, errors, killed_at, succeeded_at = bodies[1].truth, [], None, None
    while truth.outcome is None:
        for player, pipe in pipes.items():
            pipe.send(bodies[player].sense())
        leaders = []
        for player, pipe in pipes.items():
            assert pipe.poll(PATIENCE)
            motion, leads, location = pipe.recv()
            bodies[player].act(motion)
            leaders += [player] * leads
            errors.append(dist(location.pose[:2], bodies[player].pose[:2]) if location else 9)
        if killed_at is None and clock.now() > 10 and len(leaders) == 1:
            assert leaders == [1]
            killed_at = clock.now()
            processes[1].kill()
            bodies[1].act(Motion())
            del pipes[1]
        elif killed_at and succeeded_at is None and leaders:
            succeeded_at = clock.now()
        clock.wait_needed(clock.now() + PERIOD)
    assert succeeded_at - killed_at < 2
    assert passed_and_scored(Trial(1, truth.outcome, truth.time, path=truth.path))
    assert sorted(errors)[len(errors) // 2] < 0.25
