"""The maker's SDK is the oracle, for the emulated board and for the bridge's packets."""

import threading

import dynamixel_sdk as sdk
import pytest

from touchline.runtime.bridge import Driver
from touchline.tools.darwin_emulator.devices import Board, Error, Servo

protocol = sdk.PacketHandler(1.0)
IDS = range(1, 21)


class PatientPort(sdk.PortHandler):
    """On a busy machine the emulator may take longer than the SDK's 34 ms."""

    patience = 20_000  # ms

    def setPacketTimeout(self, packet_length):
        self.setPacketTimeoutMillis(self.patience)


class Recorder(sdk.PortHandler):
    def clearPort(self):
        pass

    def writePort(self, packet):
        self.sent, self.is_using = bytes(packet), False
        return len(packet)


@pytest.fixture
def port(bench):
    port, done = PatientPort(str(bench.bus.link)), threading.Event()
    assert port.setBaudRate(1_000_000)

    def serve():
        while not done.is_set():
            bench.bus.serve(0.02)

    bench.board.table[Board.POWER] = 1
    bench.bus.pass_time(1.0)
    thread = threading.Thread(target=serve)
    thread.start()
    yield port
    done.set()
    thread.join()
    port.closePort()


def test_the_sdk_pings_reads_and_writes(bench, port):
    assert protocol.ping(port, 200) == (0x7300, sdk.COMM_SUCCESS, 0)
    assert [protocol.ping(port, number) for number in IDS] == [(29, sdk.COMM_SUCCESS, 0)] * 20
    assert protocol.write2ByteTxRx(port, 200, 26, 0x03E0) == (sdk.COMM_SUCCESS, 0)
    assert bench.bus.heard[-1] == bytes.fromhex("FF FF C8 05 03 1A E0 03 32")  # the manual's green light
    assert protocol.read2ByteTxRx(port, 200, 26) == (0x03E0, sdk.COMM_SUCCESS, 0)
    assert protocol.read1ByteTxRx(port, 7, 43) == (38, sdk.COMM_SUCCESS, 0)


def test_the_sdk_writes_and_reads_all_servos_at_once(bench, port):
    write, read = sdk.GroupSyncWrite(port, protocol, 30, 2), sdk.GroupBulkRead(port, protocol)
    for number in IDS:
        write.addParam(number, (255 * number % 4096).to_bytes(2, "little"))
        read.addParam(number, 30, 2)
    assert write.txPacket() == read.txRxPacket() == sdk.COMM_SUCCESS
    expected = [255 * number % 4096 for number in IDS]
    assert [read.getData(number, 30, 2) for number in IDS] == expected
    assert [servo.word(Servo.GOAL) for servo in bench.servos] == expected


def test_the_sdk_sees_errors_and_silence(bench, port):
    assert protocol.write2ByteTxRx(port, 3, 30, 5000) == (sdk.COMM_SUCCESS, sdk.ERRBIT_ANGLE)
    bench.servos[2].shut_down(Error.OVERHEATED)
    assert protocol.read2ByteTxRx(port, 3, 34) == (0, sdk.COMM_SUCCESS, sdk.ERRBIT_OVERHEAT)
    bench.servos[2].connected, port.patience = False, 50
    assert protocol.ping(port, 3)[1] == sdk.COMM_RX_TIMEOUT


def sdk_sync_write(address, rows):
    group = sdk.GroupSyncWrite(port := Recorder("none"), protocol, address, len(next(iter(rows.values()))))
    for number, data in rows.items():
        group.addParam(number, data)
    group.txPacket()
    return port.sent


def sdk_bulk_read(requests):
    group = sdk.GroupBulkRead(port := Recorder("none"), protocol)
    for request in requests:
        group.addParam(*request)
    group.txPacket()
    return port.sent


def sdk_write(number, address, data):
    protocol.writeTxOnly(port := Recorder("none"), number, address, len(data), data)
    return port.sent


def test_every_packet_of_a_session_is_the_sdks_byte_for_byte(bench):
    """The SDK's packets are built from what the session means, and never from our bytes."""
    bench.open().stand().run(2, forward=0.1, turn=0.2, look=(0.5, 0.5), driver=Driver.BEHAVIOUR)
    start = [0, 8, 0, 0, 255, 3]  # the centre, no limit of speed, and full torque
    expected = {
        sdk_bulk_read([(200, 0, 51)]),
        sdk_sync_write(26, {number: [0, 0, 32, 0, *start] for number in IDS}),
        sdk_sync_write(24, {number: [1] for number in IDS}),
    }
    for turn in IDS:
        expected.add(sdk_bulk_read([(200, 0, 51), (turn, 0, 44)]))
        servos = [(number, 24, 20) if number == turn else (number, 36, 2) for number in IDS]
        expected.add(sdk_bulk_read([(200, 24, 27), *servos]))
    for head in ([31, 0], [0xE0, 3]):
        expected |= {sdk_write(200, 24, [1, 7, *head, *eyes]) for eyes in ([0, 0], [0, 0x7C], [0xE0, 3])}
    for positions in bench.trace:
        for arm_gain in (8, 32):
            gains = [arm_gain] * 6 + [32] * 14
            rows = zip(IDS, gains, positions, strict=True)
            expected.add(
                sdk_sync_write(28, {at: [gain, 0, goal & 255, goal >> 8] for at, gain, goal in rows})
            )
    assert len(set(bench.bus.heard)) > 300
    assert [packet.hex(" ") for packet in bench.bus.heard if packet not in expected] == []
    assert bench.bus.collisions == 0
