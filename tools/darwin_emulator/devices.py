"""The registers of an MX-28 and of a CM-730, as their manuals give them."""

from enum import IntFlag


class Error(IntFlag):
    VOLTAGE, ANGLE_LIMIT, OVERHEATED, RANGE, CHECKSUM, OVERLOADED, INSTRUCTION = (
        1 << bit for bit in range(7)
    )


class Device:
    """A table of registers. Words are little-endian."""

    WRITABLE: frozenset[int]

    def __init__(self, size: int) -> None:
        self.table = bytearray(size)
        self.alarms = 0  # the error bits that every reply carries
        self.connected = True

    def word(self, address: int) -> int:
        return self.table[address] | self.table[address + 1] << 8

    def set_word(self, address: int, value: int) -> None:
        self.table[address], self.table[address + 1] = value & 0xFF, value >> 8

    def write(self, address: int, data: bytes) -> int:
        """Writes registers, and gives the error bits of the reply."""
        if not self.WRITABLE.issuperset(range(address, address + len(data))):
            return Error.RANGE
        self.table[address : address + len(data)] = data
        return 0


class Servo(Device):
    MODEL, FIRMWARE, ID, RETURN_DELAY, LEAST, MOST, HEAT_LIMIT = 0, 2, 3, 5, 6, 8, 11
    TORQUE, P_GAIN, GOAL, TORQUE_LIMIT, POSITION, VOLTAGE, TEMPERATURE = 24, 28, 30, 34, 36, 42, 43
    WRITABLE = frozenset((*range(3, 19), *range(24, 36), 47, 48, 49, 73))

    def __init__(self, number: int) -> None:
        super().__init__(74)
        self.table[:19] = bytes((29, 0, 36, number, 1, 0, 0, 0, 255, 15, 0, 80, 60, 160, 255, 3, 2, 36, 36))
        self.table[self.VOLTAGE], self.table[self.TEMPERATURE] = 120, 38
        self.set_word(self.POSITION, 2048)
        self.boot()

    @property
    def strength(self) -> float:
        """The share of its full torque that it may use."""
        return self.table[self.TORQUE] and self.word(self.TORQUE_LIMIT) / 1023

    def boot(self) -> None:
        self.table[self.TORQUE : self.POSITION] = bytes((0, 0, 0, 0, 32, 0, 0, 0, 0, 0, 255, 3))
        self.set_word(self.GOAL, self.word(self.POSITION))
        self.alarms &= ~Error.OVERLOADED

    def heat_to(self, celsius: int) -> None:
        self.table[self.TEMPERATURE] = celsius
        self.alarms &= ~Error.OVERHEATED
        if celsius > self.table[self.HEAT_LIMIT]:
            self.shut_down(Error.OVERHEATED)

    def shut_down(self, cause: Error) -> None:
        self.alarms |= cause
        self.set_word(self.TORQUE_LIMIT, 0)

    def write(self, address: int, data: bytes) -> int:
        sets_goal = address <= self.GOAL < address + len(data) - 1
        if sets_goal:
            goal = int.from_bytes(data[self.GOAL - address :][:2], "little")
            if not self.word(self.LEAST) <= goal <= self.word(self.MOST):
                return Error.ANGLE_LIMIT
        error = super().write(address, data)
        if sets_goal and not error:
            self.table[self.TORQUE] = 1
        if self.alarms:
            self.set_word(self.TORQUE_LIMIT, 0)
        return error


class Board(Device):
    NUMBER = 200
    MODEL, POWER, PANEL, HEAD_LIGHT, EYE_LIGHT = 0, 24, 25, 26, 28
    BUTTONS, GYRO, FORCE, VOLTAGE = 30, 38, 44, 50
    MODE_BUTTON, START_BUTTON = 1, 2
    WRITABLE = frozenset((3, 4, 5, 16, *range(24, 30)))

    def __init__(self) -> None:
        super().__init__(81)
        self.table[:6] = bytes((0x00, 0x73, 19, self.NUMBER, 1, 0))
        self.table[self.VOLTAGE] = 121
        for address in range(self.GYRO, self.VOLTAGE, 2):
            self.set_word(address, 512)
        self.set_word(self.FORCE + 4, 640)
