"""Trains the patterned ball's weights: `python -m touchline.tools.ball --help`."""

from importlib.util import find_spec
from pathlib import Path

import click

from touchline.tools.ball.scenes import make_scenes
from touchline.tools.ball.scoring import score
from touchline.tools.frames.labels import Photo, photos_argument


@click.command(context_settings={"show_default": True})
@photos_argument
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--without", help="A source to leave out of training: the start of its files' names.")
@click.option(
    "--scenes", default=14000, type=click.IntRange(50, 100_000), help="Each takes 0.25 MB of memory."
)
@click.option("--steps", default=30000, type=click.IntRange(100))
@click.option("--seed", default=0, type=click.IntRange(0))
def main(photos: list[Photo], out: Path, without: str | None, scenes: int, steps: int, seed: int) -> None:
    """Train on the labelled frames in DATA, write the model into OUT, and score it on each source."""
    if not find_spec("torch"):
        raise click.ClickException("training needs PyTorch: pip install 'touchline[train-ball]'")
    from touchline.tools.ball.training import train

    sources = sorted({photo.source for photo in photos})
    if without not in (None, *sources) or not set(sources) - {without}:
        raise click.ClickException(f"nothing to train on without {without}; the sources are {sources}")
    model = train([each for each in make_scenes(photos, scenes, seed) if each.source != without], steps, seed)
    model.save(out)
    for source in sources:
        result = score(model.weights, (photo for photo in photos if photo.source == source))
        if result.frames:
            click.echo(f"{source}{' (left out)' * (source == without)}: {result}")


if __name__ == "__main__":
    main()
