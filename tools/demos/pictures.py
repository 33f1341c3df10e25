"""Pictures of where the ball went."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Rectangle

from touchline.runtime.field import DEFAULT_FIELD, ENDS
from touchline.tools.demos.trials import Trial, summarise
from touchline.tools.simulator import Outcome
from touchline.tools.simulator.bodies import BLOCKER_RADIUS
from touchline.tools.simulator.scenery import line_rectangles

SCORED, FAILED = "#ffb020", "#ff4d6d"
SOLID, DASHED, DOTTED = (0, ()), (0, (4, 2)), (0, (1, 2))
STYLES = {"shot": SOLID, "pass": (0, (7, 1, 1, 1)), "dribble": DASHED, "push": DASHED, "return": DOTTED}
PLAYERS = ("#7fd4ff", "#d9a7ff", "#b8f27c", "#c8c8c8")
MOST_PATHS, MOST_TRAILS = 30, 6  # trials in one panel


def draw_field(axes: Axes) -> None:
    axes.set(xlim=(-3.3, 3.3), ylim=(-2.25, 2.25), aspect="equal", facecolor="#226b3a", xticks=[], yticks=[])
    for x, y, end_x, end_y in line_rectangles(DEFAULT_FIELD):
        axes.add_patch(Rectangle((x, y), end_x - x, end_y - y, facecolor="white", alpha=0.5))
    axes.add_patch(Circle((0, 0), DEFAULT_FIELD.circle_diameter / 2, fill=False, color="white", alpha=0.5))
    for x, y in DEFAULT_FIELD.posts(*ENDS):
        axes.add_patch(Circle((x, y), 0.08, color="yellow" if x > 0 else "deepskyblue"))


def _draw_trials(axes: Axes, trials: Sequence[Trial]) -> None:
    alike = all(trial.blockers == trials[0].blockers for trial in trials)
    for trial in trials[:1] if alike else trials:
        for blocker in trial.blockers:
            axes.add_patch(Circle(blocker, BLOCKER_RADIUS, facecolor="white", alpha=1 if alike else 0.15))
    for trial in trials[:MOST_TRAILS]:
        for trail, colour in zip(trial.trails.values(), PLAYERS, strict=False):
            axes.plot(
                *zip(*trail, strict=True), color=colour, linewidth=1, marker="o", markevery=[-1], markersize=4
            )
    for trial in trials:
        axes.add_collection(
            LineCollection(
                [(leg.start, leg.end) for leg in trial.path],
                linestyles=[STYLES[leg.cause] for leg in trial.path] or SOLID,
                colors=SCORED if trial.outcome is Outcome.GOAL else FAILED,
                linewidths=1,
                alpha=0.8,
            )
        )


def draw_paths(path: Path, title: str, rows: Sequence[Mapping[str, Sequence[Trial]]]) -> None:
    """A grid of fields, each with its name and trials."""
    figure = Figure(figsize=(max(3.6 * len(rows[0]), 7), 2.8 * len(rows) + 0.8), layout="constrained")
    grid = figure.subplots(len(rows), len(rows[0]), squeeze=False)
    for row, panels in zip(grid, rows, strict=True):
        for axes, (name, trials) in zip(row, panels.items(), strict=True):
            summary = summarise(trials)
            axes.set_title(f"{name}: {summary.goals}/{summary.trials} goals, {summary.mean:.0f} s", size=10)
            draw_field(axes)
            _draw_trials(axes, trials[:MOST_PATHS])
    causes = {
        leg.cause for panels in rows for trials in panels.values() for each in trials for leg in each.path
    }
    legend = [Line2D([], [], color=SCORED, label="goal"), Line2D([], [], color=FAILED, label="failure")]
    legend += [
        Line2D([], [], color="grey", linestyle=style, label=cause)
        for cause, style in STYLES.items()
        if cause in causes - {"push"}
    ]
    names = next(iter(rows[0].values()))[0].trails
    legend += [Line2D([], [], color=colour, label=name) for name, colour in zip(names, PLAYERS, strict=False)]
    figure.legend(handles=legend, loc="outside lower center", ncols=min(len(legend), 6), frameon=False)
    figure.suptitle(title)
    figure.savefig(path, dpi=100)
