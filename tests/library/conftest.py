import json

import pytest
from click.testing import CliRunner

from touchline.tools.cli import main
from touchline.tools.library import Library


@pytest.fixture
def libraries(opened, tmp_path):
    return [opened(Library(tmp_path / name)) for name in ("library", "other", "third")]


@pytest.fixture
def library(libraries):
    """The one that `run` uses unless it is told otherwise."""
    return libraries[0]


@pytest.fixture
def run(tmp_path):
    def run(*arguments, library="library", fails=False):
        result = CliRunner().invoke(
            main,
            [*map(str, arguments), "--json", "--library", str(tmp_path / library)],
            catch_exceptions=False,
        )
        assert result.exit_code == fails, result.output
        return result.output if fails else json.loads(result.stdout)

    return run


@pytest.fixture
def train(run, tmp_path):
    def train(content, name="go to.csv", *more, **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
        return run("train", tmp_path / name, *more, **options)

    return train
