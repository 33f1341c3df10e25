"""When a robot speaks under a league's budget: on change, again until it is heeded, and seldom otherwise."""

from collections.abc import Sequence
from math import dist, inf
from typing import Annotated, NamedTuple

from touchline.runtime.data.state import Stateful
from touchline.runtime.referee import Referee
from touchline.runtime.team.budget import Budget, Urgency
from touchline.runtime.team.formation import Formation, players_in
from touchline.runtime.team.group import Group, Timing
from touchline.runtime.team.messages import MemberReport
from touchline.runtime.team.statistics import Sighting
from touchline.runtime.world import GameState, World

LOOK_PERIOD = 0.09  # s between looks for something to say: every third tick
# The longest that a robot stays silent, in s. A leader, or one that hears nobody: for each group of the team.
PERIOD_PER_GROUP = 5.0
PERIOD_PER_MEMBER = 3.0  # the others: for each member of any group
FREE_PERIOD = 2.0  # all, while messages are not counted
MISSED = 6  # periods without a message, after which a teammate counts as gone
LISTENING = 2.0  # s
REMINDERS = 0.5, 0.8, 1.2, 2.0, 3.0  # s until unheeded orders go again; the last wait is kept up
FIRST_REPEAT, REPEATS = 1.0, 3  # s until other news goes again, which doubles; and how often
MOVED, BALL_MOVED, NEARER, FARTHER = 0.6, 0.5, 0.15, 0.4  # m that are worth a message
BALL_RENEWED, BALL_RENEWED_FOR_LOST = 5.0, 2.5  # s; a teammate that is not located can find its side by it


class Told(NamedTuple):
    """A robot's last message to a group."""

    report: MemberReport
    arrivals: int  # the group's count then
    serial: int  # of the orders in force at its news; new ones show that the leader has heard it
    repeats: int  # messages since the last one with news


def _orders(report: MemberReport) -> object:
    directive = report.directive
    return None if report.term is None else (report.term, directive and (directive.serial, directive.orders))


def _news(report: MemberReport) -> object:
    tally = report.tally
    # An outcome or a signal counts only under the order that it answers.
    answers = report.order if report.outcome or tally.signals else None
    return report.bundle, report.directed, report.ready, tally[:2], [*tally.signals], report.outcome, answers


def _is_unheeded(group: Group, report: MemberReport) -> bool:
    """Whether a member is not known to be doing what this leader has ordered."""
    if report.term is None or (directive := report.directive) is None:
        return False
    for member, theirs, _, _ in group.company:
        given, taken = directive.order_for(member), theirs.order
        if (given and given.behaviour) != (taken and taken.behaviour):
            return True
        if given != taken and (theirs.outcome or theirs.tally.signals):
            return True
    return False


def _nearness(group: Group, told: MemberReport, report: MemberReport) -> Urgency | None:
    """How badly the distance that a robot last told misleads its group about who is nearest to the ball."""
    old, new = (
        inf if each.tally.ball_distance is None else each.tally.ball_distance for each in (told, report)
    )
    if old == new or abs(old - new) < NEARER:
        return None
    others = [
        each for heard in group.heard.values() if (each := heard.report.tally.ball_distance) is not None
    ]
    first, second, *_ = [*sorted(others), inf, inf]
    # The one that gains the place speaks first, which often says all.
    if new < first <= old or (old < first and (new > first + FARTHER or new == inf)):
        return Urgency.NEWS
    if old < second and new > old + MOVED:
        return Urgency.REMINDER  # it would be taken for the nearest as soon as the first withdraws
    return Urgency.MOVEMENT if abs(old - new) > MOVED + min(old, new) / 2 else None


def _has_moved(told: MemberReport, report: MemberReport) -> bool:
    if told.tally.located != report.tally.located:
        return True
    before, after = told.tally.centroid, report.tally.centroid
    return before is not None and after is not None and dist(before, after) > MOVED


def _knows_ball_better(group: Group, told: MemberReport, report: MemberReport) -> bool:
    """Whether its sighting would correct or renew all that the group has."""
    ball = report.tally.ball
    if ball is None or ball.age > 1.0:
        return False
    known: list[tuple[Sighting | None, float]] = [(told.tally.ball, told.time)]
    known += [(each.report.tally.ball, each.time) for each in group.heard.values()]
    anyone_lost = any(each.report.tally.located < each.report.tally.playing for each in group.heard.values())
    oldest = BALL_RENEWED_FOR_LOST if anyone_lost else BALL_RENEWED
    return not any(
        other
        and other.age + report.time - time < oldest
        and dist(other[:2], ball[:2]) < BALL_MOVED + 0.2 * ball.distance  # a far ball is placed less well
        for other, time in known
    )


class League(Stateful):
    """Decides which of a robot's reports are worth a message."""

    budget: Annotated[Budget, "budget"]
    _told: Annotated[dict[str, Told], "told"]  # by group
    _looked: Annotated[float, "looked"] = -inf
    paused: Annotated[bool, "paused"] = False
    _held_back: Annotated[bool, "held back"] = False

    def __init__(self, referee: Referee, formation: Formation) -> None:
        paths = [path for path, _ in players_in(formation)]
        groups = len({path[:level] for path in paths for level in range(len(path))})
        self.budget, self._told = Budget(referee, len(paths)), {}
        # So presence costs any team about the same: under half a message a second.
        self._leader_period = PERIOD_PER_GROUP * groups
        self._period = PERIOD_PER_MEMBER * max(len(paths) + groups - 1, 4)
        silence = MISSED * self._leader_period
        self.timing = Timing(MISSED * self._period, silence, LISTENING, silence + self._leader_period)

    def pauses(self, groups: Sequence[Group], world: World) -> bool:
        """Whether the referee holds the whole team for a restart. Call it in every tick."""
        game = world.game
        paused = game.penalty is None and (game.stopped or game.state == GameState.SET)
        if paused and not self.paused:
            for group in groups:
                group.halt(world.now)
            self._told = {
                name: each._replace(report=each.report.halted()) for name, each in self._told.items()
            }
        self.paused = paused
        return paused

    def looks(self, world: World) -> bool:
        """Whether to offer reports in this tick."""
        if world.now - self._looked < LOOK_PERIOD:
            return False
        self._looked = world.now
        self.budget.update(world.game, world.now)
        return True

    def sends(self, group: Group, report: MemberReport, world: World) -> bool:
        """Whether to send this report. If so, it counts as sent."""
        if report.player in world.game.penalised and group.heard:
            self._told.pop(group.name, None)  # the GameController speaks for it, and its return is news
            return False
        urgency, is_news = self._need(group, report, world)
        if urgency is None or not self.budget.allows(urgency, world.now):
            return False
        self.budget.spend(world.now)
        if is_news:
            self._told[group.name] = Told(report, group.arrivals, group.serial, 0)
        else:
            told = self._told[group.name]
            self._told[group.name] = told._replace(report=report, repeats=told.repeats + 1)
        return True

    def _need(self, group: Group, report: MemberReport, world: World) -> tuple[Urgency | None, bool]:
        """The most urgent reason for a message, and whether it has news that must get through."""
        if group.name not in self._told:
            return Urgency.PRESENCE, True
        told, arrivals, serial, repeats = self._told[group.name]
        urgency, silent = self._change(group, told, report, arrivals), world.now - told.time
        is_news = urgency in (Urgency.ORDERS, Urgency.NEWS)
        unanswered = report.term is None and (
            serial == group.serial or report.outcome or report.tally.signals
        )
        if self.paused and report.directed == told.directed:
            urgency = None
        elif is_news:
            pass
        elif silent >= REMINDERS[min(repeats, len(REMINDERS) - 1)] and _is_unheeded(group, report):
            urgency = Urgency.REMINDER
        elif repeats < REPEATS and silent >= FIRST_REPEAT * 2**repeats and unanswered:
            again = Urgency.REPEAT if repeats else Urgency.REMINDER
            urgency = min(urgency or again, again)
        period = self._leader_period if report.term is not None or not group.heard else self._period
        if silent >= (FREE_PERIOD if self.budget.is_free(world.game, world.now) else period):
            urgency = Urgency.PRESENCE
        return urgency, is_news

    def _change(
        self, group: Group, told: MemberReport, report: MemberReport, arrivals: int
    ) -> Urgency | None:
        """How urgent the change since the last message is."""
        if _orders(told) != _orders(report):
            # A controller that passes through a state without orders should not halt its team.
            self._held_back = not self._held_back and bool(report.directive and not report.directive.orders)
            return None if self._held_back else Urgency.ORDERS
        if _news(told) != _news(report) or arrivals != group.arrivals:
            return Urgency.NEWS
        if (urgency := _nearness(group, told, report)) in (Urgency.NEWS, Urgency.REMINDER):
            return urgency
        if (told.order and told.order.behaviour) != (report.order and report.order.behaviour):
            return Urgency.RECEIPT
        if _has_moved(told, report) or _knows_ball_better(group, told, report):
            return Urgency.MOVEMENT
        return urgency
