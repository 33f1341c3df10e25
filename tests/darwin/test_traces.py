"""The gait and the player, against what the maker's compiled ones print."""

import csv
from itertools import groupby
from math import radians

import pytest

from touchline.darwin_bridge.config import read_config
from touchline.darwin_bridge.pages import MotionFile
from touchline.ext.darwin_cycle import trace_gait, trace_script


def reference(path, *keys):
    with path.open() as file:
        rows = [{name: int(value) for name, value in row.items()} for row in csv.DictReader(file)]
    return {key: list(group) for key, group in groupby(rows, lambda row: tuple(map(row.get, keys)))}


def worst_difference(trace, rows):
    """In ticks, of goals rounded as they are for the bus."""
    return max(
        abs(int(goals[int(name[2:]) - 1] + 0.5) - value)
        for goals, row in zip(trace, rows, strict=True)
        for name, value in row.items()
        if name.startswith("id")
    )


def test_the_walk(test_data):
    walks = reference(test_data / "darwin" / "walk_reference.csv", "x_mm", "y_mm", "a_deg")
    assert len(walks) == 8
    for (x, y, turn), rows in walks.items():
        trace = trace_gait(read_config(None).gait, (x / 1000, y / 1000, radians(turn)), 3 * 75)
        worst = worst_difference(trace[150:], rows)
        print(f"walk {x} mm, {y} mm, {turn} deg: {worst} ticks")
        assert worst <= (7 if turn else 3)


@pytest.mark.parametrize("page", [1, 9, 10, 11, 12, 13, 15, 70, 71])
def test_the_pages(test_data, page):
    motions = MotionFile(test_data / "darwin" / "motion_4096.bin")
    trace = trace_script(motions.script(page), motions.script(15 if page == 9 else 9)[-1].targets)
    worst = worst_difference(trace, reference(test_data / "darwin" / "action_reference.csv", "page")[page,])
    print(f"page {page}: {worst} ticks")
    assert worst <= 3
