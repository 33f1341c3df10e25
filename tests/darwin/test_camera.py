import os
import subprocess
import sys

import pytest

from tests.darwin.camera_scenarios import SCENARIOS
from tests.support.rigs import ROOT


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_camera(camera_library, tmp_path, scenario):
    command = [sys.executable, "-m", "tests.darwin.camera_scenarios", tmp_path, scenario]
    subprocess.run(command, env=os.environ | {"LD_PRELOAD": str(camera_library)}, cwd=ROOT, check=True)
