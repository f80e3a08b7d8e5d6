"""The culvert's camera: the twin's own, behind a window and ahead of a surveillance recorder."""

from functools import lru_cache

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Detection
from aquatwin.core.numerics.randomness import stream
from aquatwin.sim.camera import Renderer
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.sim.fishway.settings import FishwaySensors
from aquatwin.sim.fishway.window import Window

FIELD_S = 1 / 50  # between the two fields of a PAL frame
INFRARED = np.tile([0.7, 0.25, 0.05], (3, 1))  # assumed: grey, and mostly from the red


class CulvertCamera:
    def __init__(self, culvert: Culvert, sensors: FishwaySensors, seed: int) -> None:
        self._culvert, self._recorder = culvert, sensors.recorder
        self.settings = camera = sensors.camera
        self._renderer = Renderer(camera, seed)
        self._window = None
        if culvert.settings.window_wear or culvert.settings.glare:
            shape, rng = (camera.height, camera.width), stream(seed, "window")
            self._window = Window(culvert.settings, shape, culvert.lamp_side, rng)
        self._fields = lru_cache(2)(self._woven_fields)

    def frame(self, number: int) -> tuple[Image, tuple[Detection, ...]]:
        """The picture, and a box for each fish in it. A fish's ghost gets none."""
        time_s, ghosting = number / self.settings.rate_hz, self._recorder.ghosting
        if ghosting:
            earlier, (image, labels) = self._fields(number - 1)[0], self._fields(number)
            image = np.asarray(cv2.addWeighted(image, 1 - ghosting, earlier, ghosting, 0), np.uint8)
        else:
            image, labels = self._fields(number)
        if self._window:
            image = self._window.seen_through(image, time_s)
        if self._recorder.infrared and self._culvert.day(time_s) < 0.5:
            image = np.asarray(cv2.transform(image, INFRARED), np.uint8)
        return image, labels

    def _woven_fields(self, number: int) -> tuple[Image, tuple[Detection, ...]]:
        time_s = number / self.settings.rate_hz
        image, labels = self._renderer.render_labelled(*self._culvert.sight(time_s))
        if self._recorder.interlaced:
            image[1::2] = self._renderer.render(*self._culvert.sight(time_s - FIELD_S))[1::2]
        return image, labels
