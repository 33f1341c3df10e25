"""Running the checkup against a simulation, whose truth takes the place of the person who watches."""

from touchline.runtime.checkup import Operator, Verdict


class SimulatedOperator(Operator):
    """Allows everything. `robot` is a SimulatedRobot, or anything with its three members used here."""

    def __init__(self, robot):
        self.robot = robot

    def allows(self, motion):
        return True

    def press_button(self):
        self.robot.press_button()
        return True

    def lay_down(self):
        self.robot.knock_over()
        return True

    def locate(self):
        return self.robot.pose


def not_passed(findings):
    return [finding for finding in findings if finding.verdict is not Verdict.PASSED]
