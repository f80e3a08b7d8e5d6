"""Tracking and counting, apart from any detector, on the boxes of real salmon at a weir."""

import csv
import gzip
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from aquatwin.core.detection import Box
from aquatwin.core.passages import Passage
from aquatwin.missions.fishway.judging import judge, side_of
from aquatwin.perception.tracking.sightings import FrameStamp, Sighting
from aquatwin.perception.tracking.tracker import FishTracker

FPS = 20  # the file states none
DROPPED, JITTER = 0.1, 0.03


@pytest.fixture(scope="module")
def clips(real_data):
    """For each clip, the (track, box) pairs of each frame."""
    frames = defaultdict(lambda: defaultdict(list))
    with gzip.open(real_data / "fishway" / "salmon_tracks.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            size = [int(row["width"]), int(row["height"])] * 2
            box = Box(
                *(float(row[edge]) / side for edge, side in zip(Box._fields, size, strict=True))
            )
            frames[row["clip"]][int(row["frame"])].append((row["track"], box))
    return list(frames.values())


def visits(track):
    """Its unbroken runs. An id is kept while a fish is out of view, and where a box jumps."""
    runs = [[track[0][1]]]
    for (before, old), (frame, box) in pairwise(track):
        if frame > before + 1 or min(old.x1, box.x1) < max(old.x0, box.x0):
            runs.append([])
        runs[-1].append(box)
    return runs


def true_counts(clip, cut=visits):
    tracks = defaultdict(list)
    for frame in sorted(clip):
        for track, box in clip[frame]:
            tracks[track].append((frame, box))
    ways = {("right", "left"): "upstream", ("left", "right"): "downstream"}
    ends = [
        tuple(side_of(run[i].centre[0]) for i in (0, -1)) for x in tracks.values() for run in cut(x)
    ]
    return Counter(ways[end] for end in ends if end in ways)


def net(fish):
    return fish["upstream"] - fish["downstream"]


def counts(clip, rng, fps=FPS):
    tracker, tracks = FishTracker(), []
    for frame in range(min(clip), max(clip) + 1):
        sightings = []
        for _, box in clip.get(frame, ()):
            edges = box + rng.normal(0, JITTER, 4) * ([box.width, box.height] * 2)
            if rng.random() > DROPPED:
                sightings.append(
                    Sighting(
                        FrameStamp(frame / fps, frame / fps), Box(*edges.tolist()), "fish", 1.0
                    )
                )
        tracks += tracker.update(sightings, frame / fps)
    judged = [judge(track, upstream="left") for track in tracks + tracker.finish()]
    return Counter(x.movement.direction for x in judged if x and isinstance(x.movement, Passage))


@pytest.mark.parametrize("every", [4, pytest.param(1, marks=pytest.mark.full)])
def test_noisy_boxes_without_ids_give_the_true_tracks_counts_within_3_percent(clips, every):
    rng, clips = np.random.default_rng(0), clips[::every]
    found = [counts(clip, rng) for clip in clips]
    true = [true_counts(clip) for clip in clips]
    by_id = [true_counts(clip, lambda track: [[box for _, box in track]]) for clip in clips]
    assert sum(a == b for a, b in zip(found, true, strict=True)) >= 0.97 * len(clips)
    found, true, by_id = (sum(x, Counter()) for x in (found, true, by_id))
    assert found.total() == pytest.approx(true.total(), rel=0.03)
    # The rarer direction, of some 30 fish, is not within 3%: docs/counting.md.
    assert found["downstream"] == pytest.approx(true["downstream"], rel=0.03)
    assert net(found) == pytest.approx(net(by_id), rel=0.03, abs=1)
