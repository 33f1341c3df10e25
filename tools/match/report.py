"""A match's report: the figures, the timeline and a picture."""

from collections.abc import Sequence
from pathlib import Path

from touchline.runtime.errors import printable
from touchline.tools.match.match import SIDES
from touchline.tools.match.referee import Event
from touchline.tools.match.results import MatchResult

COLOURS = "#7fd4ff", "#ff9f9f"  # of the teams, as their jerseys are blue and red
MARKS = {"goal": "*", "own goal": "*", "penalty": "x"}


def clock_text(seconds: int) -> str:
    return f"{'-' * (seconds < 0)}{abs(seconds) // 60}:{abs(seconds) % 60:02}"


def event_line(event: Event) -> str:
    who = "" if event.team is None else f"{SIDES[event.team]}{event.player or ''}"
    return printable(f"{event.half}  {clock_text(event.clock):>5}  {who:3} {event.kind}: {event.text}")


def headline(result: MatchResult) -> str:
    a, b = result.teams
    return printable(f"A {a.name} {a.score}:{b.score} {b.name} B")


def summary(result: MatchResult) -> list[str]:
    league = result.league
    lines = [
        f"{headline(result)}  (simulated, {league.name}, halves of {league.half:g} s, seed {result.seed})"
    ]
    for side, team in zip(SIDES, result.teams, strict=True):
        offences = ", ".join(f"{count} {name}" for name, count in sorted(team.offences.items()))
        lines.append(
            f"  {side}: {team.messages} messages of up to {team.largest_message} bytes"
            f"{', which zeroed its score' * team.overran}; own goals: {team.own_goals}; "
            f"penalties: {offences or 'none'}"
        )
    return lines


def timeline(result: MatchResult) -> list[str]:
    return ["half, clock, who, what", *map(event_line, result.events)]


def totals(results: Sequence[MatchResult]) -> str:
    a, b = (sum(each.score[team] > each.score[1 - team] for each in results) for team in (0, 1))
    goals = ":".join(str(sum(each.score[team] for each in results)) for team in (0, 1))
    return f"Of {len(results)} games A won {a} and B {b}, with {goals} goals."


def draw_match(path: Path, result: MatchResult) -> None:
    """Each half's field, with the ball's path and the robots' trails, over a line of time."""
    from matplotlib.collections import LineCollection  # matplotlib is slow to load
    from matplotlib.figure import Figure

    from touchline.tools.experiments.pictures import SCORED, SOLID, STYLES, draw_field

    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplot_mosaic("12;tt", height_ratios=[4, 1])
    for number, half in enumerate(result.halves, 1):
        axes = panels[str(number)]
        draw_field(axes, result.league.field)
        axes.set_title(f"Half {number}: A attacks the {'right' if number == 1 else 'left'} goal", size=10)
        for (team, _), trail in half.trails.items():
            axes.plot(*zip(*trail, strict=True), ".", color=COLOURS[team], markersize=2, alpha=0.6)
        styles = [STYLES.get(leg.cause, SOLID) for leg in half.path] or SOLID
        legs = [(leg.start, leg.end) for leg in half.path]
        axes.add_collection(LineCollection(legs, linestyles=styles, colors=SCORED, linewidths=1))
    line = panels["t"]
    line.set(xlim=(0, result.seconds), ylim=(1.6, -0.6), xlabel="simulated seconds", facecolor="#226b3a")
    line.set_yticks([0, 1], SIDES)
    for event in result.events:
        if event.kind == "half":
            line.axvline(event.time, color="white")
        elif event.kind in MARKS and event.team is not None:
            team, mark = 1 - event.team if event.kind == "own goal" else event.team, MARKS[event.kind]
            for axes, place in (panels[str(event.half)], event.place), (line, (event.time, team)):
                axes.plot(*place, mark, color=COLOURS[team], markersize=14 if mark == "*" else 7)
    legend = "orange: the ball; blue: A; red: B; stars: goals; crosses: penalties"
    figure.suptitle(f"{headline(result)}\nSimulated, seed {result.seed}. {legend}", parse_math=False)
    figure.savefig(path, dpi=100)


def write_report(folder: Path, result: MatchResult) -> tuple[Path, Path]:
    """Gives the paths of the text and the picture."""
    text, picture = (folder / f"seed-{result.seed}.{kind}" for kind in ("txt", "png"))
    text.write_text("\n".join([*summary(result), "", *timeline(result), ""]), encoding="utf-8")
    draw_match(picture, result)
    return text, picture
