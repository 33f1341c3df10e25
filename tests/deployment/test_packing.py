"""What is checked and packed on the laptop, before any robot is touched."""

import io
import json
import tarfile

import pytest

from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.manifest import FORMAT, MANIFEST, Manifest
from touchline.runtime.settings import read_settings
from touchline.tools.deployment.packing import Release, RobotBundle, require_own_numbers


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bundle/bin").mkdir(parents=True)
    (tmp_path / "bundle/bin/touchline-robot").write_text("one")
    (tmp_path / "bundle" / MANIFEST).write_text(json.dumps(Manifest(FORMAT, 1, "1", "atom", [])._asdict()))
    return tmp_path / "bundle"


def release(folder, settings, extras=()):
    config = folder.with_name("robot.toml")
    config.write_bytes(settings.encode())
    return Release(RobotBundle(folder), config, extras, 5750)


def test_a_bundle_is_named_after_its_contents(folder):
    name = RobotBundle(folder).name
    (folder / "bin/touchline-robot").write_text("one")
    assert RobotBundle(folder).name == name
    (folder / "bin/touchline-robot").write_text("two")
    assert RobotBundle(folder).name != name
    with pytest.raises(TouchlineError, match="is no robot bundle"):
        RobotBundle(folder / "bin")


def test_the_colour_table_travels_with_the_settings(folder, tmp_path):
    (tmp_path / "tables").mkdir()
    orange = bytes(u < 24 and v > 40 for u in range(64) for v in range(64))
    (tmp_path / "tables/venue.raw").write_bytes(orange * 64)
    packed = release(folder, '\ufeffrobot = "nao"\r\n[colours]\r\nfile = "tables/venue.raw"\r\n').archive(
        "nao"
    )
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(tmp_path / "releases/one", filter="tar")
    colours = read_settings(tmp_path / "releases/one/robot.toml").colours
    assert colours.file == tmp_path / "releases/one/tables/venue.raw" and colours.read()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("", "must name the kind of robot"),
        ('robto = "nao"', "unknown key"),
        ('robot = "nao"\nlisten = "tcp://127.0.0.1:1"', "--port"),
        ('robot = "nao"\ndata_dir = "x"', "leave out 'data_dir'"),
        ('robot = "nao"\ncolours.file = "absent.raw"', "absent.raw"),
    ],
)
def test_settings_that_cannot_work_on_a_robot_are_refused(folder, settings, cause):
    with pytest.raises(TouchlineError, match=cause):
        release(folder, settings)


def test_two_robots_of_a_team_cannot_have_one_number(folder):
    def robots(*texts):
        return {f"nao{n}": release(folder, f'robot = "nao"\n{text}') for n, text in enumerate(texts)}

    require_own_numbers(
        robots("", "", "referee.team = 5", "referee.team = 6", "player = 2\nreferee.team = 5")
    )
    with pytest.raises(TouchlineError, match="nao0 and nao2 would both be player 1"):
        require_own_numbers(robots("referee.team = 5", "", "referee.team = 5"))


def test_a_file_of_the_users_cannot_replace_the_service(folder, tmp_path):
    with pytest.raises(TouchlineError, match="has its own 'run'"):
        release(folder, 'robot = "nao"', [tmp_path / "run"])


def test_two_files_of_one_name_are_refused(folder, tmp_path):
    with pytest.raises(TouchlineError, match=r"would both be keeper\.py"):
        release(folder, 'robot = "nao"', [tmp_path / "old/keeper.py", tmp_path / "new/keeper.py"])
