"""Scoring a fishway run, and its part of the report."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aquatwin.core.passages import DIRECTIONS, Interval, Movement, Passage, Uncounted
from aquatwin.reporting.fishway.count import Count, CountRow
from aquatwin.reporting.fishway.matching import Crossing, match, scores
from aquatwin.reporting.fishway.pictures import write_picture
from aquatwin.reporting.fishway.report import write_count_report
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.schema import Assessment

REPORTED = (*DIRECTIONS, "uncounted_tracks")
TOLERANCE_S = 1.5  # one that is hidden at the middle is timed when it shows again


def assess(run: RecordedRun, folder: Path) -> Assessment:
    found = sorted(run.found(Movement), key=lambda movement: movement.time_s)
    entries = [CountRow.of(number, movement) for number, movement in enumerate(found, 1)]
    if run.recording:
        for number, x in enumerate(found, 1):
            write_picture(folder, number, x, [run.recording.picture(g.time_s) for g in x.glimpses])
    report = write_count_report(folder, Count.of(entries, _intervals(run)))
    metrics: dict[str, float] = {k: v for k, v in report.metrics.items() if k in REPORTED}
    if run.truth:
        true = true_crossings(run)
        metrics |= {"fish": int(run.truth["fish"][-1]), "passages": len(true)}
        metrics |= score_movements(found, true)
    return Assessment(metrics, report.blocks, report.banner)


def score_movements(found: Sequence[Movement], true: Sequence[Crossing]) -> dict[str, float]:
    counted = [crossing_of(x) for x in found if isinstance(x, Passage)]
    pairs = match(counted, true, TOLERANCE_S)
    # A person who watches an uncounted track sees which way its fish went.
    missed = [
        x._replace(direction="upstream") for j, x in enumerate(true) if j not in pairs.values()
    ]
    listed = [
        crossing_of(x)._replace(direction="upstream") for x in found if isinstance(x, Uncounted)
    ]
    traced = len(pairs) + len(match(listed, missed, TOLERANCE_S))
    return scores(counted, true, pairs) | {"traced": traced / len(true) if true else 1.0}


def crossing_of(x: Movement) -> Crossing:
    return Crossing(x.time_s, x.direction, x.species, x.level)


def _intervals(run: RecordedRun) -> list[Interval]:
    intervals = []
    for state, ticks in itertools.groupby(range(len(run.states)), run.states.__getitem__):
        times_s = run.time_s[list(ticks)]
        intervals.append(
            Interval(times_s[0], times_s[-1], "blind" if state == "blind" else "watching")
        )
    return intervals


def true_crossings(run: RecordedRun) -> list[Crossing]:
    crossings = []
    for direction, (name, levels) in itertools.product(DIRECTIONS, run.truth.items()):
        if name.startswith(f"{direction}/"):
            ticks = np.flatnonzero(np.isfinite(levels))
            first_s, last_s = run.time_s[ticks[[0, -1]]]
            species, level = name.split("/")[1], float(levels[ticks].mean())
            crossings.append(Crossing(first_s, direction, species, level, last_s - first_s))
    return crossings
