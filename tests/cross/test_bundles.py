"""The 32-bit bundles: built as a user builds them, then run under qemu's models of the robots' processors."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from tests.cross.filming import film_real_frames, film_simulation, ten_levels
from tests.cross.playback import play
from tests.darwin import fake_camera
from tests.support.rigs import ANY_PORT, PATIENCE, ROOT, Rig, touchline, touchline_json
from touchline.runtime.corrections import Correction
from touchline.runtime.dribbling import Dribbler
from touchline.tools.client import Client
from touchline.tools.cross.binaries import beyond_geode
from touchline.tools.cross.sources import KERNEL_PATTERNS, robot_folders

pytestmark = [pytest.mark.cross, pytest.mark.timeout(1200)]

MODELS = {"geode": "athlon,-sse,-sse2,-fxsr", "atom": "n270"}
TICKS = 900
each_cpu = pytest.mark.parametrize("cpu", MODELS)


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    """Moved after they were built, to a path with a space."""
    folder, own = tmp_path_factory.mktemp("bundles"), ROOT / "tests/support/doubles.py"
    for cpu in MODELS:
        touchline_json("bundle", "--cpu", cpu, "--out", folder / "built", "--include", own)
        (folder / "built").rename(folder / f"moved {cpu}")
    return {cpu: folder / f"moved {cpu}" for cpu in MODELS}


def emulate(cpu, bundle, *arguments, options=()):
    loader = bundle / "lib/ld-linux.so.2", "--inhibit-cache", "--library-path", bundle / "lib"
    command = "qemu-i386", "-cpu", MODELS[cpu], *options, *loader, bundle / "libexec/python3.11"
    return run(*command, "-B", "-E", "-S", *arguments, cwd=ROOT)


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def kernels(bundle):
    return sorted(bundle.glob("lib/*/touchline/**/*.so"))


def compare(cpu, bundle, footage, taught, folder):
    """Plays on the host and under emulation, and returns the choices that they agree on."""
    here, there = (shutil.copytree(taught, folder / name) for name in ("host", "robot"))
    done = emulate(cpu, bundle, "-m", "tests.cross.playback", footage, there)
    assert done.returncode == 0, done.stderr
    expected = list(play(footage, here))
    for tick, (found, wanted) in enumerate(zip(json.loads(done.stdout), expected, strict=True)):
        choices, measures, goal = found
        assert choices == wanted[0], tick
        assert measures == pytest.approx(wanted[1], abs=1e-4), tick  # the x87 rounds otherwise
        # The goal comes from the location, which one line point on the edge of a limit moves by millimetres.
        assert goal == pytest.approx(wanted[2], abs=0.005), tick
    return [choices for choices, *_ in expected]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Footage, and a store with ten levels of automata and a correction near each decision of the footage."""
    folder = tmp_path_factory.mktemp("scene")
    decisions = film_simulation(folder / "footage", TICKS)
    with Rig(folder / "taught", f"{Dribbler.__module__}:Dribbler") as rig:
        rig.client.install(ten_levels())
        rig.client.import_corrections(
            [
                Correction(
                    each.point,
                    each.choice,
                    [slot and 0.95 * slot for slot in each.fan.slots],
                    each.fan.goal_slot,
                )
                for each in decisions
            ]
        )
    yield folder / "footage", folder / "taught"
    shutil.rmtree(folder)


@each_cpu
def test_reaches_the_hosts_decisions(bundles, scene, tmp_path, cpu):
    choices = compare(cpu, bundles[cpu], *scene, tmp_path)
    assert len(choices) == TICKS
    assert {each["driver"] for each in choices} == {"behaviour"}
    assert any(each["kick"] for each in choices)
    assert any(each["posts"] for each in choices)
    assert "correction" in {each["decision"][3] for each in choices}


@each_cpu
def test_sees_real_frames_as_the_host_does(bundles, scene, test_data, tmp_path, cpu):
    film_real_frames(tmp_path / "footage", test_data, repeats=1)
    choices = compare(cpu, bundles[cpu], tmp_path / "footage", scene[1], tmp_path)
    assert len({tuple(each["rows"]) for each in choices}) == 16


@each_cpu
def test_passes_its_self_test_under_an_old_linux(bundles, tmp_path, cpu):
    arguments = "-m", "touchline.runtime", "--self-test", "--json", "--data-dir", tmp_path / "data"
    done = emulate(cpu, bundles[cpu], *arguments, options=("-r", "2.6.29"))
    assert done.returncode == 0, done.stdout + done.stderr
    verdicts = {each["check"]: each["verdict"] for each in json.loads(done.stdout)["findings"]}
    assert verdicts.pop("linux") == "warning"
    assert verdicts == dict.fromkeys(["processor", "kernels", "clock", "storage", "link", "tick"], "passed")
    assert not list(tmp_path.iterdir())


def test_the_atom_build_dies_on_a_geode_unless_it_is_refused(bundles, tmp_path):
    self_test = "-m", "touchline.runtime", "--self-test", "--data-dir", tmp_path
    assert emulate("geode", bundles["atom"], *self_test).returncode == -signal.SIGILL
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cpuinfo").write_text("model name\t: Geode(TM)\nflags\t\t: fpu cmov mmx 3dnow\n")
    done = emulate("geode", bundles["atom"], *self_test, options=("-L", tmp_path))
    assert done.returncode == 1
    assert "(Geode(TM)) lacks sse2, ssse3, movbe" in done.stderr


def test_the_scan_passes_the_geode_build_and_catches_the_atom_build(bundles):
    assert len(kernels(bundles["geode"])) == len([*ROOT.glob("ext/*.pyx"), *ROOT.glob("ext/*.cpp")])
    assert not any(map(beyond_geode, [*kernels(bundles["geode"]), bundles["geode"] / "libexec/python3.11"]))
    assert all(map(beyond_geode, kernels(bundles["atom"])))


@pytest.mark.parametrize("instruction", ["nopl (%eax)", "endbr32", "fisttpl (%eax)", "movbe (%eax), %ebx"])
def test_the_scan_catches_what_uses_no_vector_register(tmp_path, instruction):
    run("i686-linux-gnu-as", "-o", tmp_path / "code.o", input=f"nop\n{instruction}\nret\n", check=True)
    assert len(beyond_geode(tmp_path / "code.o")) == 1


@each_cpu
def test_what_it_carries(bundles, cpu):
    bundle = bundles[cpu]
    assert sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file()) <= 60e6
    package = bundle / "lib/python3.11/touchline"
    for source in (path for folder in robot_folders() for path in folder.rglob("*") if path.is_file()):
        if not any(map(source.match, ("*.so", "*.py[ci]", *KERNEL_PATTERNS))):
            assert (package / source.relative_to(ROOT)).read_bytes() == source.read_bytes()
    assert not (package / "tools").exists()
    for name in ("touchline", "pybind11", "python3.11", "libc6", "libzmq5", "libsqlite3-0"):
        assert "copyright" in (bundle / "licences" / f"{name}.txt").read_text().lower()


def test_runs_a_robot_with_nothing_from_the_host(bundles, opened, tmp_path):
    (tmp_path / "robot").symlink_to(bundles["geode"] / "bin/touchline-robot")
    (tmp_path / "robot.toml").write_text('robot = "doubles:BenchRobot"\nbehaviour = "doubles:Walker"\n')
    command = ["./robot", "--config", "robot.toml", "--listen", ANY_PORT, "--data-dir", "data", "--json"]
    environment = os.environ | {"PYTHONHOME": "/opt/aldebaran", "PYTHONPATH": "/opt/aldebaran/lib"}
    process = opened(subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE))
    try:
        robot = opened(Client(json.loads(process.stdout.readline())["listen"], PATIENCE))
        robot.watch()
        robot.go()
        assert robot.watch()["walk"] == [0.1, 0, 0]
        with open(f"/proc/{process.pid}/maps") as maps:  # noqa: PTH123
            code = {line.split(maxsplit=5)[5].strip() for line in maps if " r-xp " in line and "/" in line}
        assert len(code) > 10
        assert [path for path in code if not path.startswith(str(bundles["geode"]))] == []
    finally:
        process.terminate()
    assert process.wait() == 0


def test_a_failed_build_keeps_the_earlier_bundle(bundles, tmp_path):
    out = shutil.copytree(bundles["geode"], tmp_path / "out")
    for name, text, cause in (("json.py", "", "already has a module"), ("mine.py", "def (", "SyntaxError")):
        (tmp_path / name).write_text(text)
        done = touchline("bundle", "--cpu", "atom", "--out", out, "--include", tmp_path / name)
        assert (done.returncode, cause in done.stderr) == (1, True)
        assert json.loads((out / "bundle.json").read_text())["cpu"] == "geode"
    touchline_json("bundle", "--cpu", "ATOM", "--out", out)
    assert json.loads((out / "bundle.json").read_text())["cpu"] == "atom"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["json.py", "mine.py", "out"]


@pytest.mark.parametrize("name", ["bin/robot.toml", "lib/python3.11/touchline/runtime/control/loop.py"])
def test_work_done_inside_a_bundle_is_not_replaced(bundles, tmp_path, name):
    out = shutil.copytree(bundles["geode"], tmp_path / "out")
    (out / name).write_text("mine")
    done = touchline("bundle", "--cpu", "geode", "--out", out)
    assert (done.returncode, name in done.stderr, (out / name).read_text()) == (1, True, "mine")


def test_the_atom_bundle_lays_out_the_cameras_calls_for_32_bits(bundles, tmp_path):
    bundle, camera = bundles["atom"], fake_camera.build(tmp_path, "i686-linux-gnu-gcc")
    loader = bundle / "lib/ld-linux.so.2", "--library-path", bundle / "lib", "--preload", camera
    scenarios = (
        "frames_are_whole_and_the_newest",
        "it_comes_back_as_it_was_after_unplugging",
        "frames_of_any_width_are_turned",
    )
    python = bundle / "libexec/python3.11", "-B", "-E", "-S", "-m", "tests.darwin.camera_scenarios"
    done = run(*loader, *python, tmp_path, *scenarios, cwd=ROOT)
    assert done.returncode == 0, done.stderr
