"""Reviewed frames as training labels."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Detection
from aquatwin.core.errors import InputError
from aquatwin.perception.labels.dataset import Split
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.workflows.review.playback import BOX_S, Playback
from aquatwin.workflows.review.subject import (
    Decision,
    Item,
    MarkedMoment,
    ReviewOutcome,
    ReviewSubject,
)

FRAMES_EACH = 5
SIDE_PX = 1280
BOUT_PAUSE_S = 60.0  # findings nearer in time may be one fish that has come back, or one hole
VALID_EVERY = 5  # bouts
STAMP_S = 0.005  # a time is stored to the millisecond
ADDED_REACH_S = 5.0  # what a person added has no box, and may be in view this long
# To reject a track like this is to say that its fish did not pass, not that there is none.
SURELY_FISH = ("turned back", "partly seen")


class _Thing(NamedTuple):
    scene: MarkedMoment
    label: str | None  # None: it is not known. Empty: it is background
    start_s: float  # on the one clock of all its footage
    end_s: float


def export_labels(subject: ReviewSubject, outcome: ReviewOutcome, folder: Path) -> int:
    """Returns the number of frames. Those that show anything undecided are left out."""
    if folder.exists():  # it may hold labels that a person has corrected
        raise InputError(f"{folder}: already exists; give --export a new folder")
    things = [
        _thing(subject.scene(number), _label(item, outcome.decisions.get(number)), BOX_S)
        for number, item in subject.items.items()
    ]
    things += (_thing(added.scene, None, ADDED_REACH_S) for added in outcome.added)
    writer = YoloWriter(folder, sorted({x.label for x in things if x.label}), for_labelimg=True)
    bouts = [bout for bout in _bouts(things) if any(x.label is not None for x in bout)]
    written = 0
    for number, bout in enumerate(bouts):
        split: Split = "valid" if number % VALID_EVERY == 1 else "train"
        for image, labels in _frames(bout):
            written += 1
            writer.add(split, f"bout{number:05}_{written:06}", image, labels)
    if not written:
        raise InputError("there are no reviewed findings whose footage is still in its place")
    return written


def _label(item: Item, decision: Decision | None) -> str | None:
    if decision is None:
        return None
    return decision.label if decision.kept or item.reason in SURELY_FISH else ""


def _thing(scene: MarkedMoment, label: str | None, reach_s: float) -> _Thing:
    times_s = [x.time_s for x in scene.boxes] or [scene.time_s]
    usable = scene.path is not None and bool(scene.boxes)
    span_s = scene.origin_s + times_s[0] - reach_s, scene.origin_s + times_s[-1] + reach_s
    return _Thing(scene, label if usable else None, *span_s)


def _bouts(things: Sequence[_Thing]) -> list[list[_Thing]]:
    bouts: list[list[_Thing]] = []
    end_s = -math.inf
    for thing in sorted(things, key=lambda x: x.start_s):
        if thing.start_s - end_s > BOUT_PAUSE_S:
            bouts.append([])
        bouts[-1].append(thing)
        end_s = max(end_s, thing.end_s)
    return bouts


def _frames(bout: Sequence[_Thing]) -> Iterator[tuple[Image, list[Detection]]]:
    starts_s, ends_s = np.array([(x.start_s, x.end_s) for x in bout]).T
    done = set()
    for thing in (x for x in bout if x.label is not None):
        scene, playback = thing.scene, Playback(thing.scene, SIDE_PX)
        places = np.linspace(0, len(scene.boxes) - 1, FRAMES_EACH + 2)[1:-1].round().astype(int)
        for time_s in (scene.boxes[place].time_s for place in places):
            at_s = scene.origin_s + time_s
            present = [
                bout[i] for i in np.flatnonzero((starts_s <= at_s) & (at_s <= ends_s)).tolist()
            ]
            present = [x for x in present if x.scene.is_video or x.scene.path == scene.path]
            if (scene.path, time_s) in done or any(x.label is None for x in present):
                continue
            done.add((scene.path, time_s))
            for _, image in islice(playback.frames(time_s - STAMP_S, time_s + STAMP_S), 1):
                yield image, list(_labels(present, at_s, image))


def _labels(things: Sequence[_Thing], at_s: float, image: Image) -> Iterator[Detection]:
    for scene, label, *_ in things:
        if label and (box := Playback(scene).box(at_s - scene.origin_s, image)):
            yield Detection(label, box)
