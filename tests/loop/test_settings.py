import pytest

from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import read_settings

CLEAN = 'robot = "sim"\ndata_dir = "données"\n[safety]\nmax_temperature = 60\n[corrections]\nscale = 2\n'


@pytest.mark.parametrize("content", [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n\r\n")])
def test_a_file_changes_only_what_it_names(tmp_path, content):
    path = tmp_path / "robot.toml"
    path.write_bytes(content.encode())
    settings = read_settings(path)
    assert settings.data_dir == tmp_path / "données"
    assert settings.safety == (60, 0.08)
    assert settings.corrections == {"scale": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"robto = 'sim'", "unknown key in settings: 'robto'"),
        (b"[safety]\nmax_temp = 3", "unknown key in settings.safety: 'max_temp'"),
        (b"[safety]\nmax_temperature = nan", "max_temperature must be a number"),
        (b"[corrections]\nthreshold = '0,9'", "threshold must be a number"),
        (b"robot = sim", "line 1"),
        (b"robot = " + b"[" * 5000, "nested too deeply"),
        ("robot = 'sim'".encode("utf-16"), "not UTF-8"),
        (b"#" * 100_000, "larger than"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "robot.toml"
    path.write_bytes(content)
    with pytest.raises(TouchlineError, match=cause):
        read_settings(path)
