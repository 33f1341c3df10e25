"""Real runtimes to test against: on a thread with time under the test's control, or as a process."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

import msgpack
import zmq

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.settings import Settings
from touchline.tools.client import Client

ROOT = Path(__file__).parents[2]
TOUCHLINE = str(Path(sys.executable).with_name("touchline"))
ANY_PORT = "tcp://127.0.0.1:*"
BENCH = "tests.support.doubles:BenchRobot"
WALKER = "tests.support.doubles:Walker"
DIVER = "tests.support.doubles:Diver"
CHOOSER = "tests.support.doubles:Chooser"
PATIENCE = 30.0  # s; only ever waited out when something is broken


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.01)
    return result


def touchline(*arguments, cwd=ROOT):
    command = [TOUCHLINE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, stdin=subprocess.DEVNULL)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def touchline_json(*arguments, cwd=ROOT):
    done = touchline(*arguments, "--json", cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Rig(ExitStack):
    """Serves its link all the time, but ticks only when told to, or while `ticking` is set."""

    def __init__(self, folder, behaviour=WALKER, **settings):
        super().__init__()
        defaults = {"robot": BENCH, "behaviour": behaviour, "listen": ANY_PORT, "data_dir": folder}
        self.runtime = self.enter_context(open_runtime(Settings(**defaults | settings), SteppedClock()))
        self.endpoint, self.bridge = self.runtime.link.endpoint, self.runtime.bridge
        self.behaviour = self.runtime.supervisor.behaviour
        self.ticking = False
        self._jobs, self._open = SimpleQueue(), True
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        self.callback(self._end)
        self.client = self.connect()
        self.tick()

    def connect(self, **options):
        return self.enter_context(Client(self.endpoint, timeout=PATIENCE, **options))

    def between_ticks(self, job):
        future = Future()
        self._jobs.put((job, future))
        return future.result(PATIENCE)

    def tick(self, count=1):
        self.between_ticks(lambda: [self._tick() for _ in range(count)])

    def decide(self, fan, point="action"):
        """Have the Chooser decide in this fan, and return its report."""
        self.behaviour.questions = [(point, fan)]
        self.client.go()
        self.tick()
        return self.client.status()["decision"]

    def _tick(self):
        self.runtime.tick()
        self.runtime.wait()

    def _serve(self):
        while self._open:
            self.runtime.serve(0.002)
            if self.ticking:
                self._tick()
            try:
                job, future = self._jobs.get_nowait()
                future.set_result(job())
            except Empty:
                pass
            except Exception as error:
                future.set_exception(error)

    def _end(self):
        self._open = False
        self._thread.join()


@contextmanager
def launch(folder, *arguments, listen=ANY_PORT, prefix=(), **options):
    """`touchline run`, as its process and its endpoint."""
    command = [*prefix, TOUCHLINE, "run", "--json", "--listen", listen, "--data-dir", folder, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT, **options) as process:
        try:
            yield process, json.loads(process.stdout.readline())["listen"]
        finally:
            process.kill()


class RobotProcess(ExitStack):
    """`touchline run`, ready for requests."""

    def __init__(self, folder, *arguments, **options):
        super().__init__()
        self.process, self.endpoint = self.enter_context(launch(folder, *arguments, **options))
        self.client = self.enter_context(Client(self.endpoint, timeout=PATIENCE))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Wire(ExitStack):
    """A client written from the protocol page, which can also send what it should not."""

    def __init__(self, endpoint, name="wire", kind=zmq.DEALER):
        super().__init__()
        self.socket = self.enter_context(zmq.Context.instance().socket(kind))
        self.socket.linger, self.socket.rcvtimeo = 0, int(PATIENCE * 1000)
        self.socket.connect(endpoint)
        self.name, self.last_id = name, 0

    def request(self, command, **arguments):
        """A well-formed request with a fresh stamp, not sent yet."""
        envelope = {"version": 1, "client": self.name}
        pong = self.exchange({**envelope, "id": 0, "command": "ping"})
        self.last_id += 1
        envelope |= {"id": self.last_id, "run": pong["run"], "stamp": pong["stamp"]}
        return {**envelope, "command": command, "arguments": arguments}

    def exchange(self, message):
        self.socket.send(message if isinstance(message, bytes) else msgpack.packb(message))
        return self.receive()

    def receive(self):
        return msgpack.unpackb(self.socket.recv())

    def ask(self, command, **arguments):
        return self.exchange(self.request(command, **arguments))
