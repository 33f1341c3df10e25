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

    def _nearest(self) -> str | None:
        """Of the members that no order names."""
        team = self._team
        return team.nearest_to_ball([member for member in team.group.formation if member not in self._orders])

    def enter(self, world: World) -> None:
        group, orders = self._team.group, self._orders
        given = {member: orders.get(member) or orders.get(ALL) for member in group.formation}
        group.chosen = self._nearest() if NEAREST in orders else None
        if group.chosen is not None:
            given[group.chosen] = orders[NEAREST]
        group.issue({member: behaviour for member, behaviour in given.items() if behaviour})

    def step(self, world: World, motion: Motion) -> Status:
        group = self._team.group
        outcomes = group.outcomes()
        lacks_nearest = NEAREST in self._orders and group.chosen not in outcomes
        if lacks_nearest and self._nearest() not in (None, group.chosen):
            self.enter(world)  # the one that was chosen is gone, or none had seen the ball
        group.in_force = True
        if "failed" in outcomes.values():
            return Status.FAILED
        return Status.DONE if outcomes and all(outcomes.values()) else Status.RUNNING
