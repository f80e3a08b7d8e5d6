"""Scoring a fishway run, and its part of the report."""

import itertools
from pathlib import Path

import numpy as np

from aquatwin.core.passages import DIRECTIONS, Passage, Spell
from aquatwin.reporting.fishway.count import Count, Entry
from aquatwin.reporting.fishway.matching import Crossing, scores
from aquatwin.reporting.fishway.pictures import write_picture
from aquatwin.reporting.fishway.report import write_count_report
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.schema import Assessment

TOLERANCE_S = 1.5  # one that is hidden at the middle is timed when it shows again


def assess(run: RecordedRun, folder: Path) -> Assessment:
    passages = sorted(run.found(Passage), key=lambda passage: passage.time_s)
    entries = []
    for number, x in enumerate(passages, 1):
        entries.append(Entry(number, x.source, x.time_s, x.species, x.direction, x.confidence))
        if run.recording:
            images = [run.recording.picture(glimpse.time_s) for glimpse in x.glimpses]
            write_picture(folder, number, x, images)
    report = write_count_report(folder, Count(entries, _spells(run)))
    metrics: dict[str, float] = {k: v for k, v in report.metrics.items() if k in DIRECTIONS}
    if run.truth:
        true = _true_crossings(run)
        counted = [Crossing(x.time_s, x.direction, x.species, x.level) for x in passages]
        metrics |= {"fish": int(run.truth["fish"][-1]), "passages": len(true)}
        metrics |= scores(counted, true, TOLERANCE_S)
    return Assessment(metrics, report.blocks, report.banner)


def _spells(run: RecordedRun) -> list[Spell]:
    spells = []
    for state, ticks in itertools.groupby(range(len(run.states)), run.states.__getitem__):
        times_s = run.time_s[list(ticks)]
        spells.append(Spell(times_s[0], times_s[-1], "blind" if state == "blind" else "watching"))
    return spells


def _true_crossings(run: RecordedRun) -> list[Crossing]:
    crossings = []
    for direction, (name, levels) in itertools.product(DIRECTIONS, run.truth.items()):
        if name.startswith(f"{direction}/"):
            ticks = np.flatnonzero(np.isfinite(levels))
            first_s, last_s = run.time_s[ticks[[0, -1]]]
            species, level = name.split("/")[1], float(levels[ticks].mean())
            crossings.append(Crossing(first_s, direction, species, level, last_s - first_s))
    return crossings
