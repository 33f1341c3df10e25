"""The devices' side of Dynamixel protocol 1.0, on a pseudo-terminal. It shares no code with the bridge."""

import os
import select
import tty
from pathlib import Path
from random import Random

from touchline.tools.darwin_emulator.devices import Board, Device, Error, Servo

PING, READ, WRITE, SYNC_WRITE, BULK_READ = 0x01, 0x02, 0x03, 0x83, 0x92
BROADCAST = 254
BOOT_TIME = 0.25  # s from power until a servo listens


class EmulatedBus:
    """The board and the servos, behind a serial device that gets the name `link`."""

    def __init__(self, link: Path, seed: int = 0) -> None:
        self.link = link
        self.board, self.servos = Board(), [Servo(number) for number in range(1, 21)]
        self.powered_for = 0.0  # s
        self.corruption = 0.0  # the share of replies that get a byte changed
        self.chatter = b""  # sent before the replies to each instruction
        self.heard: list[bytes] | None = None  # collects every instruction, once it is a list
        self.collisions = 0  # instructions that were sent while an earlier one's reply was due
        self._random = Random(seed)
        self._file: int | None = None
        self.plug()

    def plug(self) -> None:
        self._file, device = os.openpty()
        tty.setraw(device)
        os.set_blocking(self._file, False)
        self.link.symlink_to(os.ttyname(device))
        os.close(device)
        self._pending = b""

    def unplug(self) -> None:
        if self._file is not None:
            self.link.unlink()
            os.close(self._file)
        self._file = None

    def pass_time(self, seconds: float) -> None:
        if self.board.table[Board.POWER]:
            self.powered_for += seconds
        else:
            self.powered_for = 0.0
            for servo in self.servos:
                servo.boot()

    def serve(self, timeout: float = 0.0) -> int:
        """Obey and answer what has arrived, or arrives within `timeout`. Gives the number of bulk reads."""
        try:
            if self._file is None or (timeout and not select.select([self._file], [], [], timeout)[0]):
                return 0
            self._pending += os.read(self._file, 4096)
        except OSError:  # nothing has come, or nobody has the device open
            return 0
        reads, replies = 0, b""
        while (packet := self._next_packet()) is not None:
            self.collisions += bool(replies)
            reads += packet[4] == BULK_READ
            if answer := self._obey(packet):
                replies += self.chatter + answer
        if replies:
            os.write(self._file, replies)
        return reads

    def _next_packet(self) -> bytes | None:
        data = self._pending
        while len(data) >= 4 and (data[:2] != b"\xff\xff" or data[2] == 0xFF or data[3] < 2):
            data = data[1:]
        size = data[3] + 4 if len(data) >= 4 else 6
        packet, self._pending = (data[:size], data[size:]) if len(data) >= size else (None, data)
        return packet

    def _listeners(self) -> dict[int, Device]:
        servos = self.servos if self.powered_for >= BOOT_TIME else []
        return {device.table[Servo.ID]: device for device in (self.board, *servos) if device.connected}

    def _obey(self, packet: bytes) -> bytes:
        if self.heard is not None:
            self.heard.append(packet)
        number, code, data = packet[2], packet[4], packet[5:-1]
        devices, intact = self._listeners(), sum(packet[2:]) & 0xFF == 0xFF
        if number == BROADCAST:
            return self._broadcast(devices, code, data) if intact and len(data) > 1 else b""
        if (device := devices.get(number)) is None:
            return b""
        if not intact:
            return self._reply(device, Error.CHECKSUM)
        if code == READ and len(data) == 2:
            return self._read(device, *data)
        if code == WRITE and len(data) > 1:
            return self._reply(device, device.write(data[0], data[1:]))
        return self._reply(device, 0 if code == PING else Error.INSTRUCTION)

    def _broadcast(self, devices: dict[int, Device], code: int, data: bytes) -> bytes:
        replies = []
        if code == WRITE:
            for device in devices.values():
                device.write(data[0], data[1:])
        elif code == SYNC_WRITE:
            for at in range(2, len(data), data[1] + 1):
                if data[at] in devices:
                    devices[data[at]].write(data[0], data[at + 1 : at + 1 + data[1]])
        elif code == BULK_READ:
            for count, number, address in zip(data[1::3], data[2::3], data[3::3], strict=False):
                if number not in devices:
                    break  # each device waits for the one before it
                replies.append(self._read(devices.pop(number), address, count))
        return b"".join(replies)

    def _read(self, device: Device, address: int, count: int) -> bytes:
        if address + count > len(device.table):
            return self._reply(device, Error.RANGE)
        return self._reply(device, 0, bytes(device.table[address : address + count]))

    def _reply(self, device: Device, error: int, data: bytes = b"") -> bytes:
        packet = bytearray((0xFF, 0xFF, device.table[Servo.ID], len(data) + 2, error | device.alarms, *data))
        packet.append(~sum(packet[2:]) & 0xFF)
        if self.corruption and self._random.random() < self.corruption:
            packet[self._random.randrange(len(packet))] ^= self._random.randrange(1, 256)
        return bytes(packet)
