"""A robot's place in its team. It talks within its own group, and in each higher one for which it leads."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated

from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.geometry import Pose
from touchline.runtime.team import messages
from touchline.runtime.team.compact import CompactFormat, Phrases
from touchline.runtime.team.formation import Formation, players_in
from touchline.runtime.team.group import Group, Timing
from touchline.runtime.team.league import League
from touchline.runtime.team.messages import MemberReport
from touchline.runtime.team.radio import Radio
from touchline.runtime.team.statistics import Sighting, Tally, best_sighting, combine
from touchline.runtime.world import Place, World
from touchline.runtime.world.location import LOCATED

PERIOD = 0.2  # s between reports
SOONEST = 0.06  # s; news goes out early, but no sooner than this after the last report
MAX_MESSAGES_PER_TICK = 16
PAUSE = 0.5  # s that a robot may stop following orders, as between two lessons, and keep its place
BALL_MEMORY = 8.0  # s
PROBLEM_LASTS = 60.0  # s after the latest bad message; in a match they come seldom


class Team(Stateful):
    """What a robot knows of its teammates. With no radio, it is a team of one.

    Call `listen` before the behaviour steps, and `speak` after. With a `league`, the same reports go
    seldom and in few bytes.
    """

    groups: Annotated[list[Group], "groups"]
    installed: Annotated[str | None, "installed"] = None  # the behaviour bundle's checksum
    taught: Annotated[str | None, "taught"] = None  # the controller that it last played under, if in a lesson
    signals: Annotated[set[str], "signals"]
    playing: Annotated[bool, "playing"] = False
    solo: Annotated[bool, "solo"] = False
    sent: Annotated[int, "sent"] = 0
    received: Annotated[int, "received"] = 0
    problem: Annotated[str | None, "problem"] = None
    _troubled: Annotated[float, "troubled"] = 0.0  # when that last occurred
    league: Annotated[League | None, "league"]
    _run: Annotated[int, "run"]
    _following: Annotated[tuple[float, int, str | None], "following"] = float("-inf"), 0, None
    world: World

    def __init__(
        self,
        player: int = 1,
        formation: Formation | None = None,
        radio: Radio | None = None,
        league: League | None = None,
    ) -> None:
        self.player, self.radio, self.league = player, radio, league
        self.formation = formation = formation or {f"player {player}": player}
        path = next((names for names, number in players_in(formation) if number == player), None)
        if path is None:
            raise TouchlineError(f"this robot is player {player}, who is not in the team's settings")
        self.groups = []  # from the whole team down to its own
        timing = league.timing if league else Timing()
        member: int | Formation = formation
        for level, name in enumerate(path):
            assert not isinstance(member, int)
            self.groups.append(Group(path[:level], member, name, player, timing))
            member = member[name]
        self._directed: Group | None = None
        self.signals = set()
        self._by_topic = {group.topic: group for group in self.groups}
        self.compact = CompactFormat(self.groups)
        self._run = int.from_bytes(os.urandom(4))

    def install(self, bundle: str | None, phrases: Phrases | None) -> None:
        self.installed = bundle
        self.compact.phrases = {bundle: phrases} if phrases else {}

    def follow(self, level: int, bundle: str, phrases: Phrases) -> None:
        """Says, in each such tick, that the robot plays under controllers from this level down."""
        if bundle not in (known := self.compact.phrases):  # a lesson's
            self.compact.phrases = {each: known[each] for each in known if each == self.installed}
            self.compact.phrases[bundle] = phrases
        self._following = self.world.now, level, bundle

    def listen(self, world: World) -> None:
        self.world, now = world, world.now
        if self.radio is None and now - self._following[0] > 2 * PAUSE:
            return
        self._receive(now)
        if world.field.symmetric:
            world.hear_balls(self._others_balls())
        followed_at, top, bundle = self._following
        following, speaks_here = now - followed_at < PAUSE, True
        if self.league and self.league.pauses(self.groups, world) and following:
            self._following = now, top, bundle  # leaders stay, as an election would cost messages
        for level in reversed(range(len(self.groups))):
            group = self.groups[level]
            if speaks_here != (group.joined is not None):
                self._join_or_leave(group)
            if speaks_here:
                if following:
                    group.bundle = bundle
                else:
                    group.use(self.installed)
                group.directed = following and level >= top
                group.elect(now, world.game.penalised)
            speaks_here = group.term is not None and level > top

    def _others_balls(self) -> Iterator[Sighting]:
        for group in self.groups:
            for _, report, time, _ in group.heard.values():
                if ball := report.tally.ball:
                    yield ball.older(self.world.now - time)

    def _join_or_leave(self, group: Group) -> None:
        if group.joined is None:
            group.joined = self.world.now
            if self.radio is not None:
                self.radio.listen(group.topic, group.members)
        else:
            group.leave()
            if self.radio is not None:
                self.radio.ignore(group.topic)

    def _receive(self, now: float) -> None:
        if self.problem and now - self._troubled > PROBLEM_LASTS:
            self.problem = None
        for _ in range(MAX_MESSAGES_PER_TICK):
            if self.radio is None or (data := self.radio.receive()) is None:
                return
            self.received += 1
            try:
                if self.league is None:
                    topic, report = messages.unpack(data)
                    group = self._by_topic.get(topic)
                else:
                    group, report = self.compact.unpack(data)
                if group is not None and group.joined is not None:
                    group.hear(report, now)
            except TouchlineError as error:
                self.problem, self._troubled = describe(error), now

    def speak(self, playing: bool) -> None:
        self.playing = playing or bool(self.playing and self.league and self.league.paused)
        if not playing:
            self.solo = False
        if self.radio is None or (self.league and not self.league.looks(self.world)):
            return
        for group in self.groups:
            if group.joined is not None and (data := self._message(group)) is not None:
                self.radio.send(data)
                self.sent += 1

    def _message(self, group: Group) -> bytes | None:
        """The report to this group, if one is due."""
        if self.league is not None:
            report = self._report(group)
            return self.compact.pack(group, report) if self.league.sends(group, report, self.world) else None
        issued = group.directive.serial if group.directive and group.term is not None else None
        news, now = (group.term, issued, group.order, group.outcome, len(self.signals)), self.world.now
        if now - group.spoken_at < (PERIOD if news == group.news else SOONEST) - 1e-6:
            return None
        group.spoken_at, group.news = now, news
        return messages.pack(group.topic, self._report(group))

    @property
    def _pose(self) -> Pose | None:
        """Where the robot is, if it is sure enough."""
        location = self.world.location
        return None if location is None or location.confidence < LOCATED else location.pose

    def _report(self, group: Group) -> MemberReport:
        # A league counts messages and not bytes, so there each member's message repeats the orders.
        tells_orders = group.term is not None or (self.league is not None and group.directed)
        directive = group.directive if self.playing and tells_orders else None
        return MemberReport(
            self.player,
            self._run,
            self.world.now,
            group.bundle,
            group.directed,
            group.has_listened(self.world.now + 2 * PERIOD),
            self._pose,
            self.own_tally(group),
            group.order,
            group.outcome,
            group.term,
            directive and directive._replace(ball=self._ball_above(group)),
        )

    def own_tally(self, group: Group) -> Tally:
        """The tally of the member that this robot speaks for in the group."""
        if group is not self.groups[-1]:
            return combine(list(self.tallies(self.groups[self.groups.index(group) + 1]).values()))
        if not self.playing:
            return Tally()
        world, signals = self.world, sorted(self.signals)
        ball, pose, fallen = world.ball, self._pose, int(world.senses.fallen)
        distance = None if ball is None or fallen else ball.distance
        if pose is None:
            return Tally(1, fallen, ball_distance=distance, signals=signals)
        x, y, _ = pose
        sighting = ball and Sighting(*pose.to_outer(ball.point), ball.age, ball.distance)
        return Tally(1, fallen, 1, x, y, x * x + y * y, distance, sighting, signals)

    def tallies(self, group: Group) -> dict[str, Tally]:
        """Each member's tally, as of now."""
        now = self.world.now
        tallies = {member: report.tally.older(now - time) for member, report, time, _ in group.heard.values()}
        tallies[group.member] = self.own_tally(group)
        return tallies

    @property
    def group(self) -> Group:
        """What group features are about: a controller's group, or else the robot's own."""
        return self._directed or self.groups[-1]

    @contextmanager
    def directing(self, group: Group) -> Iterator[None]:
        """Makes this the group that features are about. Put it around any use of a controller."""
        before, self._directed = self._directed, group
        try:
            yield
        finally:
            self._directed = before

    def nearest_to_ball(self, members: Collection[str]) -> str | None:
        distances = [
            (tally.ball_distance, member)
            for member, tally in self.tallies(self.group).items()
            if member in members and tally.ball_distance is not None
        ]
        return min(distances)[1] if distances else None

    def hears(self, signal: str) -> bool:
        """Whether a signal is up: among the others, or for a controller among those that obey its order."""
        group = self.group
        sources = group.obeying() if self._directed else {each.member: True for each in group.heard.values()}
        return any(
            sources.get(member) and signal in each.signals for member, each in self.tallies(group).items()
        )

    @property
    def tally(self) -> Tally:
        return combine(list(self.tallies(self.group).values()))

    def _ball_above(self, group: Group) -> Sighting | None:
        level = self.groups.index(group)
        return self._ball_in(self.groups[level - 1]) if level else None

    def _ball_in(self, group: Group) -> Sighting | None:
        if group.term is not None:
            outside = self._ball_above(group)
        elif outside := group.directive and group.directive.ball:
            outside = outside.older(self.world.now - group.directive_time)
        best = best_sighting([outside, *(tally.ball for tally in self.tallies(group).values())])
        return best if best and best.age < BALL_MEMORY else None

    @property
    def ball(self) -> Sighting | None:
        """The best sighting of anyone in the team."""
        return self._ball_in(self.group)

    def place(self, x: float, y: float, age: float = 0.0) -> Place | None:
        """A point of the field, from this robot."""
        return None if (pose := self._pose) is None else Place(*pose.to_local((x, y)), age)

    def teammates(self) -> dict[str, Place]:
        """The robots of its own group, by name."""
        group = self.groups[-1]
        places = {
            member: self.place(report.pose.x, report.pose.y, self.world.now - time)
            for member, report, time, _ in group.heard.values()
            if report.pose is not None and isinstance(group.formation[member], int)
        }
        return {member: place for member, place in places.items() if place is not None}
