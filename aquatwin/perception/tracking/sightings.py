"""What one frame says about where fish are: the detector's boxes, and what else moves.

Boxes here are shares of the picture's width and height.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.perception.tracking.motion import Motion

MIN_CONFIDENCE = 0.1  # a doubtful box may still carry a known fish through a bad frame
SURE = 0.3
MIN_FILL = 0.15  # of a box, that moves. A fish fills half of its box; weed and stains do not
MIN_SIZE = 0.035  # of a box's longer side; a rivet or a speck can look like a smaller fish
PART_OF = 0.8  # a box this far inside a surer one may be a part of that fish
EXPLAINED = 0.3  # a blob that detections cover this much of is those fish and their shadows


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame, and where it came from."""

    time_s: float
    source: str = ""
    image: Image | None = None


@dataclass(frozen=True)
class Sighting:
    shot: Shot
    box: Box
    label: str | None = None  # None: something moves here, but the detector saw nothing
    confidence: float = 0.0
    moving: bool = True  # it differs from the background
    whole: bool = True  # it is not inside a surer box


def sightings(shot: Shot, detections: Sequence[Detection], motion: Motion) -> list[Sighting]:
    """Join the two cues. `detections` are in shares too."""
    found = []
    for detection in detections:
        box = detection.box
        surer = (other.box for other in detections if other.confidence > detection.confidence)
        whole = all(shared_area(box, other) < PART_OF * area(box) for other in surer)
        moving = motion.fill(box) >= MIN_FILL
        if max(box.width, box.height) >= MIN_SIZE and (moving or detection.confidence >= SURE):
            found.append(Sighting(shot, box, detection.label, detection.confidence, moving, whole))
    unexplained = [
        Sighting(shot, blob)
        for blob in motion.blobs
        if sum(shared_area(blob, sighting.box) for sighting in found) < EXPLAINED * area(blob)
    ]
    return found + unexplained


def in_shares(detection: Detection, image: Image) -> Detection:
    return replace(detection, box=Box(*np.divide(detection.box, 2 * image.shape[1::-1]).tolist()))


def area(box: Box) -> float:
    return box.width * box.height


def shared_area(a: Box, b: Box) -> float:
    width, height = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
    return max(width, 0.0) * max(height, 0.0)


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared / (area(a) + area(b) - shared) if shared else 0.0
