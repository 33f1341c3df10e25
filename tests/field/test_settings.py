import pytest

from tests.support.rigs import Rig
from touchline.runtime.errors import TouchlineError
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.settings import read_settings
from touchline.runtime.world import Field


def read(folder, content):
    (folder / "robot.toml").write_text(content)
    return read_settings(folder / "robot.toml")


def test_the_settings_reach_the_world(opened, tmp_path):
    settings = read(tmp_path, 'player = 2\nattacked = "blue"\n[field]\nlength = 9\n[referee]\nteam = 12')
    assert (settings.player, settings.referee) == (2, RefereeSettings(12))
    world = opened(Rig(tmp_path, attacked=settings.attacked, field=settings.field)).runtime.world
    assert (world.attacked, world.field) == ("blue", Field(length=9))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("player = 0", "player must be a whole number from 1 to"),
        ("attacked = 'white'", "one of yellow, blue"),
        ("[field]\nlength = 9000", "length must be a number from 0.1 to 120"),
        ("[field]\nlength = 3", "cross_distance is 1.8 m, but half the length is only 1.5 m"),
        ("[referee]", "lacks 'team'"),
        ("[referee]\nteam = 255", "from 0 to 254"),
        ("[referee]\nteam = 1\ncontroller = 'laptop'", "controller must be an IPv4 address"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(TouchlineError, match=cause):
        read(tmp_path, content)


def test_a_field_is_named_and_any_measure_may_differ(tmp_path):
    field = read(tmp_path, '[field]\nname = "SPL"\nlength = 7.5').field
    assert field == Field.named("spl")._replace(length=7.5)
    assert (field.width, field.ball_diameter, field.goal_look) == (6.0, 0.1, "white")
    assert read(tmp_path, "").field == Field.named("spl-2010")
    with pytest.raises(TouchlineError, match="hsl-small"):
        read(tmp_path, '[field]\nname = "hsl"')
