from pathlib import Path

import click

from touchline.tools.cli.options import json_option, print_result
from touchline.tools.cross.cpus import CPUS
from touchline.tools.cross.robot_bundle import make_robot_bundle


@click.command("bundle")
@click.option(
    "--cpu",
    required=True,
    type=click.Choice(list(CPUS), case_sensitive=False),
    help="geode for a NAO up to V3.3; atom for later ones and the DARwIn-OP.",
)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The folder to make or replace.")
@click.option(
    "--include",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A module or package of your own to carry. May be repeated.",
)
@json_option
def command(cpu: str, out: Path, include: tuple[Path, ...], as_json: bool) -> None:
    """Cross-compile a robot bundle: a folder that runs touchline on a robot, with its own Python."""
    make_robot_bundle(cpu, out, include, lambda step: click.echo(f"{step}...", err=True))
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print_result(
        as_json,
        {"cpu": cpu, "out": str(out), "bytes": size},
        f"Made {out} for the {cpu.title()}: {size / 1e6:.0f} MB.",
        "Check it on the robot with bin/touchline-robot --self-test.",
    )
