import logging
from pathlib import Path
from typing import Any

import click

from touchline.runtime.errors import printable
from touchline.tools.cli.options import json_option, library_option, print_result
from touchline.tools.recordings import Recording, ReplayVerdict, verify, with_bundle, with_corrections
from touchline.tools.recordings.what_if import ChangedDecision, ChangedTransition

FILE = click.Path(dir_okay=False, path_type=Path)


def _verdict_lines(recording: Recording, verdict: ReplayVerdict) -> list[str]:
    lines = [
        f"{recording.path}: {recording.duration:.0f} s, {verdict.ticks} ticks, {verdict.decisions} decisions."
    ]
    if recording.unread:
        lines.append(f"The last {recording.unread:,} bytes are cut short or damaged, and were left out.")
    if verdict.first_difference is None:
        how = ", up to rounding." if verdict.rounding else " exactly."
        return [*lines, f"Replay reproduces every tick{how}"]
    tick, what, recorded, replayed = verdict.first_difference
    cause = (
        f"The robot ran touchline {recording.about['touchline']}. Has that code, or your own, changed since?"
    )
    if verdict.fresh:
        cause = "Another version of touchline made the recording, so the replay starts from a fresh state."
    elif not recording.about["whole"]:
        cause = (
            "The recording begins in the middle of play, where a replay has to start the behaviour afresh."
        )
    first = f"The first is tick {tick}, with {what} {recorded} on the robot and {replayed} here."
    return [*lines, f"Replay differs in {verdict.differing_ticks} ticks. {first}", cause]


def _decision(change: ChangedDecision) -> str:
    from touchline.tools.client.describing import choice  # brings the client

    was, would_be = (choice(change.point, each) for each in (change.was, change.would_be))
    by = "the controller" if change.correction is None else f"correction {change.correction}"
    return f"{change.point}: {was} by the {change.was_by}, would be {would_be} by {by}"


def _transition(change: ChangedTransition) -> str:
    tick, last_tick, automaton, state, was, would_be = change
    span = f" (until tick {last_tick})" * (last_tick > tick)
    if not automaton:
        return f"{was}, would be {would_be}{span}"
    did = "stayed" if was == state else f"went to {was}"
    would = "stay" if would_be == state else f"go to {would_be}"
    return f"{automaton} in {state}: {did}, would {would}{span}"


@click.command("replay")
@click.argument("file", type=FILE)
@click.option("--corrections", type=FILE, help="List what these, from `corrections export`, would change.")
@click.option("--bundle", "root", metavar="AUTOMATON", help="List what the library's automaton would change.")
@library_option
@click.option("--trust", is_flag=True, help="Import the behaviour and extensions that the recording names.")
@json_option
def command(
    file: Path, corrections: Path | None, root: str | None, folder: Path, trust: bool, as_json: bool
) -> None:
    """Run a recording through the runtime. Exits with 1 if that does not do what the robot did."""
    logging.disable(logging.WARNING)  # the recorded falls and faults are no news
    click.get_current_context().call_on_close(lambda: logging.disable(logging.NOTSET))
    recording = Recording(file)
    verdict = verify(recording, trust)
    first, lines = verdict.first_difference, _verdict_lines(recording, verdict)
    result: dict[str, Any] = verdict._asdict() | {"first_difference": first and first._asdict()}

    def add(name: str, heading: str, changes: list[Any], describe: Any) -> None:
        result[name] = [each._asdict() for each in changes]
        lines.append(f"{heading} {len(changes)}" + (":" if changes else "."))
        lines.extend(
            f"  tick {each.tick:>6} {recording.seconds(each.tick):6.1f} s  {describe(each)}"
            for each in changes
        )

    if corrections is not None:
        from touchline.tools.files.corrections import read_corrections  # brings the client

        decisions = with_corrections(recording, *read_corrections(corrections), trust)
        add("changed_decisions", f"Of its decisions, {corrections} would change", decisions, _decision)
    if root is not None:
        from touchline.tools.library import Library

        with Library(folder) as library:
            transitions = with_bundle(recording, library.bundle(root), trust)
        add("changed_transitions", f"Of its transitions, '{root}' would change", transitions, _transition)
    print_result(as_json, result, *map(printable, lines))
    if first is not None:
        raise click.exceptions.Exit(1)
