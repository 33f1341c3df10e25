"""A follower is sent only what has changed, and still always has the whole status."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import msgpack
import pytest
import zmq

from tests.support.rigs import CHOOSER, PATIENCE, Rig, Wire, wait_until
from touchline.runtime.fan import Fan

FOLLOW = {"version": 1, "client": "wire", "id": 7, "command": "follow"}


@pytest.fixture
def rig(opened, tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.tools.client.connection.FIRST_RETRY", PATIENCE)
    return opened(Rig(tmp_path, CHOOSER))


def after_a_tick(rig, request):
    with ThreadPoolExecutor(1) as thread:
        reply = thread.submit(request)
        wait_until(lambda: rig.runtime.link.watched)
        rig.between_ticks(rig.runtime.tick)
        return reply.result()


def follower_of(rig):
    """The robot's record of the rig's client, after one `watch`."""
    waiting = rig.runtime.link.watchers.waiting
    after_a_tick(rig, rig.client.watch)
    return next(iter(waiting.values()))


def timeless(status):
    return msgpack.unpackb(msgpack.packb(status | {"tick_seconds": 0}))


@pytest.mark.parametrize("kind", [zmq.DEALER, zmq.REQ])
def test_only_the_same_request_on_the_same_connection_gets_less(opened, rig, kind):
    def follow(wire, **other):
        return after_a_tick(rig, lambda: wire.exchange(FOLLOW | other))

    wire, keys = opened(Wire(rig.endpoint, kind=kind)), rig.client.status().keys()
    first, second = follow(wire), follow(wire)
    assert first["result"].keys() == keys and "since" not in first
    assert second["since"] == first["stamp"] and second["result"]["tick"] == 3
    assert "driver" not in second["result"]
    wire.ask("go")
    assert follow(wire)["result"]["driver"] == "behaviour"
    wholes = [follow(opened(Wire(rig.endpoint))), follow(wire, id=8)]
    wholes += [follow(wire, command="watch"), follow(wire, command="watch")]
    assert all(reply["result"].keys() == keys and "since" not in reply for reply in wholes)


def test_a_watching_client_has_the_whole_status_whatever_happens_between_its_ticks(rig):
    chance, client = Random(0), rig.client

    def correct():
        client.correct("action", chance.choice(["shoot", "dribble"]), client.status()["tick"])

    def decide():
        rig.runtime.world.fan = Fan((chance.uniform(1, 4),) * 15, 7)
        rig.decide(rig.runtime.world.fan)

    def note_as_stored():
        """As `correct` does once the disk has answered, which may be some ticks after it overruled."""
        rig.runtime.corrections.recent[-1].correction = chance.randrange(100)

    def drain():
        rig.bridge.set(battery=chance.uniform(0.5, 1))

    client.attend(0.2, 600), decide()
    events = [correct, note_as_stored, decide, drain, client.stop, client.go, rig.tick, client.status]
    for _ in range(80):
        chance.choice(events)()
        status = after_a_tick(rig, client.watch)
        assert timeless(status) == timeless(rig.between_ticks(rig.runtime.telemetry.status))
        assert status["decision"] == timeless({"is": rig.runtime.corrections.recent[-1].report()})["is"]
        status["decision"].clear()  # it is the caller's own


def test_a_client_does_not_build_on_a_reply_that_it_never_got(rig):
    follower = follower_of(rig)
    rig.bridge.set(battery=0.5)
    route, follower.route = follower.route, [b"nobody"]
    rig.between_ticks(lambda: rig.runtime.link.watchers.wait(follower))
    rig.tick()
    follower.route, rig.ticking = route, True
    assert rig.client.watch()["battery"] == 0.5


def test_a_retry_leaves_no_old_status_for_the_next_watch(rig, monkeypatch):
    follower = follower_of(rig)
    monkeypatch.setattr("touchline.tools.client.connection.FIRST_RETRY", 0.01)
    watchers, sent, send = rig.runtime.link.watchers, [], rig.client._send
    monkeypatch.setattr(rig.client, "_send", lambda *what: sent.append(what) or send(*what))

    def answer_twice():
        wait_until(lambda: len(sent) >= 3)  # the request, the question whether it is under way, the retry
        rig.between_ticks(lambda: [(watchers.wait(follower), rig.runtime.tick()) for _ in range(2)])

    with ThreadPoolExecutor(1) as thread:
        answered = thread.submit(answer_twice)
        assert rig.client.watch()["tick"] == 3
        answered.result()
    rig.ticking = True
    assert rig.client.watch()["tick"] > 4


def test_a_repeated_request_gets_the_present_answer(rig):
    for battery, size in ((0.5, 32), (0.6, 32), (0.7, 64)):
        rig.bridge.set(battery=battery, camera=rig.bridge.senses.camera._replace(height=battery))
        rig.tick()
        picture = rig.client.picture(size)
        assert rig.client.status()["battery"] == picture.camera[2] == battery
        assert picture.width == size and rig.connect().picture(16).width == 16
