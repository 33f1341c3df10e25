"""The real bridge on an emulated bus, with or without physics, and with time in the test's hands."""

import struct
from contextlib import ExitStack

from touchline.darwin_bridge import Darwin
from touchline.ext.darwin_cycle import PERIOD
from touchline.runtime.bridge import Driver, Motion
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import wrap_angle
from touchline.tools.darwin_emulator.bus import EmulatedBus
from touchline.tools.darwin_emulator.devices import Board, Servo

TICK = 1 / 30
KNEE = 12  # the right one's index


def page(steps, *, following=0, repeats=1, schedule=10, speed=32, slope=0x55):
    """`steps` are (targets, pause, time)."""
    data = bytearray(512)
    data[15:17], data[20], data[22], data[24], data[25] = (
        (repeats, schedule),
        len(steps),
        speed,
        32,
        following,
    )
    data[33:53] = [slope] * 20
    for index, (targets, pause, time) in enumerate(steps):
        struct.pack_into("<2x20H20xBB", data, 64 * (index + 1), *targets, pause, time)
    data[31] = 0xFF - sum(data) & 0xFF
    return data


def bent(knees):
    return [2048] * KNEE + [2048 + knees, 2048 - knees] + [2048] * 6


def write_motions(path, **pages):
    """A made-up motion file that bends the knees. `page_12=...` replaces a page."""
    data = bytearray(256 * 512)
    kick = page([(bent(900), 0, 40), (bent(300), 10, 12), (bent(600), 0, 40)])
    usual = {10: page([(bent(600), 0, 60)]), 11: page([(bent(700), 0, 90)]), 12: kick}
    usual[15] = page([(bent(1400), 0, 125)])
    for number, content in (usual | {int(name[5:]): content for name, content in pages.items()}).items():
        data[number * 512 : (number + 1) * 512] = content
    path.write_bytes(data)
    return path


class Driven(ExitStack):
    def __init__(self):
        super().__init__()
        self.clock = SteppedClock()

    def run(self, seconds, until=lambda senses: False, **motion):
        """Repeat a motion, and give the last senses. `silent=True` sends none."""
        silent = motion.pop("silent", False)
        for _ in range(max(1, round(seconds / TICK))):
            if not silent:
                self.robot.act(Motion(**{"driver": Driver.COACH} | motion))
            self.clock.wait_needed(self.clock.now() + TICK)
            self.senses = self.tick()
            if until(self.senses):
                break
        return self.senses

    def stand(self):
        assert not self.run(5, lambda senses: not senses.busy).busy
        self.run(0.3)
        return self


class Bench(Driven):
    """Each servo with torque is at its goal at once."""

    def __init__(self, folder, motions):
        super().__init__()
        self.bus, self.motions = EmulatedBus(folder / "bus"), motions
        self.callback(self.bus.unplug)
        self.bus.heard, self.trace = [], []  # the trace has every cycle's positions
        self.board, self.servos, self._owed = self.bus.board, self.bus.servos, 0.0

    def open(self, **options):
        bench, has_camera = self, "camera" in options

        class OnTheBench(Darwin):
            def _start_cycle(self, motor, options):
                bench.motor = motor
                return _Timer(bench)

            def _open_camera(self, options):
                return super()._open_camera(options) if has_camera else _Blind()

        self.robot = OnTheBench(self.clock, **{"motions": self.motions, "device": self.bus.link} | options)
        self.callback(self.robot.close)
        return self

    def wait(self, seconds):
        self._owed += seconds
        while self._owed >= PERIOD:
            self._owed -= PERIOD
            self.motor.step(len(self.trace) * PERIOD)
            self.bus.serve()
            self.follow()

    def follow(self):
        self.bus.pass_time(PERIOD)
        for servo in self.servos:
            if servo.strength:
                servo.set_word(Servo.POSITION, servo.word(Servo.GOAL))
        self.trace.append(self.positions())

    def tick(self):
        self.wait(TICK)
        return self.robot.sense()

    def positions(self):
        return [servo.word(Servo.POSITION) for servo in self.servos]

    def is_still(self, seconds=1.0, **motion):
        before = len(self.trace)
        self.run(seconds, **motion)
        return all(positions == self.trace[before - 1] for positions in self.trace[before:])

    def press(self, button=Board.START_BUTTON):
        """How many presses were reported."""
        reports = []
        for down in (button, 0):
            self.board.table[Board.BUTTONS] = down
            self.run(0.2, lambda senses: reports.append(senses.button), silent=True)
        return sum(reports)

    def tilt(self, forward, left, up):
        """What the accelerometer feels, in g along the torso's axes."""
        for address, value in zip((44, 46, 48), (-left, forward, up), strict=True):
            self.board.set_word(address, round(512 + 128 * value))


class _Timer:
    def __init__(self, bench):
        self.wait, self.close = bench.wait, bench.motor.close

    def rescue(self):
        pass


class _Blind:
    fault = None

    def newest(self):
        return None

    def close(self):
        pass


class Field(Driven):
    def __init__(self, sees=False, **options):
        from touchline.tools.darwin_emulator.robot import EmulatedDarwin  # needs MuJoCo

        super().__init__()
        self.robot = EmulatedDarwin(self.clock, **options)
        self.callback(self.robot.close)
        self.emulator, self.robot.steps.sees = self.robot.emulator, sees
        self.physics, self.bus = self.emulator.physics, self.emulator.bus
        self.physics.place_ball((0, 1.9))
        self.turned, self.fell = 0.0, False

    def tick(self):
        heading = self.physics.robot.heading
        senses = self.robot.sense()
        self.turned += wrap_angle(self.physics.robot.heading - heading)
        self.fell |= not self.physics.is_upright
        return senses
