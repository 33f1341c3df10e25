"""The features, targets and skills of team play, in the rough world, from pixels."""

from math import dist, pi

import pytest

from tests.support.pitch import Pitch
from tests.support.swarm import automaton, bundle
from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.program import Program
from touchline.runtime.clock import SteppedClock
from touchline.runtime.dribbling import HandCodedTeam
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.team.statistics import Tally
from touchline.runtime.world import Game
from touchline.tools.simulator import SimulatedRobot


class Drill(Pitch):
    def __init__(self, pose, ball, seed=0):
        super().__init__(seed=seed, body="darwin", rough=True, field=Field.named("hsl-small"))
        self.robot.put(Pose(*pose))
        self.world.put(Pose(*pose))
        self.truth.place_ball(ball)
        self.repertoire = self.runtime.agent.host.repertoire
        self.run("stand", 1)

    def run(self, state, seconds, until=lambda: False):
        self.start(TaughtBehaviour(Program(bundle(automaton("top", {"start": state})), self.repertoire)))
        return self.play(seconds, until)

    def add(self, place, jersey):
        SimulatedRobot(SteppedClock(), beside=self.robot, jersey=jersey).put(Pose(*place, pi))

    def read(self, text):
        call = parse_call(text)
        places = [self.repertoire.find_target(each)(self.world) for each in call.targets]
        return None if None in places else self.repertoire.features[call.name].function(self.world, *places)


def test_it_goes_to_any_spot_faces_the_ball_and_stands_still():
    drill = Drill((-3, 0, 0), (-0.5, 0))
    drill.run("stand at(at -180 80 cm)", 20)
    assert dist(drill.robot.pose[:2], (-1.8, 0.8)) < 0.2
    assert abs(drill.read("bearing(ball)")) < 0.3
    assert not drill.play(3, lambda: any(drill.robot.velocity))


def test_it_turns_to_a_target():
    drill = Drill((-3, 0, 0), (-0.5, 0))
    drill.run("turn to(at -300 200 cm)", 7)
    assert abs(wrap_angle(drill.robot.pose.heading - pi / 2)) < 0.2


@pytest.mark.parametrize("target", [(-1.2, 0.7), (0.2, -1.0)])
def test_a_pass_has_the_strength_for_its_distance(target):
    drill = Drill((-2.7, 0, 0), (-2, 0))
    state = "pass to(at {:.0f} {:.0f} cm)".format(*(100 * each for each in target))
    assert drill.run(state, 30, lambda: dist(drill.truth.ball, (-2, 0)) > 0.4 and not drill.truth.ball_speed)
    assert dist(drill.truth.ball, target) < 0.35 * dist((-2, 0), target)


def test_opponents_are_told_from_teammates_and_narrow_a_lane():
    drill = Drill((-3, 0, 0), (-2.3, 0))
    drill.world.game = Game(jerseys=("blue", "yellow"))
    drill.add((-1.9, -0.55), "blue")
    drill.add((-1.2, 0.4), "red")
    drill.run("stand", 1)
    assert drill.read("y of(nearest robot)") == pytest.approx(-0.55, abs=0.15)
    assert drill.read("y of(nearest opponent)") == pytest.approx(0.4, abs=0.15)
    assert drill.read("lane width(centre)") == pytest.approx(0.4, abs=0.15)
    assert drill.read("y of(goal left)") > 0.4 > -0.4 > drill.read("y of(goal right)")


def test_the_hand_coded_keeper_stands_between_ball_and_goal_and_the_others_dribble():
    drill = Drill((-3.6, -0.2, 0.3), (-2.5, 1.2))
    drill.world.game = Game(goalkeeper=True)
    drill.start(team := HandCodedTeam(drill.corrections))
    drill.play(15)
    assert dist(drill.robot.pose[:2], (-3.96, 0.31)) < 0.2
    drill.world.game = Game()
    assert drill.play(3, lambda: team.state == "approach")


def test_a_shot_is_foreseen_and_blocked():
    drill = Drill((-3.9, 0, 0), (-1.9, 0))
    drill.run("keep goal", 2)
    assert drill.read("shot coming") is False
    assert drill.read("crossing y") is None
    drill.truth.ball_speed, drill.truth._ball_heading = 1.5, pi - 0.1  # it would cross at y = 0.26
    drill.play(0.9)
    assert drill.read("shot coming") is True
    assert drill.read("crossing y") == pytest.approx(0.26, abs=0.2)
    assert drill.read("ball speed x") == pytest.approx(-1.25, abs=0.4)
    assert drill.runtime.agent.motion.sideways > 0.03


@pytest.mark.parametrize("side", [-1, 1])
def test_a_keeper_that_stands_sideways_reaches_a_shot_that_a_sidestep_would_not(side):
    drill = Drill((-3.6, 0, 0), (-0.5, 0))
    drill.run("keep goal sideways", 8)
    drill.truth.kick_ball("shot", pi + side * 0.11, 5.0)
    assert not drill.play(4, lambda: drill.truth.ball[0] < -4.5)


@pytest.mark.parametrize(("y", "believed"), [(3.1, True), (3.8, False)])
def test_a_patterned_ball_well_outside_the_field_is_not_the_ball(y, believed):
    drill = Drill((-1, 2.3, pi / 2), (-1, y))
    assert drill.world.sight.ball is not None
    assert drill.read("known(ball)") == (believed or None)


@pytest.mark.parametrize(("place", "nearest"), [((-4.0, 0.0), True), ((-1.3, 0.0), False), (None, False)])
def test_a_teammate_that_has_kicked_the_ball_over_here_is_no_longer_the_nearest(place, nearest):
    drill = Drill((-1, 0, 0), (0, 0))
    team = drill.repertoire.team
    told = {team.group.member: Tally(1, ball_distance=1.0), "kicker": Tally(1, ball_distance=0.2)}
    team.tallies = lambda group: told
    team.teammates = lambda: {"kicker": team.place(*place)} if place else {}
    assert drill.read("am nearest") is nearest


def test_it_steps_back_from_a_ball_where_another_robot_keeps_it_from_lining_up():
    drill = Drill((0, 1.0, -pi / 2), (0, 0))
    drill.add((-0.27, -0.05), "red")
    drill.run("shoot at(goal)", 8, lambda: dist(drill.robot.pose[:2], (0, 0)) < 0.27)
    assert drill.play(8, lambda: dist(drill.robot.pose[:2], (0, 0)) > 0.42)
    assert drill.truth.ball == (0, 0)
