"""What one frame says about where fish are: the detector's boxes, and what else moves.

Boxes here are shares of the picture's width and height.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.perception.tracking.boxes import area, nested, shared_area
from aquatwin.perception.tracking.motion import Foreground

MIN_CONFIDENCE = 0.1  # a doubtful box may still carry a known fish through a bad frame
SURE = 0.3  # a detection that stands without the help of motion
CERTAIN = 0.6  # two detections this confident are two fish, however they overlap
MIN_FILL = 0.15  # of a box, that moves. A fish fills half of its box; weed and stains do not
MIN_SIZE = 0.02  # of a box's longer side; a rivet or a speck can look like a smaller fish
ECHO = 0.45  # a nested box with less than this share of the other's confidence is that fish again
EXPLAINED = 0.3  # a blob that detections cover this much of is those fish and their shadows


@dataclass(frozen=True)
class FrameStamp:
    """When and where a frame was taken."""

    time_s: float
    footage_s: float  # on a clock that skips the pauses between clips
    source: str = ""


@dataclass(frozen=True, eq=False)
class Sighting:
    shot: FrameStamp
    box: Box
    label: str | None = None  # None: something moves here, but the detector saw nothing
    confidence: float = 0.0
    moving: bool = True  # it differs from the background
    doubled: bool = False  # it may be a second box round a fish that has a better one
    crowded: bool = False  # it touches a fish that may hide it. The tracker sets this


def sightings(
    shot: FrameStamp, detections: Sequence[Detection], motion: Foreground
) -> list[Sighting]:
    """Join the two cues. `detections` are in shares too."""
    found = []
    for detection in detections:
        box, confidence = detection.box, detection.confidence
        moving = motion.fill(box) >= MIN_FILL
        rival = max((x.confidence for x in detections if nested(box, x.box)), default=0)
        seen = moving or confidence >= SURE
        if seen and max(box.width, box.height) >= MIN_SIZE and confidence >= ECHO * rival:
            doubled = confidence < min(rival, CERTAIN)
            found.append(Sighting(shot, box, detection.label, confidence, moving, doubled))
    for blob in motion.blobs:
        sure = (sighting.box for sighting in found if sighting.confidence >= SURE)
        if sum(shared_area(blob, box) for box in sure) < EXPLAINED * area(blob):
            found = _with_blob(found, Sighting(shot, blob))
    return found


def _with_blob(found: list[Sighting], blob: Sighting) -> list[Sighting]:
    """A doubtful detection often boxes only a part of a fish, whose outline is the better guide."""
    doubtful = [x for x in found if x.label and x.confidence < SURE and nested(x.box, blob.box)]
    if not doubtful:
        return [*found, blob]
    best = max(doubtful, key=lambda sighting: sighting.confidence)
    others = [sighting for sighting in found if sighting not in doubtful]
    return [*others, replace(best, box=max(best.box, blob.box, key=area))]


def in_shares(detection: Detection, image: Image) -> Detection:
    return replace(detection, box=Box(*np.divide(detection.box, 2 * image.shape[1::-1]).tolist()))
