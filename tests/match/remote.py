"""A bridge to a simulated robot in another process, so that runtimes in processes can share one field."""

from multiprocessing.connection import Client


class RemoteRobot:
    def __init__(self, clock, address, team, number):
        self._connection = Client(address)
        self._connection.send((team, number))
        self.body, self._motion = self._connection.recv(), None

    def sense(self):
        self._connection.send(self._motion)
        self._motion = None
        return self._connection.recv()

    def act(self, motion):
        self._motion = motion

    def close(self):
        self._connection.close()
