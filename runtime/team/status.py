"""A robot's view of its team, for its status."""

from collections.abc import Sequence
from typing import TypedDict

from touchline.runtime.team.group import Group
from touchline.runtime.team.team import Team


class MateReport(TypedDict):
    player: int
    member: str
    age: float
    bundle: str | None
    playing: bool
    pose: Sequence[float] | None
    role: str | None
    signals: Sequence[str]


class GroupReport(TypedDict):
    name: str
    member: str
    leader: int | None
    controller: str | None
    path: Sequence[str]
    role: str | None
    heard: list[MateReport]


class TeamReport(TypedDict):
    player: int
    solo: bool
    signals: Sequence[str]
    groups: list[GroupReport]  # from the top; those that it talks in
    sent: int
    received: int
    messages_left: int | None  # of the team's budget in a match
    problem: str | None


def describe_team(team: Team) -> TeamReport | None:
    if team.radio is None:
        return None
    budget = team.league and team.league.budget
    return {
        "player": team.player,
        "solo": team.solo,
        "signals": sorted(team.signals),
        "groups": [_describe(group, team.world.now) for group in team.groups if group.joined is not None],
        "sent": team.sent,
        "received": team.received,
        "messages_left": budget.left if budget else None,
        "problem": (budget.obstacle(team.world.now) if budget else None) or team.problem,
    }


def _describe(group: Group, now: float) -> GroupReport:
    directive = group.directive
    return {
        "name": group.name,
        "member": group.member,
        "leader": group.leader,
        "controller": directive and directive.controller,
        "path": directive.path if directive else (),
        "role": group.order and group.order.behaviour,
        "heard": [
            {
                "player": report.player,
                "member": member,
                "age": now - time,
                "bundle": report.bundle,
                "playing": report.tally.playing > 0,
                "pose": report.pose,
                "role": report.order and report.order.behaviour,
                "signals": report.tally.signals,
            }
            for member, report, time, _ in group.heard.values()
        ],
    }
