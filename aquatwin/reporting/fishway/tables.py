"""The CSV files of a count."""

from pathlib import Path

from aquatwin.core.storage.tables import Cell, write_table
from aquatwin.reporting.corrections import write_findings
from aquatwin.reporting.fishway.clock import HOUR_S
from aquatwin.reporting.fishway.count import Count, CountRow, Period, Tally, by_species
from aquatwin.reporting.fishway.pictures import picture_of

PASSAGES_FILE = "passages.csv"
TRACKS_FILE = "tracks.csv"
_TALLY = ("upstream", "downstream", "net_upstream")


def write_tables(folder: Path, count: Count) -> None:
    clock = count.clock
    _write_findings(folder, count)
    write_table(
        folder / "daily.csv",
        ("date", *_TALLY, "hours_observed"),
        ((clock.date(day.start_s), *_period_cells(day)) for day in count.days),
    )
    write_table(
        folder / "hourly.csv",
        ("hour", *_TALLY, "hours_observed"),
        ((clock.exact(hour.start_s), *_period_cells(hour)) for hour in count.hours),
    )
    write_table(
        folder / "species.csv",
        ("date", "species", *_TALLY),
        (
            (clock.date(day.start_s), species, *tally_cells(tally))
            for day in count.days
            for species, tally in by_species(day.entries).items()
        ),
    )
    write_table(
        folder / "gaps.csv",
        ("start", "end", "duration_s", "camera"),
        (
            (clock.exact(start_s), clock.exact(end_s), round(end_s - start_s, 1), state)
            for start_s, end_s, state, _ in count.gaps
        ),
    )


def tally_cells(tally: Tally | None) -> tuple[Cell, ...]:
    return (None, None, None) if tally is None else (*tally, tally.net_upstream)


def _period_cells(period: Period) -> tuple[Cell, ...]:
    return *tally_cells(period.tally), round(period.observed_s / HOUR_S, 4)


def _write_findings(folder: Path, count: Count) -> None:
    def when(x: CountRow) -> tuple[Cell, ...]:
        return x.id, x.source, count.clock.exact(x.time_s)

    def checking(x: CountRow) -> tuple[Cell, ...]:
        return str(picture_of(x) or ""), count.clip_time_s(x), x.reviewed

    first, last = ("id", "source", "time"), ("picture", "clip_time_s", "reviewed")
    write_findings(
        folder / PASSAGES_FILE,
        (*first, "species", "direction", "confidence", "corrected", *last),
        (
            (*when(x), x.species, x.direction, x.confidence, x.corrected, *checking(x))
            for x in count.entries
        ),
    )
    write_findings(
        folder / TRACKS_FILE,
        (*first, "reason", "confidence", *last),
        ((*when(x), x.reason or "struck out", x.confidence, *checking(x)) for x in count.tracks),
    )
