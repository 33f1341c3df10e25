"""The eyes tell who drives. The chest tells the referees the game's state, in the league's colours."""

from touchline.naoqi_bridge.companion.orders import HALTED_COLOUR, UNTOUCHED
from touchline.runtime.bridge import Driver

OFF, RED, GREEN, BLUE, YELLOW, CYAN = 0x000000, 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0x00FFFF
EYES = {Driver.SAFETY: HALTED_COLOUR, Driver.REFEREE: 0xFFA000, Driver.COACH: BLUE, Driver.BEHAVIOUR: GREEN}
CHEST = {"standby": CYAN, "ready": BLUE, "set": YELLOW, "playing": GREEN, "penalised": RED}
BLINK_PERIOD = 1.0  # s


def chest_colour(call: str | None, stiff: bool, now: float) -> int:
    if call is None:
        return UNTOUCHED
    if not stiff:
        return BLUE if now % BLINK_PERIOD < BLINK_PERIOD / 2 else OFF
    return CHEST.get(call, OFF)
