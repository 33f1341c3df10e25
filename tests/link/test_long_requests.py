"""Changes that take long or touch many corrections, and the limit on how many there are."""

import threading
import zlib
from random import Random

import msgpack
import pytest

from tests.support.rigs import CHOOSER, PATIENCE, Rig, Wire, wait_until
from touchline.runtime.corrections import Correction, table
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link import protocol


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path, CHOOSER))


def batch(number, size):
    return [Correction("action", "dribble", [each / 1000] * 15, 7, number) for each in range(size)]


@pytest.fixture
def slow_undo(rig, monkeypatch):
    """An undo ends only once this event is set."""
    rig.client.import_corrections(batch(1, 2))
    released, undo = threading.Event(), table.undo
    monkeypatch.setattr(table, "undo", lambda connection: released.wait(PATIENCE) and undo(connection))
    rig.callback(released.set)
    return released


def test_a_request_that_outlasts_the_timeout_is_waited_for(rig, slow_undo):
    rig.client.timeout = 0.5
    threading.Timer(1.2, slow_undo.set).start()
    assert rig.client.undo() == [1, 2]


def test_a_client_that_cannot_wait_is_told_that_the_robot_is_at_work(rig, slow_undo):
    hasty = rig.connect()
    hasty.timeout, hasty.patient = 0.5, False
    for request in (hasty.undo, hasty.corrections):  # the second waits behind the first
        with pytest.raises(TouchlineError, match="still carrying it out"):
            request()
    slow_undo.set()
    wait_until(lambda: rig.client.status()["corrections"] == 0)


def test_a_large_change_names_every_id_within_the_limits(opened, rig):
    ids = rig.client.import_corrections(batch(1, 1100))
    assert rig.client.disable(None) == rig.client.enable(None) == rig.client.undo() == ids
    assert len(opened(Wire(rig.endpoint)).ask("undo")["result"]["ids"]) == protocol.MAX_LIST_ITEMS
    assert rig.client.status()["corrections"] == 1100


def test_the_ids_of_a_full_store_fit_one_reply_however_they_are_scattered():
    ids = sorted(Random(1).sample(range(1, 10**7), table.MAX_CORRECTIONS))
    result = protocol.unpack(msgpack.packb({"result": protocol.ids_result(ids)}), "the reply")["result"]
    assert protocol.ids_in(result) == ids
    assert int.from_bytes(zlib.decompress(result["more_ids"])[:4], "little") == ids[1024] - ids[1023]


def test_a_reply_that_is_too_large_becomes_an_error(rig):
    rig.runtime.corrections.point("many", [f"choice_{number}" for number in range(50_000)])
    with pytest.raises(TouchlineError, match=r"the reply has .* bytes; the limit is"):
        rig.client.decision_points()


def test_undone_corrections_do_not_count_against_the_limit(rig, monkeypatch):
    monkeypatch.setattr(table, "MAX_CORRECTIONS", 10)
    client = rig.client
    for number in range(3):
        client.import_corrections(batch(number, 10))
        client.undo()
    client.import_corrections(batch(3, 8))
    client.enable([1])
    client.disable(client.import_corrections(batch(4, 1)))
    client.go()
    rig.tick()
    for change in (
        lambda: client.enable([2]),
        lambda: client.import_corrections(batch(5, 1)),
        lambda: client.correct("action", "shoot", 2),
    ):
        with pytest.raises(TouchlineError, match="at most 10 corrections"):
            change()
    assert sum(each.state != "undone" for each in client.corrections().corrections) == 10
