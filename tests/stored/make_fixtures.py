"""Makes one small file of each stored format, with the simulator and a scripted coach.

    python -m tests.stored.make_fixtures tests/stored/NEW_FOLDER

Add a folder when a format gets a new version. Never remake an old one: later releases must open it as it is.
`expected.json` is written from the live robot and library, not from the files.
"""

import gzip
import json
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.recorded import Session
from touchline.runtime.link.keys import KeyPair, Peer
from touchline.runtime.vision import Colour
from touchline.tools.ball.teaching import click_at, pack_clicks, teach_ball
from touchline.tools.files.corrections import export_corrections
from touchline.tools.frames.teaching import sample_at, teach_colours
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata


def digest(data):
    return sha256(data).hexdigest()


def teach(library):
    """Two levels, with a parameter, all three kinds of feature, a missing value and a retired sample."""
    library.define(
        "go to", ["distance(X)", "bearing(X)", "seen(X)"], ["find(X)", "walk to(X)", "done"], ["X"]
    )
    library.record("go to", "start", [None, None, False], "find(X)")
    library.record("go to", "find(X)", [1.2, -0.4, True], "walk to(X)")
    library.record("go to", "walk to(X)", [0.3, 0.1, True], "done")
    library.retire("go to", [library.record("go to", "walk to(X)", [0.9, 3.0, True], "find(X)")[0].id])
    library.save("go to")
    library.define("zurück", ["done"], ["go to(ball)", "walk back"])
    library.record("zurück", "start", [False], "go to(ball)")
    library.record("zurück", "go to(ball)", [True], "walk back")
    library.save("zurück")


def play(session, library):
    """Returns the bundle, the colour table, and each tick's driver, activity and walk."""
    runtime, ticks, tick = session.runtime, {}, session.tick

    def observed():
        tick()
        status = runtime.telemetry.status()
        ticks[status["tick"]] = status["driver"], status["activity"], status["walk"]

    session.tick = observed
    session.say("attend", 1.0, lease=600)
    session.say("go")
    session.say("correct", "action", "dribble", session.pending().tick)
    direction = session.pending()
    for slot in (3, 4, 5):
        session.say("correct", "direction", slot, direction.tick)
    session.say("undo")
    session.say("disable", [2])
    session.until(lambda: runtime.world.sight and runtime.world.sight.ball)
    column, row = map(round, runtime.world.sight.ball[:2])
    colours = teach_colours([sample_at(runtime.world.senses.frame, column, row, Colour.ORANGE)]).to_bytes()
    session.say("set_colours", colours)
    clicks = [click_at(runtime.world.senses.frame, column, row)]
    session.say("set_ball", teach_ball(clicks), pack_clicks(clicks))
    session.say("install", library.bundle("go to(goal)"))
    session.say("install", bundle := library.bundle("zurück"))
    session.run(1)
    return bundle, colours, ticks


def make(out, scratch):
    with Library(scratch) as library, Session(scratch, recording={"picture_size": 32}) as session:
        teach(library)
        bundle, colours, ticks = play(session, library)
        recording, corrections = session.fetch(), session.say("corrections").corrections
        session.serve(lambda: export_corrections(session.client, out / "corrections.json"))
        export_automata(library, ["go to", "zurück"], out / "library.json")
        export_automata(library, None, out / "library")
        peer = Peer("nao1", KeyPair.new().public, "tcp://192.0.2.1:5750")
        expected = {
            "corrections": corrections,
            "bundles": {"current": digest(bundle), "previous": digest(library.bundle("go to(goal)"))},
            "colours": digest(colours),
            "ball": [digest(each) for each in session.say("ball")[1:]],
            "automata": {
                name: {
                    "entry": entry[:2],
                    "samples": library.samples(name),
                    "retired": library.samples(name, True),
                }
                for name, entry in library.entries().items()
            },
            "peer": peer.key.hex(),
            "decisions": session.say("decisions"),
            "ticks": ticks,
        }
    packed = {
        "touchline.db": (scratch / "robot" / "touchline.db").read_bytes(),
        "library.db": (scratch / "library.db").read_bytes(),
        "behaviours.bundle": bundle,
        "venue.colours": colours,
        "play.rec": recording.path.read_bytes(),
        "expected.json": json.dumps(expected).encode(),
    }
    for name, data in packed.items():
        (out / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))
    (out / "nao1.key").write_text(peer.file_text)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with TemporaryDirectory() as temporary:
        make(folder, Path(temporary))
