"""Our tracker beside a stock ByteTrack, on the same detections and under the same judging.

It needs `pip install --no-deps trackers supervision pydeprecate defusedxml`.
Run it as `python -m benchmarks.trackers fishway-busy 0 1 2`.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import supervision
from trackers import ByteTrackTracker

from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.passages import Passage
from aquatwin.core.step import Step, Tick
from aquatwin.missions.fishway.counter import FishCounter
from aquatwin.perception.tracking.sightings import SURE, Sighting
from aquatwin.perception.tracking.track import Track
from aquatwin.perception.tracking.tracker import FishTracker
from aquatwin.reporting.fishway.matching import match
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.fishway.assessment import TOLERANCE_S, crossing_of, true_crossings
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import TIME_UP

PICTURE_PX = 1000


class ByteTrack:
    """In the place of `FishTracker`. It takes the detector's boxes, and gives all at the end."""

    def __init__(self, **settings: float) -> None:
        self._tracker = ByteTrackTracker(frame_rate=10, **settings)
        self._tracks: dict[int, list[Track]] = defaultdict(list)

    def update(self, sightings: Sequence[Sighting], _: float, image: Image) -> list[Track]:
        boxed = [x for x in sightings if x.label]
        detections = supervision.Detections(
            PICTURE_PX * np.reshape([x.box for x in boxed], (-1, 4)),
            confidence=np.array([x.confidence for x in boxed]),
            class_id=np.arange(len(boxed)),  # comes back with each id
        )
        if len(tracked := self._tracker.update(detections)):
            for position, number in zip(tracked.class_id, tracked.tracker_id, strict=True):
                if number >= 0:
                    self._tracks[number].append(Track.of(boxed[position], None))
        return []

    def finish(self) -> list[Track]:
        return [Track.joined(*parts) for parts in self._tracks.values()]


EAGER = {
    "track_activation_threshold": SURE,
    "high_conf_det_threshold": SURE,
    "minimum_consecutive_frames": 1,
    "minimum_iou_threshold": 0.02,
    "lost_track_buffer": 45,
}
TRACKERS: dict[str, Callable[[], object]] = {
    "ours": FishTracker,
    "ByteTrack": ByteTrack,
    "ByteTrack, set for fish": partial(ByteTrack, **EAGER),
}


def tallies(name: str, seed: int) -> Counter[tuple[str, str]]:
    """For each tracker: the passages that it counted, those that were true, and all true ones."""
    scenario = load_scenario(name, seed=seed)
    twin, detector = scenario.build_twin(), scenario.detector.build()
    counters = {
        x: FishCounter(scenario.world.culvert.upstream, new()) for x, new in TRACKERS.items()
    }
    judged, ticks = defaultdict(list), []
    while (observation := twin.observe()).time_s <= scenario.duration_s:
        image, time_s = observation.image.value, observation.time_s
        detections = detector.detect(image)
        for tracker, counter in counters.items():
            judged[tracker] += counter.feed(image, time_s, lambda _, x=detections: x).judged
        ticks.append(Tick(type(observation)(time_s), Step(Command()), twin.truth()))
        twin.act(Command())
    true, tally = true_crossings(RecordedRun.from_ticks(ticks, TIME_UP)), Counter()
    for tracker, counter in counters.items():
        found = (x.movement for x in judged[tracker] + counter.finish())
        counted = [crossing_of(x) for x in found if isinstance(x, Passage)]
        right = len(match(counted, true, TOLERANCE_S))
        tally.update({(tracker, "counted"): len(counted), (tracker, "right"): right})
        tally[tracker, "true"] += len(true)
    return tally


if __name__ == "__main__":
    total = sum((tallies(sys.argv[1], int(seed)) for seed in sys.argv[2:]), Counter())
    for x in TRACKERS:
        precision, recall = (total[x, "right"] / max(total[x, of], 1) for of in ("counted", "true"))
        print(f"{x}: precision {precision:.3f}, recall {recall:.3f}")
