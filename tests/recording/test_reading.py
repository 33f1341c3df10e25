"""Scrubbing through a recording, opening damaged ones, MCAP, and the commands."""

import json
from base64 import b64decode
from io import BytesIO
from random import Random

import jsonschema
import msgpack
import pytest
from mcap.reader import make_reader
from PIL import Image

from tests.support.recorded import run
from tests.support.rigs import Rig
from touchline.runtime.corrections import MatchSettings
from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording.blocks import FIRST_LINE, framed
from touchline.runtime.settings import Settings
from touchline.tools.files.corrections import write_corrections
from touchline.tools.recordings import Recording, verify


def plain(value):
    return msgpack.unpackb(msgpack.packb(value))


def test_any_tick_shows_what_the_live_robot_reported(dribble):
    recording, statuses, _ = dribble
    ticks = list(statuses)
    Random(0).shuffle(ticks)
    for tick in ticks[:150]:
        moment, live = recording.at(tick), plain(statuses[tick])
        for name in ("tick", "driver", "activity", "walk", "ball", "busy", "battery"):
            assert moment.status[name] == live[name]
        assert moment.status.keys() == live.keys()
        assert (moment.decision or {}).get("slots") == (live["decision"] or {}).get("slots")
        assert 0 <= tick - moment.picture_tick <= 15
        assert len(moment.picture.pixels) == 2 * 80 * 60
        assert moment.status["fan"] in [plain(statuses.get(tick - age, live)["fan"]) for age in range(16)]
    with pytest.raises(TouchlineError, match="has the ticks 1 to"):
        recording.at(recording.last_tick + 1)


def test_a_past_decision_becomes_a_correction_once(dribble, opened, tmp_path):
    recording = dribble[0]
    rig, seen = opened(Rig(tmp_path, Settings().behaviour)), recording.decisions[0]
    arguments = "recordings", "correct", recording.path, seen["tick"] + 3, "shoot", "--connect", rig.endpoint
    assert "Stored correction 1" in run(*arguments)
    assert "already has it" in run(*arguments)
    assert rig.client.corrections().corrections[0][:4] == (
        "action",
        "shoot",
        seen["slots"],
        seen["goal_slot"],
    )
    assert "dribble, shoot" in run(*arguments[:4], "juggle", *arguments[5:], code=1)
    with pytest.raises(TouchlineError, match="no decision at or before"):
        recording.correction(seen["tick"] - 1, "shoot")


def test_a_file_cut_anywhere_opens_up_to_its_last_whole_second(chase, tmp_path):
    data, path, random = chase.path.read_bytes(), tmp_path / "cut.rec", Random(0)
    ends = []
    for length in sorted([0, 5, len(FIRST_LINE), len(data) - 1, *random.sample(range(len(data)), 30)]):
        path.write_bytes(
            data[:length] + random.choice([b"", bytes(4096), random.randbytes(99)]) * (length > 30)
        )
        try:
            cut = Recording(path)
        except TouchlineError as error:
            assert "before its first tick" in str(error) and not ends
        else:
            ends.append(cut.last_tick)
            assert cut.at(cut.last_tick) == chase.at(cut.last_tick)
    assert ends == sorted(ends) and ends[0] == 30 and ends[-1] >= chase.last_tick - 30
    assert "cut short" in (output := run("replay", path)) and "exactly" in output


def test_nonsense_with_a_good_checksum_is_an_error_with_the_files_name(chase, tmp_path):
    random, path = Random(1), tmp_path / "odd.rec"
    events = [event for event, _ in zip(chase.events(), range(14), strict=False)]
    refused = 0
    for _ in range(20):
        changed = holder = plain(events)
        while True:
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], list | dict)) or random.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = random.choice([None, -1, "x", [], {}, b"x", 1e300, [[1]]])
        path.write_bytes(FIRST_LINE + framed(b"".join(map(msgpack.packb, changed))))
        try:
            recording = Recording(path)
            recording.at(recording.last_tick)
            verify(recording)
        except TouchlineError:
            refused += 1
    assert refused > 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x89MCAP0\r\n", "not in the touchline-recording format"), (None, "No such file")],
)
def test_other_files_are_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.rec").write_bytes(content)
    assert cause in run("replay", tmp_path / "a.rec", code=1)


def test_mcap_holds_every_tick_picture_and_decision_and_fits_its_schemas(dribble, tmp_path):
    recording = dribble[0]
    run("recordings", "export", recording.path, tmp_path / "run.mcap")
    topics, times = {}, []
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        for schema, channel, message in reader.iter_messages(log_time_order=False):
            assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
            topics.setdefault(channel.topic, []).append(json.loads(message.data))
            times.append(message.log_time)
            if len(topics[channel.topic]) % 50 < 3:
                jsonschema.Draft7Validator(json.loads(schema.data)).validate(topics[channel.topic][-1])
        assert reader.get_summary().statistics.message_count == len(times)
    assert times == sorted(times) and (times[-1] - times[0]) / 1e9 == pytest.approx(recording.duration)
    assert [each["tick"] for each in topics["/tick"]] == list(range(1, recording.last_tick + 1))
    assert [each["choice"] for each in topics["/decision"]] == [
        str(each["choice"]) for each in recording.decisions
    ]
    assert [each["command"] for each in topics["/command"]][:3] == ["attend", "go", "correct"]
    red, green, blue = (
        Image.open(BytesIO(b64decode(topics["/camera"][3]["data"]))).resize((1, 1)).getpixel((0, 0))
    )
    assert green > max(red, blue)  # carpet
    before = recording.path.read_bytes()
    run("recordings", "export", recording.path, recording.path, code=1)
    assert recording.path.read_bytes() == before


def test_the_commands_list_fetch_show_and_compare(dribble, opened, tmp_path):
    rig = opened(Rig(tmp_path / "robot"))
    assert "No recordings" in run("recordings", "list", "--connect", rig.endpoint)
    rig.client.go()
    rig.tick(5)
    (name,) = json.loads(run("recordings", "list", "--json", "--connect", rig.endpoint))["recordings"]
    run("recordings", "fetch", "--out", tmp_path, "--connect", rig.endpoint)
    assert "behaviour: Walker" in run("recordings", "show", tmp_path / name)
    assert "THE BEHAVIOUR DRIVES" in run("recordings", "show", tmp_path / name, "--tick", 4)
    assert "exactly" in run("replay", tmp_path / name, "--trust")
    write_corrections(tmp_path / "none.json", [], MatchSettings())
    arguments = "replay", dribble[0].path, "--corrections", tmp_path / "none.json"
    assert "would change 2:" in run(*arguments)
    assert json.loads(run(*arguments, "--json"))["changed_decisions"][0]["was_by"] == "coach"
