"""Which stretches of the footage could be judged, and why the others could not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.missions.inspector.survey.survey import Frames, NetSurvey, Source

STILL_S = 1.0  # what a still weighs beside video: about as long as it takes to confirm a defect
LONE_FRAME_S = 0.1
GAP_STEPS = 3  # a frame speaks for the time until the next one, unless that is this many steps
GAP_S = 1.5  # and this long away, which is more than from one keyframe to the next

NO_PICTURE = "no picture"
NOT_READ = "not read"


class Stretch(NamedTuple):
    start_s: float
    end_s: float
    reason: str | None  # the commonest cause of its not being judged; None if it was

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def usual_step_s(times_s: Floats) -> float:
    """From one frame to the next."""
    steps = np.diff(times_s)
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) else LONE_FRAME_S


def stretches(source: Source) -> list[Stretch]:
    """The whole of a source, as stretches that are judged and not judged by turns."""
    if source.is_still:
        return [Stretch(0.0, STILL_S, source.frames.hindrance(0) if len(source) else NOT_READ)]
    joined = [_joined(run) for _, run in groupby(_pieces(source), lambda p: p.reason is None)]
    end_s = joined[-1].end_s if joined else 0.0
    slack_s = GAP_S if joined and source.problem is None else 0.0
    if source.duration_s is not None and source.duration_s > end_s + slack_s:
        joined.append(Stretch(end_s, source.duration_s, NOT_READ))
    return joined


def longest_first(survey: NetSurvey) -> list[tuple[Source, Stretch]]:
    """The stretches of every source."""
    pairs = [(source, part) for source in survey.sources for part in stretches(source)]
    return sorted(pairs, key=lambda pair: -pair[1].duration_s)


def typical_row(frames: Frames, part: Stretch) -> int:
    """The middle one of the frames that gave a stretch its reason."""
    within = np.flatnonzero((frames.time_s >= part.start_s) & (frames.time_s <= part.end_s))
    rows = [row for row in map(int, within) if frames.hindrance(row) == part.reason]
    return rows[len(rows) // 2]


def frozen_s(source: Source) -> float:
    return seconds_by_reason(_pieces(source)).get("frozen", 0.0)


def judged_share(parts: Iterable[Stretch]) -> float:
    seconds = seconds_by_reason(parts)
    return seconds.get(None, 0.0) / sum(seconds.values()) if seconds else 0.0


def seconds_by_reason(parts: Iterable[Stretch]) -> dict[str | None, float]:
    """The longest comes first."""
    seconds: dict[str | None, float] = defaultdict(float)
    for part in parts:
        seconds[part.reason] += part.duration_s
    return dict(sorted(seconds.items(), key=lambda item: -item[1]))


def _pieces(source: Source) -> Iterator[Stretch]:
    """One for each run of frames that fared alike, and one for each gap between frames."""
    if not len(source):
        return
    frames, step_s = source.frames, usual_step_s(source.frames.time_s)
    next_s = np.append(frames.time_s[1:], frames.time_s[-1] + step_s)
    before_gap = next_s - frames.time_s > max(GAP_STEPS * step_s, GAP_S)
    ends_s = np.where(before_gap, frames.time_s + step_s, next_s)
    before_change = np.diff(frames.hindrance_code, append=-1) != 0
    first = 0
    for last in map(int, np.flatnonzero(before_gap | before_change)):
        yield Stretch(float(frames.time_s[first]), float(ends_s[last]), frames.hindrance(last))
        if before_gap[last]:
            yield Stretch(float(ends_s[last]), float(next_s[last]), NO_PICTURE)
        first = last + 1


def _joined(run: Iterable[Stretch]) -> Stretch:
    pieces = list(run)
    return Stretch(pieces[0].start_s, pieces[-1].end_s, next(iter(seconds_by_reason(pieces))))
