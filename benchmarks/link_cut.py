"""How long a coached robot walks on after its link is cut, in real time and over CURVE.

Run from the project's root: python -m benchmarks.link_cut
"""

import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from tests.support.relay import Relay
from tests.support.rigs import BENCH, WALKER, launch
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.tools.client import Client

CUTS = 50


def cut_once(coach, observer, relay, pause):
    """Seconds from sending the last order until an observer on a good link hears that the walk is over."""
    time.sleep(pause)  # so that cuts fall at every phase of the tick
    coach.take_over()
    ordered = time.monotonic()
    coach.drive(forward=0.1)
    relay.cut = True
    assert observer.watch()["walk"][0]
    while observer.watch()["walk"][0]:
        pass
    relay.cut = False
    return time.monotonic() - ordered


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, random = Path(scratch), Random(0)
        laptop, robot = Keys.make(folder / "laptop"), Keys.make(folder / "keys")
        robot.trust(Role.COACH, Peer("laptop", laptop.own.public))
        (folder / "robot.toml").write_text(f'keys = "keys"\nrobot = "{BENCH}"\nbehaviour = "{WALKER}"')
        with launch(folder, "--config", folder / "robot.toml") as (_, endpoint), Relay(endpoint) as relay:
            laptop.trust(Role.ROBOT, Peer("direct", robot.own.public, endpoint))
            laptop.trust(Role.ROBOT, Peer("relayed", robot.own.public, relay.endpoint))
            with (
                Client("relayed", keys=laptop.folder) as coach,
                Client("direct", keys=laptop.folder) as observer,
            ):
                observer.status()
                seconds = [cut_once(coach, observer, relay, random.uniform(0, 0.04)) for _ in range(CUTS)]
    print(f"{CUTS} cuts: median {1000 * median(seconds):.0f} ms, longest {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()
