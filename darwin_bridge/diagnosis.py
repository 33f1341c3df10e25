"""What `touchline doctor` checks on a DARwIn-OP, beyond what opening the bridge has. Nothing moves."""

import os
from collections.abc import Iterator
from pathlib import Path

from touchline.darwin_bridge.camera import FrameSource
from touchline.darwin_bridge.joints import name_servos
from touchline.darwin_bridge.options import DarwinOptions
from touchline.darwin_bridge.process import CycleProcess, Pacer
from touchline.ext.darwin_cycle import Motor
from touchline.runtime.checkup.findings import Finding, Verdict, judge

WATCHING_TIME = 1.0  # s
USB_SERIAL = Path("/sys/bus/usb-serial/devices")


def examine(motor: Motor, pacer: Pacer, source: FrameSource, options: DarwinOptions) -> Iterator[Finding]:
    before = motor.report()
    pacer.wait(WATCHING_TIME)
    after = motor.report()
    cycles, volts = after.cycles - before.cycles, after.voltage
    late, garbled = after.late_cycles - before.late_cycles, after.garbled - before.garbled

    board, hottest = f"CM-{after.board_model >> 4:x}", name_servos(1 << after.hottest)
    detail = f"{board} at {volts:.1f} V; the hottest is {hottest} with {after.temperature} C"
    yield judge("servos", True, detail, "", battery_v=volts)
    cure = "look for a chafed or loose servo cable"
    yield judge("servo bus", not garbled, f"{garbled} bad replies in {cycles} cycles", cure, Verdict.WARNING)
    cure = "end other busy programs"
    yield judge("motion cycle", late <= 2, f"{late} of {cycles} were late", cure, Verdict.WARNING)
    if isinstance(pacer, CycleProcess):
        urgent = os.sched_getscheduler(pacer.id) == os.SCHED_FIFO
        cure = "give this user a real-time priority limit of 30: rtprio in /etc/security/limits.conf"
        yield judge("cycle priority", urgent, "real time" if urgent else "ordinary", cure, Verdict.WARNING)
    timer = USB_SERIAL / options.device.resolve().name / "latency_timer"
    if timer.exists():
        delay = int(timer.read_text())
        yield judge("USB latency", delay <= 2, f"{delay} ms", f"as root: echo 1 > {timer}")
    detail = str(options.config or "there is no config.ini, so no joint has an offset")
    cure = "name the robot's own as `config` in [robot_options]"
    yield judge("tuning", options.config is not None, detail, cure, Verdict.WARNING)
    held = ", ".join(f"{name} = {value}" for name, value in source.controls.items())
    cure = "use a camera whose exposure can be fixed"
    yield judge("camera controls", "exposure" in source.controls, held or "none", cure, Verdict.WARNING)
