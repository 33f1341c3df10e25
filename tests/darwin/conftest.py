import os

import pytest

from tests.darwin import fake_camera
from tests.darwin.rigs import Bench, Field, write_motions


@pytest.fixture
def motions(tmp_path):
    return write_motions(tmp_path / "motion_4096.bin")


@pytest.fixture
def bench(tmp_path, motions, opened):
    """The board and servos without physics. `bench.open()` starts the bridge on them."""
    return opened(Bench(tmp_path, motions))


@pytest.fixture(scope="session")
def files(test_data):
    """DarwinOptions for the emulator, with the maker's motions and default tuning."""
    folder = test_data / "darwin"
    return {"model": folder / "darwin_op.xml", "motions": folder / "motion_4096.bin", "config": os.devnull}


@pytest.fixture
def field(files, opened):
    """The emulated robot, standing in physics."""
    return opened(Field(**files)).stand()


@pytest.fixture(scope="session")
def camera_library(tmp_path_factory):
    return fake_camera.build(tmp_path_factory.mktemp("camera"))
