"""config.ini, motion_4096.bin and [robot_options], good and bad."""

from math import isfinite, radians

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.darwin.rigs import KNEE, bent, page, write_motions
from touchline.darwin_bridge import Darwin
from touchline.darwin_bridge.config import HIGHEST_LIFT, WALK, lift, read_config
from touchline.darwin_bridge.pages import KEEP, KeyFrame, MotionFile
from touchline.darwin_bridge.scripts import KICKS, read_scripts
from touchline.ext.darwin_cycle import trace_gait, trace_script
from touchline.runtime.bridge import Foot, Kick, Posture
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError

CLEAN = "[Offset]\nID_01=-12\nID_20=7\n\n[Walking Config]\nhip_pitch_offset=15.5\nperiod_time=640\n"


def config(folder, text):
    (path := folder / "config.ini").write_bytes(text.encode(errors="surrogateescape"))
    return read_config(path)


def test_a_config_is_read_in_si_units_over_the_defaults(tmp_path):
    gait, offsets = config(tmp_path, CLEAN)
    assert offsets == [-12, *[0] * 18, 7]
    assert (gait["hip_pitch_offset"], gait["period_time"]) == pytest.approx((radians(15.5), 0.64))
    assert gait["foot_height"] == 0.04


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        CLEAN.replace("=", "   = ").replace("\n", ";  # tuned\n  "),
        CLEAN.replace("=", ":") + "[Head Pan/Tilt]\np_gain=900\n[Find Color]\nhue=355\n",
        "Our robot\nname = Ada\n" + CLEAN.replace("\n\n", "\n-----\n") + "[Camera]\n[Camera]\n",
        CLEAN.replace("15.5", '"15.5"').replace("640", "6.4e2 ms").replace("=7", "=7.9") + "foot_height=\n",
        CLEAN.replace("[Offset]", "[Offset] of M\udcfcller's robot"),  # Latin-1
    ],
)
def test_a_config_may_be_saved_in_other_ways(tmp_path, text):
    assert config(tmp_path, text) == config(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        (CLEAN + "a_offset = 0.0;\np_offset = 0.0;\n", "a_offset (line 8), p_offset (line 9)"),
        (CLEAN.replace("\n\n", "\nID_21=0\n"), "ID_21 (line 4)"),
        (CLEAN + "period_time=500\n", "period_time (line 8)"),
        (CLEAN + "[OFFSET]\nID_02=3\n", "ID_02 (line 9)"),
        (CLEAN + "[Slow Walk]\nfoot_height=20\np_gain=1\n", "foot_height (line 9)"),
        (CLEAN + "foot_height 20\n", "foot_height 20 (line 8)"),
    ],
)
def test_what_the_makers_loader_ignores_is_named_once(tmp_path, caplog, text, ignored):
    assert config(tmp_path, text) == config(tmp_path, CLEAN)
    (warning,) = caplog.messages
    assert warning.endswith(f": {ignored}")


def test_unusual_tunings_that_teams_walk_with_are_accepted(tmp_path):
    gait, _ = config(tmp_path, CLEAN + "arm_swing_gain=4.3\nstep_forward_back_ratio=-0.2\ny_offset=55\n")
    assert (gait["arm_swing_gain"], gait["step_forward_back_ratio"], gait["y_offset"]) == (4.3, -0.2, 0.055)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("15.5", "60"), "line 6: hip_pitch_offset must be a number from 0 to 25"),
        (CLEAN.replace("15.5", "15,5"), "not '15,5'"),
        (CLEAN.replace("15.5", "nan"), "not 'nan'"),
        (CLEAN.replace("-12", "-1024"), "line 2: ID_01 must be a number from -256 to 256"),
        (CLEAN + "balance_knee_gain=-0.3\n", "from 0 to 3"),
        (CLEAN + "z_offset=70\nfoot_height=60\n", "further than a knee bends"),
        ("", "has no .section."),
        ("\0".join(CLEAN), "save it as UTF-8"),
        ("#" * 70_000, "larger than the limit"),
    ],
)
def test_a_bad_config_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(TouchlineError, match=message):
        config(tmp_path, text)


def test_a_real_config_is_read(test_data):
    gait, _ = read_config(test_data / "darwin" / "config.ini")
    assert gait == read_config(None).gait | {"balance_hip_roll_gain": 0, "balance_ankle_roll_gain": 0}


@given(
    st.fixed_dictionaries({name: st.floats(key.least, key.most) for name, key in WALK.items()}),
    st.tuples(st.floats(-0.03, 0.03), st.floats(-0.032, 0.032), st.floats(-0.44, 0.44)),
)
def test_any_tuning_that_is_accepted_gives_goals_that_a_servo_has(values, stride):
    gait = {name: value * WALK[name].unit for name, value in values.items()}
    assume(lift(gait) <= HIGHEST_LIFT)
    trace = trace_gait(gait, stride, 260)
    assert all(isfinite(goal) and 0 < goal < 4095 for goals in trace for goal in goals[:18])


def test_pages_repeat_lead_on_and_keep_targets(tmp_path):
    first = page([(bent(100), 0, 20), ([0x4000] * 20, 8, 10)], repeats=2, following=21, speed=64, slope=0x77)
    path = write_motions(tmp_path / "m.bin", page_20=first, page_21=page([(bent(200), 0, 100)]))
    script = MotionFile(path).script(20)
    assert [frame[2:] for frame in script] == [(40, 19, 0), (20, 9, 4)] * 2 + [(100, 32, 0)]
    assert (script[1].targets, script[1].gains) == ((KEEP,) * 20, (8,) * 20)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(512), "page 12 .* wrong checksum"),
        (page([]), "is empty"),
        (page([(bent(0), 0, 9)], speed=0), "is empty"),
        (page([(bent(0), 0, 9)], schedule=0), "scheduled by speed"),
        (page([(bent(0), 0, 9)], slope=0), "slope"),
        (page([([5000] * 20, 0, 9)]), "position of 5000"),
        (page([(bent(0), 0, 9)], following=12), "never ends"),
        (page([(bent(0), 0, 9)], following=99), "page 99"),
    ],
)
def test_a_bad_page_is_refused_before_the_bus_is_opened(tmp_path, content, message):
    with pytest.raises(TouchlineError, match=message):
        Darwin(
            SteppedClock(),
            motions=write_motions(tmp_path / "m.bin", page_12=content),
            device=tmp_path / "none",
        )


def test_only_the_makers_name_marks_a_file_for_the_older_servos(tmp_path):
    assert MotionFile(write_motions(tmp_path / "motion_4096_20261024.bin")).script(15)
    with pytest.raises(TouchlineError, match="for servos of 1024 ticks"):
        MotionFile(write_motions(tmp_path / "motion_1024.bin"))


SEATED = [2048] * 10 + [1024, 3072] + [2048] * 8  # on the floor, with straight legs


@pytest.mark.parametrize(
    ("number", "ends", "message"),
    [
        (15, bent(600), "page 15 .* does not end kneeling.*sit_page"),
        (15, [0x4000] * 20, "page 15 .* does not end kneeling"),
        (15, bent(1400)[:13] + bent(0)[13:], "page 15 .* does not end kneeling"),
        (10, bent(1400), "page 10 .* does not end standing.*get_up_pages"),
        (11, SEATED, "page 11 .* does not end standing"),
        (12, bent(1400), "page 12 .* does not end standing.*kick_pages"),
    ],
)
def test_a_page_that_ends_in_the_wrong_pose_is_refused(bench, number, ends, message):
    write_motions(bench.motions, **{f"page_{number}": page([(ends, 0, 50), ([0x4000] * 20, 0, 9)])})
    with pytest.raises(TouchlineError, match=message):
        bench.open()


@pytest.mark.parametrize(("force", "knee"), [(-1, 810), (1, 820)])
def test_other_pages_may_sit_and_get_up(bench, force, knee):
    pages = {f"page_{number}": page([(bent(number * 10), 0, 50)]) for number in (81, 82, 130)}
    write_motions(bench.motions, page_10=bytes(512), page_11=bytes(512), page_15=bytes(512), **pages)
    bench.open(sit_page=130, get_up_pages=[81, 82]).stand().run(2, posture=Posture.SIT)
    assert bench.positions()[KNEE] == 2048 + 1300
    bench.stand().tilt(force, 0, 0)
    del bench.trace[:-1]
    bench.run(4, posture=Posture.GET_UP)
    assert max(positions[KNEE] for positions in bench.trace) == 2048 + knee


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"motions": "/nowhere.bin"}, "cannot read /nowhere.bin"),
        ({"motions": __file__}, "is no motion file"),
        ({"port": "x"}, "unknown key in robot_options: 'port'"),
        ({"camera_pitch": "33"}, "camera_pitch must be a number"),
        ({"kick_pages": {"shot": [12]}}, "must have 2 items"),
    ],
)
def test_bad_options_are_named(tmp_path, motions, options, message):
    with pytest.raises(TouchlineError, match=message):
        Darwin(SteppedClock(), **{"motions": motions, "device": tmp_path / "none"} | options)


def test_kicks_are_one_page_mirrored_and_slowed_unless_pages_are_named(motions):
    file = MotionFile(motions)
    kicks = dict(zip(KICKS, read_scripts(file, {"pass": [10, 11]})[3:], strict=True))
    assert kicks[Kick.SHOT, Foot.RIGHT] == file.script(12)
    assert [frame.targets[KNEE + 1] for frame in kicks[Kick.SHOT, Foot.LEFT]] == [1148, 1748, 1448]
    assert [frame.cycles for frame in kicks[Kick.DRIBBLE, Foot.LEFT]] == [40, 26, 40]
    assert (kicks[Kick.PASS, Foot.RIGHT], kicks[Kick.PASS, Foot.LEFT]) == (file.script(10), file.script(11))


@given(st.lists(st.tuples(st.integers(1000, 3000), *[st.integers(0, 80)] * 3), min_size=1, max_size=7))
def test_any_script_takes_its_time_and_ends_on_its_last_target(steps):
    script = [
        KeyFrame((target,) * 20, (32,) * 20, 0, 0, pause).taking(cycles, ramp)
        for target, cycles, ramp, pause in steps
    ]
    trace = [goals[0] for goals in trace_script(script, [2048] * 20)]
    assert trace[-1] == pytest.approx(steps[-1][0])
    assert len(trace) == 1 + sum(frame.cycles + 3 + frame.pause + bool(frame.pause) for frame in script)
