"""A bridge in another process, written from docs/sightings.md alone. It imports nothing of touchline.

    python plain_bridge.py tcp://127.0.0.1:5770

Its robot is whatever is on its standard input and output, one JSON object a line. In comes each picture's
report, without `version` and `heard`. Out go the motions, which the motors must end by `until`.
"""

import json
import os
import sys
import time

import msgpack
import zmq

link = zmq.Context().socket(zmq.DEALER)
link.linger, link.immediate = 0, 1  # keep no reports for a touchline that is not there
link.connect(sys.argv[1])
poller = zmq.Poller()
poller.register(link, zmq.POLLIN)
poller.register(0, zmq.POLLIN)
heard, unread = 0, b""

while True:
    ready = dict(poller.poll())
    if 0 in ready:
        if not (data := os.read(0, 65536)):
            break
        *lines, unread = (unread + data).split(b"\n")
        for line in lines:
            if link.poll(0, zmq.POLLOUT):
                link.send(msgpack.packb(json.loads(line) | {"version": 1, "heard": heard}), zmq.NOBLOCK)
    if link in ready:
        motion = msgpack.unpackb(link.recv())
        heard = motion["number"]
        if motion["version"] == 1 and time.clock_gettime(time.CLOCK_MONOTONIC) < motion["until"]:
            print(json.dumps(motion), flush=True)
