"""A stand-in for the radio between a coach and a robot."""

import select
import socket
import threading
from contextlib import ExitStack, suppress


class Relay(ExitStack):
    """Passes TCP bytes along on loopback. While `cut`, it holds them and closes nothing, as Wi-Fi does."""

    def __init__(self, endpoint):
        super().__init__()
        host, port = endpoint.removeprefix("tcp://").split(":")
        self._robot = host, int(port)
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.endpoint = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self.cut, self.sent = False, bytearray()
        self._other_end, self._to_robot, self._ended = {}, set(), threading.Event()
        thread = threading.Thread(target=self._run)
        thread.start()
        self.callback(thread.join)
        self.callback(self._ended.set)

    def _run(self):
        with ExitStack() as connections:
            while not self._ended.is_set():
                readable, _, _ = select.select([self._listener, *self._other_end], [], [], 0.01)
                if self.cut:
                    self._ended.wait(0.002)
                elif self._listener in readable:
                    coach = connections.enter_context(self._listener.accept()[0])
                    robot = connections.enter_context(socket.create_connection(self._robot))
                    self._other_end |= {coach: robot, robot: coach}
                    self._to_robot.add(coach)
                elif readable:
                    self._pass_on(readable[0])

    def _pass_on(self, source):
        with suppress(OSError):
            if data := source.recv(65536):
                self.sent += data if source in self._to_robot else b""
                self._other_end[source].sendall(data)
                return
        other = self._other_end.pop(source)
        del self._other_end[other]
        other.close()
