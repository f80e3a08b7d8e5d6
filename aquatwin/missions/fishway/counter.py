"""The fish counter that scenarios and `aquatwin count` share. It is fed one frame at a time."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.core.passages import CameraCondition, Side
from aquatwin.missions.fishway.judging import Judged, judge
from aquatwin.perception.tracking.motion import Background, Foreground
from aquatwin.perception.tracking.sightings import SURE, FrameStamp, in_shares, sightings
from aquatwin.perception.tracking.track import Track
from aquatwin.perception.tracking.tracker import FishTracker

RATE_HZ = 15.0  # frames a second that are worth feeding
# A counter stops recording while nothing moves, so after a pause its fish are where they were.
LONGEST_STEP_S = 0.5
FORGETTING_PAUSE_S = 600.0
GLANCE_S = 0.19  # between looks at motion that the detector has so far found no fish in
ALERT_S = 1.0  # after a detection, for which every frame is looked at
ALERTING_CONFIDENCE = 0.15
BLINK_S = 1.0  # the camera is blind once it has made nothing out for this long

Detect: TypeAlias = Callable[[Image], Sequence[Detection]]


class Seen(NamedTuple):
    """What became of one frame."""

    state: CameraCondition
    judged: list[Judged]
    moving: bool = False  # the detector was shown something that moves as a fish might
    detections: Sequence[Detection] = ()  # in pixels


class _Frame(NamedTuple):
    shot: FrameStamp
    image: Image
    motion: Foreground | None  # None: it is dark
    detect: Detect


class FishCounter:
    def __init__(self, upstream: Side, tracker: FishTracker | None = None) -> None:
        self._upstream = upstream
        self._background = Background()
        self._tracker = tracker or FishTracker()
        self._previous: _Frame | None = None
        self._skipped: list[_Frame] = []  # since the last glance, should the next one find a fish
        self._fish: list[Box] = []  # where they were last seen
        self._looked_s = self._alerted_s = -math.inf
        self._sightless_s = BLINK_S

    @property
    def unsettled(self) -> set[str]:
        """The sources that show anything which may yet be reported."""
        return self._tracker.sources | {frame.shot.source for frame in self._skipped}

    @property
    def is_alert(self) -> bool:
        """Whether a fish was seen so lately that the next frames will all be looked at."""
        last = self._previous
        return last is not None and last.shot.footage_s - self._alerted_s < ALERT_S

    def feed(self, image: Image, time_s: float, detect: Detect, source: str = "") -> Seen:
        """`detect` is called only if something moves, or a fish is in view; perhaps later."""
        judged = [] if self._continues(image, time_s) else self.finish()
        before = self._previous.shot if self._previous else FrameStamp(time_s, 0.0)
        elapsed_s = time_s - before.time_s
        elapsed_s = min(elapsed_s, LONGEST_STEP_S) if elapsed_s > 0 else 1 / RATE_HZ
        shot = FrameStamp(time_s, before.footage_s + elapsed_s, source)
        motion = self._background.compare(image, elapsed_s, self._fish)
        frame = self._previous = _Frame(shot, image, motion, detect)

        stirring = motion is not None and motion.stirring
        detections: Sequence[Detection] = ()
        looking = self.is_alert or (stirring and shot.footage_s - self._looked_s >= GLANCE_S)
        if looking:
            self._looked_s, detections = shot.footage_s, detect(image)
        if stirring and not looking:
            self._skipped.append(frame)
        else:
            judged += self._catch_up(any(x.confidence >= ALERTING_CONFIDENCE for x in detections))
            judged += self._track(frame, detections)
        can_see = motion is not None and (bool(detections) or not motion.featureless)
        moving = looking and motion is not None and bool(motion.blobs)
        return Seen(self._state(can_see, elapsed_s), judged, moving, detections)

    def finish(self) -> list[Judged]:
        """The footage ends here: judge each fish by where it has got to, and start afresh."""
        judged = self._catch_up(detecting=True) + self._judged(self._tracker.finish())
        self._background, self._previous, self._fish = Background(), None, []
        self._looked_s = self._alerted_s = -math.inf
        return judged

    def _catch_up(self, detecting: bool) -> list[Judged]:
        frames, self._skipped = self._skipped, []
        return [j for x in frames for j in self._track(x, x.detect(x.image) if detecting else ())]

    def _track(self, frame: _Frame, detections: Sequence[Detection]) -> list[Judged]:
        shot, image, motion, _ = frame
        found = sightings(shot, [in_shares(x, image) for x in detections], motion) if motion else []
        if any(x.moving and x.confidence >= ALERTING_CONFIDENCE for x in found):
            self._alerted_s = shot.footage_s
        self._fish = [x.box for x in found if x.confidence >= SURE]
        return self._judged(self._tracker.update(found, shot.footage_s, image))

    def _state(self, can_see: bool, elapsed_s: float) -> CameraCondition:
        self._sightless_s = 0.0 if can_see else self._sightless_s + elapsed_s
        return "watching" if self._sightless_s < BLINK_S else "blind"

    def _continues(self, image: Image, time_s: float) -> bool:
        if (before := self._previous) is None:
            return True
        same_camera = before.image.shape == image.shape
        return same_camera and abs(time_s - before.shot.time_s) < FORGETTING_PAUSE_S

    def _judged(self, tracks: Iterable[Track]) -> list[Judged]:
        return [judged for track in tracks if (judged := judge(track, self._upstream))]
