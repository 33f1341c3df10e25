"""The stream of frames, from NAOqi into shared memory."""

from __future__ import division

import time

from .poses import FrameClock, Poses
from .session import CAMERAS
from .slots import FrameWriter

CAMERA_PATIENCE = 1.0  # s without a frame before subscribing afresh
YUV422 = 9
SUBSCRIBER = "touchline"


class Cameras(object):
    """Subscribes to the cameras, and shares each frame with the pose that it was taken from."""

    def __init__(self, settings, call, report, levels):
        self._settings, self._call, self._report, self._levels = settings, call, report, levels
        self._writer, self._clock = FrameWriter(settings["memory"]), FrameClock(settings["is_local"])
        self._handles = {}
        self._stamp = self._poses = None

    def run(self, wanted_camera):
        """Streams frames until `wanted_camera()` is None."""
        self._unsubscribe()
        while wanted_camera() is not None:
            try:
                self._subscribe()
                self._stream(wanted_camera)
            except ValueError as problem:
                self._report(camera=str(problem))
                self._unsubscribe()
                time.sleep(CAMERA_PATIENCE)
        self._unsubscribe()

    def _unsubscribe(self):
        """Ends our subscriptions, also a killed companion's: NAOqi keeps them, and refuses a seventh."""
        for handle in self._call("ALVideoDevice", "getSubscribers") or ():
            if handle.startswith(SUBSCRIBER):
                self._call("ALVideoDevice", "unsubscribe", handle)

    def _subscribe(self):
        settings = self._settings
        mode = settings["resolution"], YUV422, settings["frame_rate"]
        for camera in settings["cameras"]:
            name = SUBSCRIBER + CAMERAS[camera]
            self._handles[camera] = self._call.attempt(
                "ALVideoDevice", "subscribeCamera", name, camera, *mode
            )
            if not self._handles[camera]:
                raise ValueError(
                    "NAOqi refuses a subscription to %s: run `nao restart` on the robot. If that camera is "
                    "broken, choose the other with `camera` in [robot_options]" % CAMERAS[camera]
                )
        self._levels.settle()

    def _stream(self, wanted_camera):
        period = 1 / self._settings["frame_rate"]
        due, misses, is_reported = time.time(), 0, False
        for camera in iter(wanted_camera, None):
            self._levels.keep_up()
            if self._fetch(camera):
                # A little early, so that fetching creeps up to the moment at which frames appear.
                due, misses = due + 0.985 * period, 0
                if not is_reported:
                    self._report(camera=None)
                    is_reported = True
            else:
                due, misses = time.time() + period / 4, misses + 1
                if misses * period / 4 > CAMERA_PATIENCE:
                    raise ValueError(
                        "%s delivers no frames: run `nao restart` on the robot" % CAMERAS[camera]
                    )
            wait = due - time.time()
            if 0 < wait <= period:
                time.sleep(wait)
            else:
                due = time.time()

    def _fetch(self, camera):
        """Fetches and shares a frame, and says whether there was a new one."""
        if self._poses is None or camera != self._poses.camera:
            self._poses = Poses(self._call, camera)
        asked = time.time()
        image = self._call("ALVideoDevice", "getImageRemote", self._handles[camera])
        if not image or not image[6] or (image[4], image[5]) == self._stamp:
            return False
        self._stamp, pixels = (image[4], image[5]), image[6]
        if not isinstance(pixels, (bytes, bytearray)) or len(pixels) != self._writer.frame_size:
            raise ValueError(
                "%s sends %dx%d pixels in colour space %d as a %s of %d, which is not what was asked for: "
                "try another `resolution` in [robot_options]"
                % (CAMERAS[camera], image[0], image[1], image[3], type(pixels).__name__, len(pixels))
            )
        pose = self._poses.at(self._clock.taken(image[4] + image[5] / 1e6, asked, time.time()))
        if pose is not None:
            self._writer.share(pixels, camera, abs(image[8] - image[10]), abs(image[9] - image[11]), *pose)
        return True
