"""Frames for teaching a detector a site's own fish, to be corrected in a labelling tool."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.missions.fishway.counter import Seen
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.perception.tracking.sightings import SURE

# Frames nearer in time than this are too alike to be worth labelling.
SPACING_S = {"found": 1.0, "moving": 3.0}
MAX_FRAMES = 2000  # of each kind: more than anyone will correct
BOUT_S = 600  # `train` holds back frames whose names differ only in the last number together


class FrameExport:
    def __init__(self, folder: Path, classes: Sequence[str]) -> None:
        self._writer = YoloWriter(folder, classes)
        self._last_s = dict.fromkeys(SPACING_S, -math.inf)
        self._written: Counter[str] = Counter()

    def offer(self, image: Image, time_s: float, seen: Seen) -> None:
        boxes = [detection for detection in seen.detections if detection.confidence >= SURE]
        kind = "found" if boxes else "moving"
        due = abs(time_s - self._last_s[kind]) >= SPACING_S[kind]
        if (boxes or seen.moving) and due and self._written[kind] < MAX_FRAMES:
            bout, within_s = divmod(time_s, BOUT_S)
            self._writer.add("train", f"{bout:.0f}-{within_s * 10:04.0f}-{kind}", image, boxes)
            self._last_s[kind] = time_s
            self._written[kind] += 1
