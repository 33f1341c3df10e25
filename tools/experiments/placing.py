"""Puts a scenario's ball, robots and blockers on the field, and draws what is random from the seed."""

from collections.abc import Sequence
from math import dist, pi
from random import Random

from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point, Pose, wrap_angle
from touchline.tools.experiments.scenario import Amount, Scenario, Spot, fixed_point
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.bodies import BLOCKER_RADIUS, BODY_RADIUS

MOST_DRAWS = 1000


def place(scenario: Scenario, robots: Sequence[SimulatedRobot], seed: int) -> None:
    """What the scenario gives no place stays where the simulator put it."""
    random, truth = Random(f"start {seed}"), robots[0].truth
    ball: Spot = scenario.ball or truth.ball
    poses: list[Spot] = [
        wanted.pose or robot.pose for wanted, robot in zip(scenario.robots, robots, strict=True)
    ]
    taken = [point for spot in (ball, *poses) if (point := fixed_point(spot))]
    # The unseen layout is drawn without regard to the scenario.
    truth.blockers = (
        [
            each
            for each in truth.blockers
            if all(dist(each, at) >= BLOCKER_RADIUS + BODY_RADIUS for at in taken)
        ]
        if scenario.layout == "unseen"
        else truth.blockers
    )
    taken += [point for spot in (*truth.blockers, *scenario.blockers) if (point := fixed_point(spot))]

    def draw(amount: Amount) -> float:
        return random.uniform(*amount) if isinstance(amount, Sequence) else amount

    def find_room(spot: Spot, key: str) -> Point:
        if (point := fixed_point(spot)) is not None:
            return point
        for _ in range(MOST_DRAWS):
            point = draw(spot[0]), draw(spot[1])
            if all(dist(point, other) >= scenario.clearance for other in taken):
                taken.append(point)
                return point
        raise TouchlineError(
            f"scenario.{key} finds no place {scenario.clearance:g} m from all else: "
            "widen its ranges, or lower scenario.clearance",
            "invalid",
        )

    truth.place_ball(find_room(ball, "ball"))
    for index, (wanted, robot, pose) in enumerate(zip(scenario.robots, robots, poses, strict=True)):
        if wanted.pose is not None:
            x, y = find_room(pose, f"robots[{index}].pose")
            heading = draw(pose[2])
            robot.put(Pose(x, y, heading if abs(heading) <= pi else wrap_angle(heading)))
        if random.random() < wanted.fallen:
            robot.knock_over()
    truth.blockers += [find_room(spot, f"blockers[{index}]") for index, spot in enumerate(scenario.blockers)]
