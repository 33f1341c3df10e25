"""The real Geode bundle, deployed through a real sshd and run by a real systemd or by the init script."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.deployment.machines import Lab
from tests.support.rigs import ROOT, touchline_json, wait_until
from touchline.runtime.link.keys import Keys

pytestmark = [pytest.mark.systemd, pytest.mark.timeout(900)]

SETTINGS = 'robot = "patient:Patient"\nbehaviour = "patient:Walker"\nrobot_options.folder = "~"\n'
RESTART = {
    "nao": "systemctl --user restart touchline",
    "darwin": "sh touchline/current/touchline.init restart",
}
TAUGHT = [{"point": "action", "choice": "dribble", "slots": [n] * 15, "goal_slot": 7} for n in (1, 2, 3)]


def deploying(lab, *robots, settings="", bundle="bundle"):
    """The arguments of a deployment."""
    for robot in lab.robots:
        if robot in robots:
            (lab.folder / f"{robot}.toml").write_text(SETTINGS + settings)
    files = "--config", lab.folder / "{name}.toml", "--with", ROOT / "tests/support/patient.py"
    return "deploy", *robots, "--bundle", lab.folder / bundle, *files, "--ssh-config", lab.ssh_config


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Both robots are deployed to and taught. Each test leaves them so."""
    folder = tmp_path_factory.mktemp("lab")
    touchline_json("bundle", "--cpu", "geode", "--out", folder / "bundle")
    taught = folder / "taught.json"
    taught.write_text(json.dumps({"format": "touchline-corrections", "version": 1, "corrections": TAUGHT}))
    with Lab(folder) as lab:
        lab.reports = json.loads(lab.succeed(*deploying(lab, "nao", "darwin"), "--json"))["robots"]
        for robot in lab.robots.values():
            robot.ask("corrections", "import", taught)
        yield lab


def on_both_robots(check):
    """At once, because these tests mostly wait."""

    def test(lab):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda robot: check(lab, robot), lab.robots.values()))

    return test


def assert_waits_as_taught(robot):
    status = robot.ask("status")
    assert (status["reason"], status["walk"], status["corrections"]) == ("waiting for go", [0, 0, 0], 3)


def motions(robot):
    return (robot.home / "motions").read_text().split()


def set_walking(robot):
    robot.ask("go")
    wait_until(lambda: motions(robot)[-1] == "walk")


def test_a_deployment_pairs_the_team_and_runs_unprivileged(lab):
    nao, darwin = lab.robots.values()
    assert [report["service"] for report in lab.reports.values()] == ["systemd", "init"]
    assert "to_start_at_boot" not in lab.reports["nao"]
    assert nao.shell("systemctl --user show -p ActiveState touchline") == "ActiveState=active"
    assert darwin.shell("sh touchline/current/touchline.init status") == "touchline is running"
    first, second = (Keys(robot.home / "touchline/data/keys") for robot in (nao, darwin))
    assert (first.robot("10.75.0.2").key, second.robot("nao").key) == (second.own.public, first.own.public)
    for robot in (nao, darwin):
        data = robot.home / "touchline/data"
        assert {(path.stat().st_uid, path.stat().st_mode & 0o077) for path in data.rglob("*")} == {(1000, 0)}


def test_systemd_knows_every_key_of_the_unit(lab):
    verify = "systemd-analyze --user --recursive-errors=no verify .config/systemd/user/touchline.service"
    assert lab.robots["nao"].shell(f"mkdir /tmp/verify; XDG_RUNTIME_DIR=/tmp/verify {verify} 2>&1") == ""


def test_another_laptop_is_locked_out_until_it_pairs_and_once_revoked(lab):
    status = "status", "--connect", "tcp://10.75.0.2:5750"
    assert "touchline pair" in lab.fail(*status, laptop="second")
    lab.succeed("pair", "darwin", "--ssh-config", lab.ssh_config, laptop="second")
    assert "waiting for go" in lab.succeed(*status, "--timeout", 60, laptop="second")
    darwin, key = lab.robots["darwin"], Keys(lab.folder / "second").own.public
    [coach] = darwin.home.glob(f"touchline/data/keys/coaches/*-{key[:4].hex()}.key")
    watch = "from touchline.tools.client import Client; robot = Client('darwin', 3)\n"
    watch += "while True: print(robot.watch()['tick'], flush=True)"
    command = [*lab.network.enter, "env", f"TOUCHLINE_KEYS={lab.folder}/second", sys.executable, "-c", watch]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            assert watcher.stdout.readline()
            lab.succeed("pair", "--revoke", coach.stem, "darwin", "--ssh-config", lab.ssh_config)
            assert "still paired" in watcher.communicate(timeout=30)[1]
        finally:
            watcher.kill()
    assert_waits_as_taught(darwin)


@on_both_robots
def test_a_hung_loop_is_killed_and_restarted_with_its_corrections(lab, robot):
    set_walking(robot)
    starts = robot.log.count("starting release")
    (robot.home / "hang").touch()
    wait_until(lambda: robot.log.count("starting release") > starts)
    assert_waits_as_taught(robot)
    assert 'patient.py", line' in robot.log  # where it hung
    if robot.name == "nao":
        assert "Fatal Python error: Aborted" in robot.log
    assert robot.log.count("starting release") == starts + 1


@on_both_robots
def test_an_upgrade_sits_it_down_keeps_what_was_taught_and_can_be_taken_back(lab, robot):
    before, bundles = robot.release, [*robot.home.glob("touchline/bundles/*")]
    set_walking(robot)
    lab.succeed(*deploying(lab, robot.name, settings="player = 4"))
    assert motions(robot)[-3:] == ["walk", "sit", "hold"]
    assert robot.release != before and [*robot.home.glob("touchline/bundles/*")] == bundles
    assert_waits_as_taught(robot)
    lab.succeed("deploy", robot.name, "--roll-back", "--ssh-config", lab.ssh_config)
    assert robot.release == before
    assert_waits_as_taught(robot)


@on_both_robots
def test_a_release_that_does_not_start_is_rolled_back_with_the_store(lab, robot):
    before = robot.release
    complaint = lab.fail(
        *deploying(lab, robot.name, settings='extensions = ["patient:upgrade_store_and_fail"]')
    )
    assert "this release is broken" in complaint and f"release {before} runs again" in complaint
    assert robot.release == before
    assert len([*robot.home.glob("touchline/data/upgraded-by-*/touchline.db")]) == 1
    assert len([*robot.home.glob("touchline/releases/*")]) <= 2
    assert_waits_as_taught(robot)
    # What a rollback started must be as stoppable as any other.
    set_walking(robot)
    robot.shell(RESTART[robot.name])
    wait_until(lambda: motions(robot)[-3:] == ["walk", "sit", "hold"])


def test_a_blind_robot_is_rolled_back_and_its_teammate_is_not(lab):
    nao, darwin = lab.robots.values()
    before = nao.release, darwin.release
    (darwin.home / "blind").touch()
    complaint = lab.fail(*deploying(lab, "nao", "darwin"), "--timeout", 8)
    (darwin.home / "blind").unlink()
    assert "darwin: FAILED: the new release is not healthy: the camera" in complaint
    assert nao.release != before[0] and darwin.release == before[1]


@on_both_robots
def test_a_robot_that_loses_the_laptop_rolls_itself_back(lab, robot):
    before, starts = robot.release, robot.log.count("starting release")
    (robot.home / "blind").touch()  # so that the check cannot end first
    with lab.start(*deploying(lab, robot.name)) as deployment:
        wait_until(lambda: robot.log.count("starting release") > starts)
        assert "another deployment is under way" in lab.fail(*deploying(lab, robot.name))
        deployment.kill()
    (robot.home / "blind").unlink()
    wait_until(lambda: robot.log.rpartition("starting release ")[2].startswith(before))
    assert robot.release == before
    assert_waits_as_taught(robot)
    robot.shell("while [ -L /dev/shm/touchline-$USER.deploying ]; do sleep 0.1; done")


def test_a_bundle_for_another_processor_or_a_root_login_changes_nothing(lab):
    nao, other = lab.robots["nao"], shutil.copytree(lab.folder / "bundle", lab.folder / "other")
    manifest = json.loads((other / "bundle.json").read_text())
    (other / "bundle.json").write_text(json.dumps(manifest | {"needs": ["warp"]}))
    before = nao.release, nao.log
    assert "lacks warp" in lab.fail(*deploying(lab, "nao", bundle="other"))
    assert "ordinary user" in lab.fail(*deploying(lab, "root@nao"))
    assert (nao.release, nao.log) == before


@on_both_robots
def test_after_a_power_cut_it_starts_by_itself_and_stands_still(lab, robot):
    if command := lab.reports[robot.name].get("to_start_at_boot"):
        robot.shell(command, user="root")
    set_walking(robot)
    robot.power_cycle()
    assert_waits_as_taught(robot)
    assert motions(robot)[-2:] == ["walk", "hold"]
    assert {path.stat().st_uid for path in (robot.home / "touchline").rglob("*")} == {1000}


@on_both_robots
def test_after_a_power_cut_during_the_health_check_the_earlier_release_runs(lab, robot):
    if command := lab.reports[robot.name].get("to_start_at_boot"):
        robot.shell(command, user="root")
    before, starts = robot.release, robot.log.count("starting release")
    (robot.home / "blind").touch()  # so that the check cannot end first
    with lab.start(*deploying(lab, robot.name)) as deployment:
        wait_until(lambda: robot.log.count("starting release") > starts)
        robot.power_cycle()
        deployment.kill()
    (robot.home / "blind").unlink()
    assert_waits_as_taught(robot)
    assert robot.release == before and robot.log.rpartition("starting release ")[2].startswith(before)
