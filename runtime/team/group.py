"""One group, as one of its members knows it: who is there, who leads, and what the orders are.

A leader stays while it is heard. Then the lowest player number takes over, with a higher term. When two
leaders meet, the higher term stays. A leader that is alone has term 0, so it disturbs nobody on its return.
"""

from collections.abc import Container, Mapping, Sequence
from math import inf
from typing import Annotated, NamedTuple

from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import Formation, players_in
from touchline.runtime.team.messages import Directive, MemberReport, Order, topic_of

RETURNING = 1.5  # s for which a report outranks word of a penalty, since robots hear of its end apart
SERIALS = 2**16
MOST_MISSED = 8  # changes of orders; a serial that is further ahead is another leader's
CLOCK_DRIFT = 0.01  # the most that two robots' clocks are taken to differ in rate


class Timing(NamedTuple):
    """How patient a group is, in seconds. The defaults suit five reports a second."""

    silence: float = 1.2  # after which a member counts as gone
    leader_silence: float = 1.2  # the same for a leader
    listening: float = 1.2  # for a leader, before taking the lead
    orders_last: float = 2.5  # bridges the time until a lost leader is replaced


# What a report goes out early for: term, the serial of own orders, role, outcome, the number of signals.
News = tuple[int | None, int | None, Order | None, str | None, int]


class Heard(NamedTuple):
    member: str
    report: MemberReport
    time: float  # when it was sent, by this robot's clock
    offset: float  # this clock less the sender's, plus the quickest delivery so far


class Group(Stateful):
    """Hears the members, elects the leader, and holds its orders."""

    heard: Annotated[dict[int, Heard], "heard"]
    joined: Annotated[float | None, "joined"] = None  # since when this robot speaks for its member here
    term: Annotated[int | None, "term"] = None  # while this robot leads
    order: Annotated[Order | None, "order"] = None  # what this robot's member carries out
    outcome: Annotated[str | None, "outcome"] = None
    directive: Annotated[Directive | None, "directive"] = None
    directive_time: Annotated[float, "directive time"] = -inf
    bundle: Annotated[str | None, "bundle"] = None  # its own; it leads and follows only those with the same
    directed: Annotated[bool, "directed"] = False
    serial: Annotated[int, "serial"] = 0  # of what the controller's present state ordered
    in_force: Annotated[bool, "in force"] = False  # whether that state ran in this tick
    orders: Annotated[Mapping[str, str], "orders"]
    chosen: Annotated[str | None, "chosen"] = None
    spoken_at: Annotated[float, "spoken at"] = -inf  # of this robot's last report
    news: Annotated[News | None, "news"] = None  # in that report
    arrivals: Annotated[int, "arrivals"] = 0  # how often a member was heard that has just started
    _last: Annotated[dict[int, Heard], "last heard"]
    _highest_term: Annotated[int, "highest term"] = 0
    _orders_since: Annotated[float, "orders since"] = -inf  # those sent earlier are void

    def __init__(
        self, path: Sequence[str], formation: Formation, member: str, player: int, timing: Timing
    ) -> None:
        self._timing = timing
        self.name, self.topic = "/".join(path), topic_of(path)
        self.formation, self.member, self.player = formation, member, player
        self.members = {number: names[0] for names, number in players_in(formation)}
        self.heard = {}  # by player; only those that are not gone
        self.orders, self._last = {}, {}

    def use(self, bundle: str | None) -> None:
        """Changes the behaviour bundle, and drops the orders: they mean nothing under another."""
        if bundle != self.bundle:
            self.bundle, self.directive = bundle, None

    def void_orders(self, now: float) -> None:
        self.directive, self._orders_since = None, now

    def halt(self, now: float) -> None:
        """The referee has stopped the whole team, so all orders have ended, and nobody needs to say so."""
        self.void_orders(now)
        self.heard = {
            player: each._replace(report=each.report.halted()) for player, each in self.heard.items()
        }

    def hear(self, report: MemberReport, now: float) -> None:
        if report.player not in self.members or report.player == self.player:
            raise TouchlineError(f"a robot that calls itself player {report.player} has other team settings")
        last, offset = self._last.get(report.player), now - report.time
        if last is not None and last.report.run == report.run:
            if report.time <= last.report.time:
                return
            # A stalled connection delivers its backlog late, and that must not pass for news.
            offset = min(offset, last.offset + CLOCK_DRIFT * (report.time - last.report.time))
        else:
            self.arrivals += 1
        heard = Heard(self.members[report.player], report, report.time + offset, offset)
        self._last[report.player] = self.heard[report.player] = heard
        self._highest_term = max(self._highest_term, report.term or 0)

    @property
    def company(self) -> list[Heard]:
        """The others that play under the same controllers."""
        bundle = self.bundle
        return [each for each in self.heard.values() if each.report.directed and each.report.bundle == bundle]

    @property
    def leader(self) -> int | None:
        if self.term is not None:
            return self.player
        return None if (rival := _strongest(self.company)) is None else rival.report.player

    def has_listened(self, now: float) -> bool:
        """Whether it has listened long enough to have heard a leader, if there is one."""
        return self.joined is not None and now - self.joined >= self._timing.listening

    def _patience(self, report: MemberReport, penalised: Container[int]) -> float:
        silence = self._timing.silence if report.term is None else self._timing.leader_silence
        return min(silence, RETURNING) if report.player in penalised else silence

    def elect(self, now: float, penalised: Container[int]) -> None:
        for _, report, time, _ in tuple(self.heard.values()):
            if now - time >= self._patience(report, penalised):
                del self.heard[report.player]
        company = self.company
        rival = _strongest(company) if company else None
        if not self.directed or self.joined is None:
            self.term = None
        elif rival is not None:
            if self.term is not None and _strength(rival) > (self.term, -self.player):
                self.term = None
        elif self.term is not None or (
            self.has_listened(now)
            and not any(each.report.ready and each.report.player < self.player for each in company)
        ):
            self.term = (self.term or self._highest_term + 1) if company else 0
            self._highest_term = max(self._highest_term, self.term)
        if self.term is None and rival and rival.report.directive and rival.time >= self._orders_since:
            self.directive = _latest(rival.report.directive, rival.time, company)
            self.directive_time = rival.time
            self.adopt(self.directive)
        if now - self.directive_time > self._timing.orders_last:
            self.directive = None

    def issue(self, orders: Mapping[str, str]) -> None:
        self.orders, self.serial = orders, (self.serial + 1) % SERIALS

    def adopt(self, directive: Directive) -> None:
        self.serial, self.orders, self.chosen = directive.serial, directive.orders, directive.chosen

    def publish(self, controller: str | None, path: Sequence[str], now: float) -> None:
        orders = self.orders if self.in_force else {}
        self.directive = Directive(controller, path, self.serial, orders, self.chosen)
        self.directive_time = now

    def obeying(self) -> dict[str, bool]:
        """The members that are there and have an order, and whether each has taken it up."""
        taken = {each.member: each.report.order for each in self.company} | {self.member: self.order}
        return {
            member: order == (self.orders[member], self.serial)
            for member, order in taken.items()
            if member in self.orders
        }

    def outcomes(self) -> dict[str, str | None]:
        """How each member's present order ended; None while under way."""
        ends = {each.member: each.report.outcome for each in self.company} | {self.member: self.outcome}
        return {member: ends[member] if obeys else None for member, obeys in self.obeying().items()}

    def leave(self) -> None:
        self.joined = self.term = self.directive = self.order = self.outcome = None
        self.heard = {}


def _latest(directive: Directive, time: float, company: Sequence[Heard]) -> Directive:
    """The orders that the leader gave at that time, or later ones that another member has passed on."""
    for each in company:
        later = each.report.directive
        if later and each.time > time and 0 < (later.serial - directive.serial) % SERIALS <= MOST_MISSED:
            directive = later._replace(ball=directive.ball)
    return directive


def _strength(heard: Heard) -> tuple[int, int]:
    return heard.report.term or 0, -heard.report.player


def _strongest(company: Sequence[Heard]) -> Heard | None:
    return max((each for each in company if each.report.term is not None), key=_strength, default=None)
