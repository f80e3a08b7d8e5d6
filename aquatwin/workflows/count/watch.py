"""What is done with each frame, whether it comes from a clip or from a live camera."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.core.numerics.images import shrunk
from aquatwin.core.numerics.scalars import clamp
from aquatwin.core.passages import CameraCondition, Glimpse, Interval
from aquatwin.missions.fishway.counter import FishCounter
from aquatwin.missions.fishway.judging import Judged
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.frozen import FreezeDetector
from aquatwin.perception.tracking.framing import WHOLE, BarTrimmer, framed
from aquatwin.reporting.summary import ModelUsed
from aquatwin.workflows.count.export import FrameExport
from aquatwin.workflows.count.store import EvidenceClip, Store

SIDE_PX = 640  # enough for a person to check a fish, and for a detector to be trained on
SAVE_EVERY_S = 1.0  # a crash turns at most this much of the watching into a gap
# An encoder may repeat a live picture of a still channel until its next key frame.
FROZEN_S = 20.0
SETTLING_S = 2.0
MAX_FRAME_INTERVAL_S = 2.0  # a longer one is a pause, and no time spent frozen


class PreparedFrame(NamedTuple):
    """A frame as the counter needs it: cropped, turned and scaled."""

    time_s: float
    image: Image
    crop: Box
    detections: Sequence[Detection] | None = None  # None: the detector has not been run


class CountSession:
    """Feeds the counter, and keeps the store's record of when the camera could see."""

    def __init__(self, store: Store, detector: OnnxDetector, export: FrameExport | None) -> None:
        self.store, self.side_px = store, max(SIDE_PX, detector.size_px)
        self._model = ModelUsed.of(detector.model.path)
        self.counter = FishCounter("left" if store.site.upstream in ("left", "top") else "right")
        self._detector, self._export = detector, export
        self._bars, self._freezing = BarTrimmer(), FreezeDetector(FROZEN_S)
        self.crop, self.frozen = WHOLE, False  # as of the last frame
        self.picture: Image = np.zeros((0, 0, 3), np.uint8)  # that frame, as the counter saw it
        self._time_s = self._footage_s = self._saved_s = 0.0
        self._interval: Interval | None = None
        self._interval_number: int | None = None

    def prepare(self, image: Image, region: Box, time_s: float) -> PreparedFrame:
        """Frames come here in order. `region` is in shares of the picture."""
        crop = self._bars.crop(image, region)
        picture = shrunk(framed(image, crop, self.store.site.vertical), self.side_px)
        return PreparedFrame(time_s, picture, crop)

    def detect_early(self, frame: PreparedFrame) -> PreparedFrame:
        """Run the detector if the counter is about to ask for it. Any thread may call this."""
        if not self.counter.is_alert:
            return frame
        return frame._replace(detections=self._detector.detect(frame.image))

    def see(self, frame: PreparedFrame, source: str) -> list[Judged]:
        if self._model not in self.store.site.models:
            self.store.update_site(models=(*self.store.site.models, self._model))
        time_s, image, self.crop, detections = frame
        self.picture = image
        detect = self._detector.detect if detections is None else lambda _: detections
        seen = self.counter.feed(image, time_s, detect, source)
        self._check_for_freezing(image, time_s)
        self.note(time_s, "blind" if self.frozen else seen.state)
        if self._export:
            self._export.offer(image, time_s, source, seen)
        if seen.judged:
            self._save()
        return seen.judged

    def note(self, time_s: float, state: CameraCondition) -> None:
        """The camera has been in this state since the last note."""
        interval = self._interval or Interval(time_s, time_s, state)
        if interval.state != state:
            self.pause()
            interval = Interval(interval.end_s, interval.end_s, state)
        self._interval = interval._replace(end_s=max(time_s, interval.end_s))
        if time.monotonic() - self._saved_s >= SAVE_EVERY_S:
            self._save()

    def pause(self, excused_s: float = 0.0) -> None:
        """The next note does not follow on from the last one."""
        if self._interval:
            self._interval = self._interval._replace(excused_s=excused_s)
            self._save()
        self._interval = self._interval_number = None

    def _check_for_freezing(self, image: Image, time_s: float) -> None:
        """What has passed for watching since the picture froze was not."""
        self._footage_s += clamp(time_s - self._time_s, 0, MAX_FRAME_INTERVAL_S)
        self._time_s, since_s = time_s, self._freezing.feed(image, self._footage_s)
        self.frozen = since_s is not None
        if since_s is not None and (interval := self._interval) and interval.state == "watching":
            froze_s = time_s - (self._footage_s - since_s)
            # An encoder takes a moment to settle on a picture that was frozen from the first.
            end_s = froze_s if froze_s > interval.start_s + SETTLING_S else interval.start_s
            self._interval = interval._replace(end_s=end_s)

    def _save(self) -> None:
        if self._interval:
            self._interval_number = self.store.save_interval(self._interval, self._interval_number)
        self._saved_s = time.monotonic()


def evidence_of(
    judged: Judged, clip_start_s: float, crop: Box, fingerprint: str = ""
) -> EvidenceClip:
    path = tuple(Glimpse(round(x.time_s - clip_start_s, 3), x.box) for x in judged.path)
    time_s = judged.movement.time_s - clip_start_s
    return EvidenceClip(fingerprint=fingerprint, crop=crop, time_s=time_s, path=path)
