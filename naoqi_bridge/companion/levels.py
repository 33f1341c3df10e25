"""The cameras' exposure, gain and white balance: given or metered, and then fixed."""

import time

METERING_TIME = 1.0  # s
AUTOMATICS = {"automatic exposure": 11, "automatic white balance": 12}
LEVELS = {"exposure": 17, "gain": 6, "white_balance": 33}


class Levels(object):
    """Fixes the levels. Those that the settings leave out are first found by the camera."""

    def __init__(self, settings, call, report):
        self._cameras, self._given = settings["cameras"], settings["levels"]
        self._call, self._report = call, report
        self._is_metering_due = False
        self._metered = None  # when the automatics were switched on

    def settle(self):
        """Meters and fixes the levels, and waits for that."""
        if self._start_metering():
            time.sleep(METERING_TIME)
        self._fix()

    def meter_again(self):
        """Asks for the light to be metered again, from any thread. Frames keep coming meanwhile."""
        self._is_metering_due = True

    def keep_up(self):
        """Begins or ends the metering that was asked for. Call it for each frame."""
        if self._is_metering_due:
            self._is_metering_due, self._metered = False, self._start_metering() and time.time()
        elif self._metered and abs(time.time() - self._metered) > METERING_TIME:
            self._metered = None
            self._fix()

    def _put(self, camera, number, value):
        return self._call.attempt("ALVideoDevice", "setParameter", camera, number, value)

    def _start_metering(self):
        """Whether the settings leave any level for the camera to find."""
        if len(self._given) == len(LEVELS):
            return False
        for camera in self._cameras:
            for number in AUTOMATICS.values():
                self._put(camera, number, 1)
        return True

    def _fix(self):
        """Fixes exposure, gain and white balance, and reports those that a camera refuses."""
        cameras, given, put = self._cameras, self._given, self._put
        levels, refused = {}, set()
        for name, number in LEVELS.items():
            # The lowest camera sees the most carpet.
            found = given.get(name, self._call.attempt("ALVideoDevice", "getParameter", max(cameras), number))
            if found is not None and found >= 0:
                levels[name] = found
        for camera in cameras:
            refused.update([name for name, number in AUTOMATICS.items() if not put(camera, number, 0)])
            refused.update([name for name, value in levels.items() if not put(camera, LEVELS[name], value)])
        self._report(levels=levels, refused=sorted(refused))
