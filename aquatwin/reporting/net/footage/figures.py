"""The timeline of a video, and the plots of what was measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.stretches import (
    Stretch,
    judged_share,
    stretches,
    usual_step_s,
)
from aquatwin.missions.inspector.survey.survey import Source
from aquatwin.reporting.blocks import Mark, Plot, Span, Timeline
from aquatwin.reporting.plots import Line, time_series
from aquatwin.reporting.wording import clock, length, percent

TIMELINE_COLUMNS = 480  # two pixels each: anything finer would not show
TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
MIN_MARK_GAP = 0.028  # of the timeline: the width of a mark's number on paper
MAX_TICKS = 6  # as many as fit on a phone
MINUTES_FROM_S = 600


@dataclass(frozen=True)
class NetTruth:
    """What a twin knows, to draw beside what was measured."""

    range_m: Sequence[Line] = ()
    yaw_deg: Sequence[Line] = ()
    holes: Sequence[NetPlace] = ()


def timeline(video: Source, defects: Sequence[Entry]) -> Timeline:
    parts = stretches(video)
    total_s = parts[-1].end_s
    step_s = next(
        (step_s for step_s in TICK_STEPS_S if total_s / step_s <= MAX_TICKS),
        3600 * math.ceil(total_s / 3600 / MAX_TICKS),
    )
    last_tick_s = total_s * (1 - 0.5 / MAX_TICKS)  # leaves room for its label
    return Timeline(
        title=video.name,
        note=f"{length(total_s)}, {percent(judged_share(parts))} judged",
        spans=_spans(parts, total_s),
        marks=_marks(defects, total_s),
        ticks=[Mark(t / total_s, clock(t)) for t in range(0, math.ceil(last_tick_s), step_s)],
    )


def _marks(defects: Sequence[Entry], total_s: float) -> list[Mark]:
    """One that would cover the number before it goes without its own."""
    marks, free_from = [], 0.0
    for at, number in sorted((x.time_s / total_s, x.id) for x in defects if x.time_s is not None):
        marks.append(Mark(at, str(number) if at >= free_from else ""))
        if at >= free_from:
            free_from = at + MIN_MARK_GAP
    return marks


def _spans(parts: Sequence[Stretch], total_s: float) -> list[Span]:
    """Each column of the timeline shows the stretch at its middle."""
    middles_s = (np.arange(TIMELINE_COLUMNS) + 0.5) * total_s / TIMELINE_COLUMNS
    shown = np.searchsorted([part.end_s for part in parts], middles_s)
    spans, start = [], 0.0
    for index, columns in groupby(shown):
        part, end = parts[index], start + len(list(columns)) / TIMELINE_COLUMNS
        hint = f"{clock(part.start_s)} to {clock(part.end_s)}: {part.reason or 'judged'}"
        spans.append(Span(start, end, "good" if part.reason is None else "warning", hint))
        start = end
    return spans


def measurement_plots(videos: Sequence[Source], truth: NetTruth) -> list[Plot]:
    """Range, yaw and fouling over the videos laid end to end; of these, whichever is known."""
    if not videos:
        return []
    lengths_s = [video.frames.time_s[-1] + usual_step_s(video.frames.time_s) for video in videos]
    starts_s = np.cumsum([0.0, *lengths_s[:-1]])
    time_s = np.concatenate([v.frames.time_s + at for v, at in zip(videos, starts_s, strict=True)])
    unit, unit_s = ("min", 60) if sum(lengths_s) > MINUTES_FROM_S else ("s", 1)
    x_label = f"Time ({unit}){', videos end to end' if len(videos) > 1 else ''}"

    def measured(column: str, factor: float = 1.0) -> Line:
        values = np.concatenate([getattr(video.frames, column) for video in videos])
        return Line("Measured", time_s, factor * values)

    subjects = {
        ("Distance to the net", "Distance (m)"): [measured("range_m"), *truth.range_m],
        ("Angle to the net", "Yaw (°)"): [measured("yaw_deg"), *truth.yaw_deg],
        ("Fouling", "Openings blocked (%)"): [measured("fouling", 100)],
    }
    return [
        time_series(
            title,
            y_label,
            [line._replace(x=np.asarray(line.x) / unit_s) for line in lines],
            x_label=x_label,
        )
        for (title, y_label), lines in subjects.items()
        if any(np.isfinite(line.y).any() for line in lines)
    ]
