"""A controller's state: it gives each member of a group a behaviour."""

from collections.abc import Mapping

from touchline.runtime.bridge import Motion
from touchline.runtime.skills import Skill, Status
from touchline.runtime.team.formation import ALL, NEAREST
from touchline.runtime.team.team import Team
from touchline.runtime.world import World


class JointBehaviour(Skill):
    """Done when every member that is there and has an order is done. Fails when one of them fails."""

    def __init__(self, team: Team, orders: Mapping[str, str]) -> None:
        self._team, self._orders = team, orders

    def enter(self, world: World) -> None:
        group, orders = self._team.group, self._orders
        given = {member: orders.get(member) or orders.get(ALL) for member in group.formation}
        free = [member for member in group.formation if member not in orders]
        group.chosen = self._team.nearest_to_ball(free) if NEAREST in orders else None
        if group.chosen is not None:
            given[group.chosen] = orders[NEAREST]
        group.issue({member: behaviour for member, behaviour in given.items() if behaviour})

    def step(self, world: World, motion: Motion) -> Status:
        team, group = self._team, self._team.group
        outcomes = group.outcomes()
        if NEAREST in self._orders and group.chosen not in outcomes:
            free = [member for member in group.formation if member not in self._orders]
            if team.nearest_to_ball(free) not in (None, group.chosen):
                self.enter(world)  # the one that was chosen is gone, or none had seen the ball
        group.in_force = True
        if "failed" in outcomes.values():
            return Status.FAILED
        return Status.DONE if outcomes and all(outcomes.values()) else Status.RUNNING
