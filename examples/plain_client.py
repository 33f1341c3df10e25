"""A client from docs/protocol.md, with only pyzmq and msgpack: python plain_client.py tcp://127.0.0.1:5750

It takes over, turns the robot for a second, and stops it.
"""

import secrets
import sys
from typing import Any

import msgpack
import zmq


class Robot:
    def __init__(self, endpoint: str) -> None:
        self._socket = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.connect(endpoint)
        self._envelope: dict[str, Any] = {"version": 1, "client": secrets.token_hex(8), "id": 0}

    def ask(self, command: str, **arguments: object) -> Any:
        self._envelope["id"] += 1
        request = msgpack.packb(self._envelope | {"command": command, "arguments": arguments})
        for _ in range(10):
            self._socket.send(request)  # a retry has the same id, so it is carried out once
            while self._socket.poll(500):
                reply = msgpack.unpackb(self._socket.recv())
                if reply["id"] == self._envelope["id"]:
                    self._envelope |= {"run": reply["run"], "stamp": reply["stamp"]}
                    if "error" in reply:
                        sys.exit(reply["error"]["message"])
                    return reply["result"]
        sys.exit("the robot does not answer")


if __name__ == "__main__":
    robot = Robot(sys.argv[1] if sys.argv[1:] else "tcp://127.0.0.1:5750")
    robot.ask("ping")  # for the run and a fresh stamp
    robot.ask("take_over")
    for _ in range(30):
        robot.ask("drive", turn=0.3)
        status = robot.ask("watch")
    robot.ask("stop")
    print(f"The {status['driver']} drove at {status['walk'][2]} rad/s.")
