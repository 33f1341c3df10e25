"""The bridge to a DARwIn-OP or OP2: its servo bus, driven directly, and a USB camera. See docs/darwin.md."""

from touchline.darwin_bridge.camera import UsbCamera
from touchline.darwin_bridge.robot import Darwin

__all__ = ["Darwin", "UsbCamera"]
