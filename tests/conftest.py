import logging
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of real frames and robot files, which have their own licences and are not shipped."""
    folder = os.environ.get("TOUCHLINE_TEST_DATA")
    if not folder:
        pytest.skip("TOUCHLINE_TEST_DATA does not name the folder of real frames and robot files")
    return Path(folder)


@pytest.fixture
def laptop_keys(tmp_path, monkeypatch):
    """Stands in for the folder of keys in the user's home."""
    monkeypatch.setenv("TOUCHLINE_KEYS", str(tmp_path / "laptop"))
    return tmp_path / "laptop"


@pytest.fixture(autouse=True)
def full_log():
    """A command that an earlier test ran in this process may have quietened it."""
    logging.getLogger("touchline").setLevel(logging.NOTSET)


@pytest.fixture
def opened():
    """Keeps a rig, process or client open until the test ends: `rig = opened(Rig(tmp_path))`."""
    with ExitStack() as stack:
        yield stack.enter_context


def pytest_addoption(parser):
    parser.addoption(
        "--robot", help="run tests/hardware on a real robot: a bridge's name, or a settings file; add -s"
    )
