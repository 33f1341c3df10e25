"""What the motion cycle found wrong, in words that name the cure."""

import errno
import os
from pathlib import Path

from touchline.darwin_bridge.joints import name_servos
from touchline.ext.darwin_cycle import Report, Trouble

_PLAIN = {
    Trouble.CHECKING: "the servos are being checked",
    Trouble.NOISE: "the servo bus has bad checksums: look for a chafed cable, or two servos with one id",
    Trouble.SILENT_BOARD: "the CM-730 or CM-740 board does not answer: check its power and its USB cable",
    Trouble.RELEASED: "the servos lost their torque: press the start button when the robot may move again",
    Trouble.STUCK: "it failed to get up three times: stand it up, or press the start button for more tries",
    Trouble.GYRO: "the gyro is being zeroed: leave the robot still for a second",
}
_AILMENTS = {
    "silent": "no answer from {}: check the cable; a new servo needs its id and 1,000,000 baud",
    "wrong_model": "{} is no MX-28",
    "old_firmware": "{} has firmware older than 27: update it",
    "wrong_mode": "{} is in wheel or multi-turn mode: set its angle limits to 0 and 4095",
    "slow": "{} answers too late: set its return delay to 0",
    "overheated": "{} overheated and shut down: let it cool",
    "overloaded": "{} was overloaded and shut down: free it, then press the reset button",
}
_PORT_CURES = {
    errno.ENOENT: "is unplugged or missing",
    errno.EACCES: "may not be opened: add this user to the group dialout",
    errno.EWOULDBLOCK: "is in use by another program",
    errno.ENOTTY: "is no serial device",
}


def describe_trouble(report: Report, device: Path) -> str:
    trouble = report.trouble
    if trouble == Trouble.PORT:
        cure = _PORT_CURES.get(
            report.port_error, f"is unplugged or broken ({os.strerror(report.port_error)})"
        )
        return f"the servo bus {device} {cure}"
    if trouble == Trouble.WRONG_BOARD:
        return (
            f"the board on {device} has the model number {report.board_model:#06x}, so is no CM-730 or CM-740"
        )
    if trouble == Trouble.SERVOS:
        found = ((text, getattr(report.ailments, name)) for name, text in _AILMENTS.items())
        return "; ".join(text.format(name_servos(joints)) for text, joints in found if joints)
    return _PLAIN[trouble]
