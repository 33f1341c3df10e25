"""An agent's saved state holds all that it remembers, and any part that is left out is noticed."""

from collections import deque
from enum import Enum
from types import SimpleNamespace

import msgpack

from tests.field.controller import PLAYER, US, Controller, control
from tests.support.recorded import Session, chaser, simulated
from tests.support.swarm import automaton, bundle
from touchline.runtime.assembly import make_agent
from touchline.runtime.clock import SteppedClock
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import TeamSettings
from touchline.runtime.world import World
from touchline.tools.recordings.bridge import RecordedNetwork
from touchline.tools.simulator.air import Air

FORMATION = {"first": PLAYER, "second": PLAYER + 1}
# Everything that an agent can reach must be saved, stay as it was made, or have its reason here.
NOT_SAVED = {
    "comes from outside": [
        "clock",
        "_clock",
        "bridge",
        "radio",
        "channel",
        "_file",
        "_listener",
        "_settings",
    ],
    "a replay starts from what vision found": ["vision"],
    "the next tick replaces it": ["senses", "_senses", "sight", "motion"],
    "a skill starts afresh when it is entered": ["behaviour", "_untaught", "_look_around", "_conduct"],
    "recorded as events of their own": [
        "recent",
        "fired",
        "_active",
        "_index",
        "_plain_fans",
        "_fans_with_way",
        "_ways",
    ],
}
SKIPPED = {name for names in NOT_SAVED.values() for name in names}


def differences(live, loaded, path="agent", visited=None):
    """The paths of all attributes that differ, however deep, whether or not anything declares them."""
    visited = set() if visited is None else visited
    if isinstance(live, list | tuple | deque) and len(live) == len(loaded or ()):
        pairs = dict(enumerate(zip(live, loaded or (), strict=True)))
        if hasattr(live, "_fields") and type(live) is not type(loaded):
            return [path]
    elif isinstance(live, dict) and live.keys() == loaded.keys():
        pairs = {key: (live[key], loaded[key]) for key in live}
    elif callable(live) or id(live) in visited:
        return []
    elif hasattr(live, "__dict__") and not isinstance(live, Enum) and type(live) is type(loaded):
        visited.add(id(live))
        names = [name for name in vars(live) | vars(loaded) if name not in SKIPPED]
        pairs = {name: (getattr(live, name, "unset"), getattr(loaded, name, "unset")) for name in names}
    elif hasattr(live, "save") and loaded is not None:  # a kernel, which shows no attributes
        return [] if live.save() == loaded.save() else [path]
    else:
        return [] if live == loaded else [path]
    return [each for key, pair in pairs.items() for each in differences(*pair, f"{path}.{key}", visited)]


def left_out(opened, folder):
    """Plays with a teammate, a referee, corrections, a fall and two bundles; then saves, loads, compares."""
    controller = opened(Controller())
    referee = RefereeSettings(US, "127.0.0.1", None, 0, controller.port)
    session = opened(Session(folder, simulated, FORMATION, Air(), referee=referee))
    for runtime, client in zip(session.runtimes, session.clients, strict=True):
        controller.send(runtime.agent.referee, control(first_half=0))
        session.serve(client.go)
    session.say("attend", 0.2, lease=600)
    session.say("correct", "action", "shoot", session.pending().tick)
    session.robot.knock_over()
    session.until(lambda: session.runtime.agent.motion.posture == "get_up")
    session.until(lambda: not session.runtime.world.senses.fallen)
    session.say("install", chaser())
    session.run(1)
    looking = bundle(automaton("look", {"start": "glance"}, orders={"glance": {"all": "look left"}}))
    session.serve(lambda: [client.install(looking) for client in session.clients])
    session.run(3)
    session.say("stop")
    session.run(0.1)

    live = session.runtime.agent
    settings = Settings(player=PLAYER, team=TeamSettings({}, FORMATION), referee=referee)
    new = make_agent(
        settings, SteppedClock(), lambda: live.bridge, radio=RecordedNetwork(), channel=RecordedNetwork()
    )
    new.host.restore(live.host.installed)
    assert len(differences(live, new)) > 40
    new.load(msgpack.unpackb(msgpack.packb(live.save()), strict_map_key=False))
    return differences(live, new)


def test_a_loaded_agent_is_the_saved_one(opened, tmp_path):
    assert left_out(opened, tmp_path) == []


def test_a_new_part_or_attribute_that_is_not_saved_is_noticed(opened, tmp_path, monkeypatch):
    update = World.update

    def counting(world, *arguments):
        update(world, *arguments)
        world.pedometer = SimpleNamespace(steps=world.now)
        world._ball.age = world.now

    monkeypatch.setattr(World, "update", counting)
    assert sorted(left_out(opened, tmp_path)) == ["agent.world._ball.age", "agent.world.pedometer.steps"]
