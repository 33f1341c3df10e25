"""Run by test_camera.py in a process that has fake_camera.c preloaded: `-m MODULE FOLDER SCENARIO...`."""

import errno
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

from tests.darwin.fake_camera import CONTROLS, SCENE, FakeCamera
from touchline.darwin_bridge import UsbCamera
from touchline.ext.v4l2 import turn
from touchline.runtime.errors import TouchlineError

FIXED = {"exposure": 100, "gain": 0}


def until(condition):
    give_up = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.005)
    return result


def refusal(path, **options):
    try:
        UsbCamera(path, **options).close()
    except TouchlineError as error:
        return str(error)
    raise AssertionError("it opened")


def frames_are_whole_and_the_newest(fake):
    for padding in (0, 64):
        fake["padding"] = padding
        with closing(UsbCamera(fake.path, **FIXED)) as camera:
            until(camera.newest)
            before = fake["frames"]
            time.sleep(0.12)
            frame, taken = until(camera.newest)
            assert frame.shape == (240, 320, 2)
            assert frame[0, 0, 0] == fake["frames"]
            assert frame.tobytes()[2::2] == SCENE[::2][-2::-1]
            assert fake["frames"] >= before + 2
            assert 0 < time.monotonic() - taken < 10
    assert frame[239, 0, 1] == 0  # still mapped


def the_bridge_turns_frames_upright(fake):
    from tests.darwin.rigs import Bench, write_motions  # a bundle has no emulator

    def seen(**options):
        with Bench(fake.path.parent, write_motions(fake.path.with_name("motions"))) as bench:
            bench.open(camera=fake.path, **FIXED, **options)
            return until(lambda: bench.tick().frame).tobytes()

    assert seen()[:-2] == SCENE[:-2]
    assert seen(upside_down=False)[2::2] == SCENE[::2][-2::-1]


def frames_of_any_width_are_turned(fake):
    """For a bundle, whose kernel takes other instructions for it than this computer's."""
    for pairs in (1, 4, 7, 37, 38400):
        frame = memoryview(Random(pairs).randbytes(4 * pairs)).cast("B", (1, 2 * pairs, 2))
        given, turned = frame.tobytes(), turn(frame).tobytes()
        assert turned[::2] == given[::2][::-1]
        assert (turned[1::4], turned[3::4]) == (given[1::4][::-1], given[3::4][::-1])


def torn_frames_are_dropped(fake):
    with closing(UsbCamera(fake.path, **FIXED)) as camera:
        for fake["torn"] in (1, 2):
            enough = fake["frames"] + 5
            while fake["frames"] < enough:
                assert camera.newest() is None
        fake["torn"] = 0
        until(camera.newest)


def exposure_is_measured_once_and_held(fake):
    for fake["light"] in (15, 900):
        with closing(UsbCamera(fake.path)) as camera:
            luma = until(camera.newest).frame.tobytes()[::2]
            assert 90 < sum(luma) / len(luma) < 130
            held = [fake[name] for name in CONTROLS]
            assert held[:2] == [1, 0] and fake["exposure"] <= 200
            assert (fake["gain"] > 0) == (fake["light"] == 15)
            fake["light"] = 100
            for _ in range(6):
                until(camera.newest)
            assert [fake[name] for name in CONTROLS] == held


def exposure_is_measured_again_in_quite_another_light(fake):
    def luma():
        values = until(camera.newest).frame.tobytes()[::202]
        return sum(values) / len(values)

    fake["light"] = 15  # it is switched on under a table
    with closing(UsbCamera(fake.path)) as camera:
        fake["light"], carried = 300, time.monotonic()
        until(lambda: luma() > 200)
        until(lambda: 90 < luma() < 130)
        assert time.monotonic() - carried > 4  # longer than a fall keeps the lens on the carpet
        assert camera.fault is None and fake["gain"] == 0


def it_comes_back_as_it_was_after_unplugging(fake):
    with closing(UsbCamera(fake.path, white_balance=5000)) as camera:
        held = [fake[name] for name in CONTROLS]
        fake.unplug()
        assert camera.newest() is None
        assert f"the camera {fake.path} is unplugged" in camera.fault
        fake.plug()
        until(camera.newest)
        assert camera.fault is None
        assert [fake[name] for name in CONTROLS] == held and held[3] == 5000
        files = [str(file.resolve()) for file in Path("/proc/self/fd").iterdir()]
        assert f"{fake.path} (deleted)" not in files  # or it would come back under another number


def a_stalled_camera_is_named_and_reopened(fake):
    with closing(UsbCamera(fake.path, **FIXED)) as camera:
        fake["stalled"] = 1
        assert "sends no frames" in until(lambda: camera.newest() or camera.fault)
        fake["stalled"] = 0
        until(camera.newest)


def refusals_name_the_cause(fake):
    assert "is unplugged or missing" in refusal(fake.path.with_name("video9"))
    assert "is no camera" in refusal(Path("/dev/null"))
    assert "gain must be 0 to 255, not 300" in refusal(fake.path, gain=300)
    assert "no 352x288, and its nearest is 320x240" in refusal(fake.path, width=352, height=288)
    fake["yuyv"] = 0
    assert "has no YUYV" in refusal(fake.path)
    fake["error"] = errno.EBUSY
    assert "in use by another program" in refusal(fake.path)


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        frames_are_whole_and_the_newest,
        the_bridge_turns_frames_upright,
        frames_of_any_width_are_turned,
        torn_frames_are_dropped,
        exposure_is_measured_once_and_held,
        exposure_is_measured_again_in_quite_another_light,
        it_comes_back_as_it_was_after_unplugging,
        a_stalled_camera_is_named_and_reopened,
        refusals_name_the_cause,
    )
}

if __name__ == "__main__":
    for name in sys.argv[2:]:
        SCENARIOS[name](FakeCamera(Path(sys.argv[1], name)))
