"""Playing under controllers: pulsing those of the groups that this robot leads, then playing its role."""

from collections.abc import Callable, Sequence

from touchline.ext.automata import Machine
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.joint import JointBehaviour
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion
from touchline.runtime.skills import Skill, Status
from touchline.runtime.team.formation import ALL
from touchline.runtime.team.group import Group
from touchline.runtime.team.messages import OUTCOMES, UNTAUGHT, Order
from touchline.runtime.world import World

Pulse = Callable[[World, Motion], Status]
SOLO_AFTER = 1.5  # s with no teammate or no leader; outlasts the first election


class Duty:
    """Carries out one order at a time, until it ends. The same behaviour, ordered again, carries on."""

    def __init__(self, make: Callable[[str], Machine | Skill]) -> None:
        self._make = make
        self.order: Order | None = None
        self.behaviour: Machine | Skill | None = None
        self.outcome: str | None = None

    def assign(self, order: Order | None, world: World) -> bool:
        """Returns whether anything was stopped or started."""
        before, self.order = self.order, order
        if order == before or (order and before and order.behaviour == before.behaviour and not self.outcome):
            return False
        self.drop()
        self.order = order
        if order is not None:
            self.behaviour = self._make(order.behaviour)
            self.behaviour.enter(world)
        return True

    def step(self, world: World, motion: Motion, pulse: Pulse | None = None) -> None:
        if self.behaviour is not None:
            status = (pulse or self.behaviour.step)(world, motion)
            if status is not Status.RUNNING:
                order = self.order
                self.drop()
                self.order, self.outcome = order, status.value

    def drop(self) -> None:
        behaviour, self.behaviour, self.order, self.outcome = self.behaviour, None, None, None
        if behaviour is not None:
            behaviour.exit()


class TeamPlay:
    """`untaught` is played by a robot that is cut off, unless the controller has orders for that.

    In a lesson it is None: a robot that a coach drives neither plays solo nor resumes another's play.
    """

    def __init__(self, program: Program, untaught: Skill | None) -> None:
        self._program, self._team, self._untaught = program, program.team, untaught
        self.groups = program.team.groups[program.level :]
        self._controllers = [Duty(self._controller) for _ in self.groups]
        self.role = Duty(self._behaviour)
        self._in_touch = 0.0  # when it last had teammates and a leader
        self._ending: Order | None = None  # once the controller at the root has ended
        self._is_new = True

    def _behaviour(self, text: str) -> Machine | Skill:
        if self._untaught is not None and text == UNTAUGHT:
            return self._untaught
        return self._program.behaviour(parse_call(text))

    def _controller(self, text: str) -> Machine | Skill:
        """A group that is given a robot's behaviour passes it on to all its members."""
        if self._program.is_controller(parse_call(text)):
            return self._behaviour(text)
        return JointBehaviour(self._team, {ALL: text})

    def enter(self, world: World) -> None:
        """Earlier orders stand only through a retraining, or where teammates have played on under them."""
        self._in_touch, self._ending = world.now, None
        taught = self._program.bundle["root"] if self._untaught is None else None
        is_retrained = taught and taught == self._team.taught and self._is_new and self.groups[-1].directed
        self._team.taught, self._is_new = taught, False
        if is_retrained:
            return
        for group in self.groups:
            group.use(self._program.checksum)
            if self._untaught is None or not any(each.report.order for each in group.company):
                group.void_orders(world.now)

    def step(self, world: World, motion: Motion, pulse_root: Pulse) -> Status:
        team, own = self._team, self.groups[-1]
        team.follow(self._program.level, self._program.checksum, self._program.phrases)
        if any(group.company for group in self.groups) and (own.term is not None or own.directive):
            self._in_touch = world.now
        team.solo = self._untaught is not None and world.now - self._in_touch > SOLO_AFTER
        order = self._solo_order() if team.solo else self._hand_down(world, pulse_root)
        if order is not None and order.behaviour in OUTCOMES:
            self._ending = order
        if self._ending is not None:
            self.role.drop()
            # A leader stays until all that it leads have heard of the end.
            waits = any(group.term is not None and group.company for group in self.groups)
            return Status.RUNNING if waits else Status(self._ending.behaviour)
        if self.role.assign(order, world):
            team.signals.clear()
        self.role.step(world, motion)
        own.order, own.outcome = self.role.order, self.role.outcome
        if team.solo and self.role.outcome:
            return Status(self.role.outcome)
        return Status.RUNNING

    def _solo_order(self) -> Order:
        for duty in self._controllers:
            duty.drop()
        orders = self._program.solo
        return Order(orders.get(self.groups[0].member) or orders.get(ALL, UNTAUGHT))

    def _hand_down(self, world: World, pulse_root: Pulse) -> Order | None:
        """From the root's group to this robot."""
        order: Order | None = Order(self._program.bundle["root"])
        above: Group | None = None
        for group, duty in zip(self.groups, self._controllers, strict=True):
            if group.term is None:
                duty.drop()
            else:
                if above and not above.directive and group.directive and group.directive.controller:
                    order = Order(group.directive.controller)  # a new leader has yet to hear from above
                self._conduct(group, duty, self._ending or order, world, pulse_root)
            if above is not None:
                above.order, above.outcome = duty.order, duty.outcome
            elif duty.outcome and not self._ending:
                self._ending = Order(duty.outcome)
                duty.drop()
                self._conduct(group, duty, self._ending, world, pulse_root)
            order, above = group.directive and group.directive.order_for(group.member), group
        return order

    def _conduct(
        self, group: Group, duty: Duty, order: Order | None, world: World, pulse_root: Pulse
    ) -> None:
        inherited = group.directive if duty.order is None and self._untaught is not None else None
        with self._team.directing(group):
            group.in_force = False
            duty.assign(order, world)
            if inherited and order and order.behaviour == inherited.controller:
                _resume(duty.behaviour, inherited.path, world)
                group.adopt(inherited)
            duty.step(world, Motion(), pulse_root if duty.behaviour is self._program.root else None)
        path = [state for _, state in duty.behaviour.active()] if isinstance(duty.behaviour, Machine) else []
        group.publish(order and order.behaviour, path, world.now)

    def exit(self) -> None:
        for duty in (self.role, *self._controllers):
            duty.drop()
        for group in self.groups:
            group.order = group.outcome = None
            if self._ending is not None:
                group.directive = None


def _resume(machine: object, path: Sequence[str], world: World) -> None:
    """Take a controller over in the state that it was in. Its counters and timers start afresh."""
    for state in path:
        if isinstance(machine, Machine) and state in machine.trees.states:
            machine.switch(machine.trees.states.index(state), world)
            machine = machine.child
