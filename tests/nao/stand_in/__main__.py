"""Serves NAOqi on loopback, and takes a test's requests as lines of JSON until its input ends."""

import json
import os
import sys
import threading
from collections import Counter

import qi

from tests.nao.stand_in.body import Body
from tests.nao.stand_in.services import ARM, HEAD, LEG, services
from touchline.runtime.bridge import Motion, Posture


class Stage:
    """What the services share, what a test can break, and what it can look at."""

    def __init__(self, version="2.1", standing=True, width=320, **world):
        self.version, self.width = version, width
        self.body = Body(version, standing, width=width, height=width * 3 // 4, **world)
        limbs = ARM + LEG + ([] if version == "1.14" else ["WristYaw", "Hand"])
        self.joints = HEAD + [side + joint for side in "LR" for joint in limbs]
        self.calls, self.refusals, self.kicks, self.counts = [], [], [], Counter()
        self.subscriptions, self.camera_settings = {}, [{}, {}]
        self.life, self.aware, self.balancing = "disabled", False, False
        self.dimness = 1  # times the exposure that the light calls for
        self.eyes = self.chest = self.last_camera = None
        self.chest_pressed = self.head_touched = False
        self.press_readings = 0  # for which a short press of the chest button has yet to last
        self.hanging, self.missing, self.broken_cameras = [], [], []
        self.null_images = self.short_images = self.dead_motors = self.slippery = self.stubborn = False

    def rest(self):
        if self.body.stiff:
            self.body.perform(Motion(posture=Posture.SIT))
        self.body.stiff, self.body.sitting = False, not self.body.senses.fallen

    def find(self, path):
        *owners, name = path.split(".")
        owner = self
        for each in owners:
            owner = getattr(owner, each)
        return owner, name

    def answer(self, verb, path, *arguments):
        owner, name = self.find(path)
        if verb == "set":
            assert hasattr(owner, name), path
            return setattr(owner, name, *arguments)
        return getattr(owner, name)(*arguments) if verb == "do" else getattr(owner, name)


def main():
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # libqi logs there
    options = json.loads(sys.argv[1])
    session = qi.Session()
    port, settings = options.pop("port"), options.pop("settings")
    stage = Stage(**options)
    for path, value in settings.items():
        stage.answer("set", path, value)
    threading.Thread(target=stage.body.film, daemon=True).start()
    session.listenStandalone(f"tcp://127.0.0.1:{port}")
    published = {kind.__name__: kind(stage).published() for kind in services(stage.version)}
    for name, service in published.items():
        session.registerService(name, service)
    print(str(session.endpoints()[0]).rsplit(":", 1)[1], file=replies)
    for line in sys.stdin:
        print(json.dumps(stage.answer(*json.loads(line))), file=replies)
    os._exit(0)


main()
