from math import isfinite, radians
from pathlib import Path
from typing import Any

import click

from touchline.runtime.bridge import Camera
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import DEFAULT_FIELD, FIELDS, Field
from touchline.runtime.vision import ColourTable, Vision
from touchline.runtime.vision.table_files import USES, TableFile
from touchline.tools.cli.options import json_option, print_json
from touchline.tools.files.documents import write_json
from touchline.tools.frames.batches import Job, plan
from touchline.tools.frames.findings import Findings
from touchline.tools.frames.pictures import SIZE, Pixels, Size, read_frame


def _size(context: click.Context, parameter: click.Parameter, value: str | None) -> Size | None:
    if value is None:
        return None
    if not (match := SIZE.fullmatch(value.strip())):
        raise click.BadParameter("write it like 640x480")
    return int(match[1]), int(match[2])


def _classes(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    classes = {number.strip(): name.strip() for number, _, name in (each.partition("=") for each in values)}
    if len(classes) < len(values) or not all(classes.values()):
        raise click.BadParameter("write each number once, like 1=orange")
    return classes


def _camera(
    height: float | None, pitch: float | None, roll: float, view: tuple[float, float]
) -> Camera | None:
    if height is None and pitch is None and not roll:
        return None
    if height is None or pitch is None:
        raise click.UsageError("a camera's pose needs both --camera-height and --pitch")
    camera = Camera(0, 0, height, 0, *map(radians, (pitch, roll, *view)))
    if not all(map(isfinite, camera)):
        raise click.UsageError("the camera's height and angles must be numbers")
    return camera


def _summary(record: dict[str, Any]) -> str:
    rows, height = record["free_rows"], record["height"]
    parts = [f"{1 - sum(rows) / len(rows) / height:.0%} free"]
    things = [("ball", record["ball"])] if record["ball"] else []
    things += [(f"{post['colour']} post", post) for post in record["posts"]]
    things += [
        (f"robot in {each['jersey']}" if each["jersey"] else "robot", each) for each in record["robots"]
    ]
    for name, thing in things:
        distance = "" if thing["distance"] is None else f", {thing['distance']:.2f} m"
        parts.append(f"{name} at ({thing['column']:.0f}, {thing['row']:.0f}){distance}")
    return f"{record['file']}: {'; '.join(parts)}"


def _see(
    job: Job, frame: Pixels, camera: Camera | None, table: ColourTable | None, field: Field
) -> dict[str, Any]:
    # A new Vision each time, so that no result depends on the file before it.
    findings = Findings(Vision(table, field), frame, camera)
    names = {"file": click.format_filename(job.source), "overlay": click.format_filename(job.overlay)}
    record = names | findings.record()
    if table and not record["ball"] and Vision(field=field).see(frame, camera).ball:
        click.echo(f"Warning: {names['file']} shows a ball that is found only without the table", err=True)
    job.overlay.parent.mkdir(parents=True, exist_ok=True)
    findings.overlay().save(job.overlay, compress_level=1)
    findings.classes().save(job.classes)
    write_json(job.record, record)
    return record


@click.command("see")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", default="seen", type=click.Path(file_okay=False, path_type=Path), help="For the results."
)
@click.option(
    "--field",
    default=DEFAULT_FIELD.name,
    type=click.Choice(list(FIELDS), case_sensitive=False),
    help="Whose ball, goals and lines to look for.",
)
@click.option("--size", callback=_size, metavar="WxH", help="Of raw frames, unless their names give it.")
@click.option("--yuv-channels", is_flag=True, help="The pictures' red, green and blue hold Y, U and V.")
@click.option(
    "--camera-height", type=click.FloatRange(0.05, 5), help="Metres. With --pitch, gives distances."
)
@click.option("--pitch", type=click.FloatRange(-90, 90), help="Degrees that the camera looks down.")
@click.option(
    "--roll", default=0.0, type=click.FloatRange(-180, 180), help="Degrees that its right side dips."
)
@click.option(
    "--view",
    default=(60.9, 47.6),
    nargs=2,
    type=click.FloatRange(5, 170),
    help="Its degrees across and down.",
)
@click.option(
    "--colours",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A touchline, UPennalizers or CMVision colour table.",
)
@click.option(
    "--use", default="ball-and-goals", type=click.Choice(list(USES)), help="What the table decides."
)
@click.option(
    "--class", "classes", multiple=True, callback=_classes, metavar="N=NAME", help="A class or flag to use."
)
@click.option(
    "--swap-uv/--no-swap-uv", default=None, help="Overrules a CMVision header on the order of U and V."
)
@json_option
def command(
    paths: tuple[Path, ...],
    out: Path,
    field: str,
    size: Size | None,
    yuv_channels: bool,
    camera_height: float | None,
    pitch: float | None,
    roll: float,
    view: tuple[float, float],
    colours: Path | None,
    use: str,
    classes: dict[str, str],
    swap_uv: bool | None,
    as_json: bool,
) -> None:
    """Show what vision finds in PNG, JPEG or raw YUYV frames, or in folders of them.

    Writes an overlay, the pixels' classes and a JSON file for each. A file that cannot be read is reported,
    the rest are still done, and the exit code is 1.
    """
    camera = _camera(camera_height, pitch, roll, view)
    if not colours and (classes or swap_uv is not None or use == "everything"):
        raise click.UsageError("--use, --class and --swap-uv need --colours")
    table = TableFile(colours, use, classes, swap_uv).read() if colours else None
    records, errors = [], []
    for job in plan(paths, out, [colours] if colours else []):
        try:
            frame = read_frame(job.source, size, yuv_channels)
        except TouchlineError as error:
            errors.append({"file": click.format_filename(job.source), "error": str(error)})
            click.echo(f"Error: {error}", err=True)
            continue
        records.append(_see(job, frame, camera, table, Field.named(field)))
        if not as_json:
            click.echo(_summary(records[-1]))
    if as_json:
        print_json({"frames": records, "errors": errors})
    elif records:
        click.echo(f"The results are in {click.format_filename(out)}.")
    if errors:
        raise SystemExit(1)
