"""Time to a goal against lessons from a scripted coach: python learning_curve.py [LESSONS [TRIALS]]"""

import sys

from matplotlib.figure import Figure

from touchline.tools.experiments import Episode, run_trials


def coach(episode):
    """Knows that the lane to the goal is free near the middle of layout 1, and has the robot shoot there."""
    for decision in episode.decisions():
        if decision.choice == "dribble" and abs(episode.truth.ball[1]) < 0.3:
            episode.correct("shoot")


def main(lessons=6, trials=20):
    episode, curve = Episode("1"), []
    for lesson in range(lessons + 1):
        if lesson:
            episode.reset(seed=-lesson)  # never a seed that is played below
            coach(episode)
        curve.append(run_trials("1", episode.behaviour, trials).seconds)
        print(f"{lesson} lessons, {len(episode.behaviour.corrections)} corrections: {curve[-1].value:.1f} s")
    figure = Figure()
    axes = figure.add_subplot(xlabel="lessons", ylabel="simulated seconds to a goal, with the 95% interval")
    margins = [each.margin or 0 for each in curve]
    axes.errorbar(range(lessons + 1), [each.value for each in curve], margins, marker="o")
    figure.savefig("learning_curve.png")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
