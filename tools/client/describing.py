"""A robot's reports in words, for the command line and teleop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import atan2, copysign, degrees, hypot
from typing import TYPE_CHECKING, Any

from touchline.runtime.clock import PERIOD
from touchline.runtime.errors import printable
from touchline.runtime.fan import SLOTS

if TYPE_CHECKING:
    from touchline.runtime.control.telemetry import LocationReport, StatusReport
    from touchline.runtime.corrections.decisions import DecisionReport
    from touchline.runtime.team.status import TeamReport

KICK_REACH = 0.03  # m from its spot, within which a foot meets the ball
SLOT_DEGREES = [(slot - SLOTS // 2) * 180 // SLOTS for slot in range(SLOTS)]  # to the left
DIRECTIONS = [
    f"{abs(each)}° {'left' if each > 0 else 'right'}" if each else "straight on" for each in SLOT_DEGREES
]
Choices = Mapping[str, Sequence[Any]]  # by decision point
DRIBBLERS_CHOICES: Choices = {"direction": range(SLOTS)}  # for a caller that does not know the robot's

SIDE_DOUBTS = {
    "lost": "side unknown until it finds its location; it will not kick",
    "unsure": "unsure of its side; it will not kick until a teammate's ball or a new start tells it",
    "disputed": "a teammate's ball disputes its side; it will not kick",
}


def driver(status: StatusReport, mine: bool | None = None) -> str:
    """Who drives. A coach passes whether the robot is theirs."""
    if status["driver"] == "safety":
        return printable(f"STOPPED: {status['reason']}")
    if status["driver"] == "referee":
        return printable(f"HELD BY THE REFEREE: {status['reason']}")
    if status["driver"] == "coach":
        who = {True: "YOU DRIVE", False: "ANOTHER COACH DRIVES", None: "A COACH DRIVES"}[mine]
    else:
        who = f"THE {status['driver'].upper()} DRIVES"
    rule = f" (rule: {rule})" if (rule := status.get("rule")) else ""  # older recordings have none
    return printable(f"{who}: {status['activity'] or 'standing'}{rule}")


def _place(point: Sequence[float] | None) -> str:
    if point is None:
        return "unknown"
    return f"{hypot(*point):.2f} m at {degrees(atan2(point[1], point[0])):+.0f} deg"


def _team_lines(team: TeamReport) -> list[str]:
    lines = [f"player {team['player']}" + ", cut off and playing solo" * team["solo"]]
    for group in team["groups"]:
        led = f"player {group['leader']} runs {' > '.join([group['controller'] or '', *group['path']])}"
        lines.append(f"{group['name'] or 'team'}: {led if group['leader'] else 'no controller runs'}")
        lines += [
            f"  {mate['member']} (player {mate['player']}, {mate['age']:.1f} s, "
            + f"bundle {mate['bundle'] or 'none'}): "
            + ((mate["role"] or "playing") if mate["playing"] else "not playing")
            for mate in group["heard"]
        ]
    return lines + ([f"team problem: {team['problem']}"] if team["problem"] else [])


def _location(location: LocationReport | None) -> str:
    if location is None:
        return "unknown"
    (x, y, heading), confidence = location["pose"], location["confidence"]
    return f"({x:.2f}, {y:.2f}) {degrees(heading):+.0f} deg, {confidence:.0%} sure"


def _match(status: StatusReport) -> list[str]:
    game, referee = status["game"], status["referee"]
    if game is None or referee is None:
        return []
    controller = (
        f"GameController at {referee['controller']}" if referee["controller"] else "no GameController"
    )
    ours, theirs = game["score"]
    shirt = f"team {referee['team']} player {referee['player']}"
    line = f"{shirt}   {game['state']}   {ours}:{theirs}   {controller}"
    return [line, referee["problem"]] if referee["problem"] else [line]


def readings(status: StatusReport) -> list[str]:
    lines = [
        f"{status['robot']}   tick {status['tick']} ({status['tick_seconds'] * 1000:.1f} ms)   "
        f"battery {status['battery']:.0%}   {status['temperature']:.0f} C   "
        f"{status['corrections']} corrections",
        f"ball {_place(status['ball'])}   goal {_place(status['goal'])}",
        f"location {_location(status['location'])}",
        *filter(None, [SIDE_DOUBTS.get(status.get("side", ""))]),
        *_match(status),
    ]
    if bundle := status["bundle"]:
        lines.append(f"bundle {bundle['version']} ({bundle['checksum']}): {bundle['root'] or 'unusable'}")
    if unfamiliar := status["automata"] and status["automata"]["unfamiliar"]:
        latest = min(unfamiliar, key=lambda each: each["age"])
        lines.append(
            f"untaught situation {latest['age']:.0f} s ago: {latest['automaton']}, in {latest['state']}"
        )
    if team := status["team"]:
        lines += _team_lines(team)
    if status["last_error"]:
        lines.append(f"last error: {status['last_error']}")
    return [printable(line) for line in lines]


def choice(point: str, chosen: Any, choices: Choices = DRIBBLERS_CHOICES) -> str:
    """A slot of the fan as "24° left", and any other choice as it is."""
    slots = range(SLOTS)
    return (
        DIRECTIONS[chosen] if list(choices.get(point, ())) == list(slots) and chosen in slots else str(chosen)
    )


def kick_advice(ball: Sequence[float] | None, spot: Sequence[float] | None) -> str:
    """Where the ball lies, against the `spot` at which the left foot meets it."""
    if ball is None or spot is None:
        return "the ball is not in sight" if spot else ""
    ahead, left = ball[0] - spot[0], ball[1] - copysign(spot[1], ball[1])
    ways = (ahead, "too far ahead", "too near"), (left, "too far left", "too far right")
    off = [
        f"{abs(by) * 100:.0f} cm {more if by > 0 else less}"
        for by, more, less in ways
        if abs(by) > KICK_REACH
    ]
    foot = "left" if ball[1] >= 0 else "right"
    return f"the ball is {' and '.join(off)} for a kick" if off else f"the ball is at the {foot} foot"


def timing(status: StatusReport) -> str:
    """How old the latest decision is, and so when a correction of it counts."""
    if (report := status["decision"]) is None:
        return ""
    if report["seconds_left"]:
        return "It waits: your word counts now."
    seconds = (status["tick"] - report["tick"]) * PERIOD
    age = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    return f"Decided {age} ago: a correction is for next time."


def decision(report: DecisionReport | None, choices: Choices = DRIBBLERS_CHOICES) -> str:
    if report is None:
        return "no decision yet"
    source = f"the {report['source']}"
    if report["source"] == "correction":
        source = f"correction {report['correction']} (similarity {report['similarity']:.3f})"
    text = f"{report['point']}: {choice(report['point'], report['choice'], choices)}, by {source}"
    if report["choice"] != report["proposal"]:
        text += f", in place of {choice(report['point'], report['proposal'], choices)}"
    if report["seconds_left"]:
        text += f"; WAITING {report['seconds_left']:.0f} s"
    return printable(text)


def features(values: Mapping[str, Any]) -> str:
    """Such as "ball y -0.4, side left, speed missing"."""
    words = {name: f"{each:.3g}" if type(each) is float else each for name, each in values.items()}
    return printable(
        ", ".join(f"{name} {'missing' if each is None else each}" for name, each in words.items())
    )


def everything(status: StatusReport) -> list[str]:
    return [driver(status), *readings(status), decision(status["decision"])]
