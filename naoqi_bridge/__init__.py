"""The NAO, through NAOqi 1.14, 2.1 or 2.8. See docs/nao.md."""

from touchline.naoqi_bridge.robot import Nao

__all__ = ["Nao"]
