"""Frames for teaching a detector a site's own fish, to be corrected in a labelling tool."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.missions.fishway.counter import Seen
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.perception.tracking.sightings import SURE

# Frames nearer in time than this are too alike to be worth labelling.
SPACING_S = {"found": 1.0, "moving": 3.0}
MAX_FRAMES = 2000  # of each kind: more than anyone will correct
MAX_SOURCE_LETTERS = 60  # in the name of a frame
BOUT_S = 600  # `train` holds back frames whose names differ only in the last number together


class FrameExport:
    def __init__(self, folder: Path, classes: Sequence[str]) -> None:
        if folder.exists():  # it may hold labels that a person has corrected
            raise InputError(f"{folder}: already exists; give --export a new folder")
        self._writer = YoloWriter(folder, classes, for_labelimg=True)
        self._last_s = dict.fromkeys(SPACING_S, -math.inf)
        self._written: Counter[str] = Counter()

    @property
    def frames(self) -> int:
        return self._written.total()

    def offer(self, image: Image, time_s: float, source: str, seen: Seen) -> None:
        boxes = [detection for detection in seen.detections if detection.confidence >= SURE]
        kind = "found" if boxes else "moving"
        due = abs(time_s - self._last_s[kind]) >= SPACING_S[kind]
        if (boxes or seen.moving) and due and self._written[kind] < MAX_FRAMES:
            self._writer.add("train", f"{_frame_name(source, time_s)}-{kind}", image, boxes)
            self._last_s[kind] = time_s
            self._written[kind] += 1


def _frame_name(source: str, time_s: float) -> str:
    """It begins with its clip's, as the labeller may know the species by the clip."""
    clip = re.sub(r"[^\w-]+", "-", str(PurePosixPath(source).with_suffix("")))[-MAX_SOURCE_LETTERS:]
    bout, within_s = divmod(time_s, BOUT_S)
    return f"{clip}_{bout:.0f}-{within_s * 10:04.0f}"
