"""Pictures of where the ball went."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from textwrap import wrap

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Rectangle

from touchline.runtime.field import ENDS, Field
from touchline.tools.experiments.results import Results, Trial
from touchline.tools.simulator.bodies import BLOCKER_RADIUS
from touchline.tools.simulator.scenery import line_rectangles

SCORED, FAILED = "#ffb020", "#ff4d6d"
SOLID, DASHED, DOTTED = (0, ()), (0, (4, 2)), (0, (1, 2))
STYLES = {"shot": SOLID, "pass": (0, (7, 1, 1, 1)), "dribble": DASHED, "push": DASHED, "return": DOTTED}
PLAYERS = ("#7fd4ff", "#d9a7ff", "#b8f27c", "#c8c8c8", "#ff9f9f", "#5fe0c8", "#2b2b2b", "#8c9bff")
MOST_PATHS, MOST_TRAILS = 30, 6  # trials in one panel


def draw_field(axes: Axes, field: Field) -> None:
    x, y = field.length / 2 + 0.3, field.width / 2 + 0.25
    axes.set(xlim=(-x, x), ylim=(-y, y), aspect="equal", facecolor="#226b3a", xticks=[], yticks=[])
    for x, y, end_x, end_y in line_rectangles(field):
        axes.add_patch(Rectangle((x, y), end_x - x, end_y - y, facecolor="white", alpha=0.5))
    axes.add_patch(Circle((0, 0), field.circle_diameter / 2, fill=False, color="white", alpha=0.5))
    for x, y in field.posts(*ENDS):
        colour = "white" if field.goal_look == "white" else "yellow" if x > 0 else "deepskyblue"
        axes.add_patch(Circle((x, y), 0.08, color=colour))


def _draw_trials(axes: Axes, trials: Sequence[Trial]) -> None:
    alike = all(trial.blockers == trials[0].blockers for trial in trials)
    for trial in trials[:1] if alike else trials:
        for blocker in trial.blockers:
            axes.add_patch(Circle(blocker, BLOCKER_RADIUS, facecolor="white", alpha=1 if alike else 0.15))
    for trial in [each for each in trials if len(each.trails) > 1][:MOST_TRAILS]:
        for trail, colour in zip(trial.trails.values(), cycle(PLAYERS)):
            axes.plot(
                *zip(*trail, strict=True), color=colour, linewidth=1, marker="o", markevery=[-1], markersize=4
            )
    for trial in trials:
        axes.add_collection(
            LineCollection(
                [(leg.start, leg.end) for leg in trial.path],
                linestyles=[STYLES.get(leg.cause, SOLID) for leg in trial.path] or SOLID,
                colors=SCORED if trial.scored else FAILED,
                linewidths=1,
                alpha=0.8,
            )
        )


def draw_paths(path: Path, title: str, rows: Sequence[Sequence[Results]]) -> None:
    """A grid of fields, each with one condition's first trials."""
    panel = max(3.6, 7 / len(rows[0]))  # inches wide
    figure = Figure(figsize=(panel * len(rows[0]), 0.72 * panel * len(rows) + 1.2), layout="constrained")
    conditions = [results for row in rows for results in row]
    for axes, results in zip(
        figure.subplots(len(rows), len(rows[0]), squeeze=False).flat, conditions, strict=True
    ):
        figures = f"{results.goals}/{len(results.trials)} goals, {results.seconds.value:.0f} s"
        axes.set_title(f"{results.name}: {figures}", size=10, parse_math=False)
        draw_field(axes, results.scenario.field)
        _draw_trials(axes, [trial for trial in results.trials if trial.error is None][:MOST_PATHS])
    trials = [trial for results in conditions for trial in results.trials]
    causes = {leg.cause for trial in trials for leg in trial.path}
    legend = [Line2D([], [], color=SCORED, label="goal"), Line2D([], [], color=FAILED, label="failure")]
    legend += [
        Line2D([], [], color="grey", linestyle=style, label=cause)
        for cause, style in STYLES.items()
        if cause in causes - {"push"}
    ]
    if len(names := max((trial.trails for trial in trials), key=len)) > 1:
        legend += [Line2D([], [], color=colour, label=name) for name, colour in zip(names, cycle(PLAYERS))]
    figure.legend(handles=legend, loc="outside lower center", ncols=min(len(legend), 6), frameon=False)
    # matplotlib's own wrapping would read text between two dollars as a formula.
    lines = [part for line in title.splitlines() for part in wrap(line, round(11 * figure.get_figwidth()))]
    figure.suptitle("\n".join(lines), parse_math=False)
    figure.savefig(path, dpi=100)
