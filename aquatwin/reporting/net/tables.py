"""frames.csv, defects.csv and unjudged.csv."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aquatwin.core.tables import Cell, write_table
from aquatwin.reporting.net.stretches import NOT_READ, stretches
from aquatwin.reporting.net.survey import FoundDefect, NetSurvey

FRAME_DECIMALS = {
    "time_s": 3,
    "net_visible": 0,
    "range_m": 3,
    "yaw_deg": 1,
    "pitch_deg": 1,
    "gradient": 1,
    "fouling": 3,
    "judged_share": 3,
    "smallest_hole_mm": 0,
}
FRAME_COLUMNS = ("source", "frame", *FRAME_DECIMALS, "hindrance")
DEFECT_COLUMNS = (
    *("id", "source", "frame", "time_s", "kind"),
    *("x0", "y0", "x1", "y1"),
    *("size_mm", "confidence", "along_m", "depth_m"),
)
UNJUDGED_COLUMNS = ("source", "start_s", "end_s", "reason")


def write_net_tables(folder: Path, survey: NetSurvey) -> None:
    write_table(folder / "frames.csv", FRAME_COLUMNS, _frame_rows(survey))
    write_table(folder / "defects.csv", DEFECT_COLUMNS, map(_defect_row, survey.defects))
    write_table(folder / "unjudged.csv", UNJUDGED_COLUMNS, _unjudged_rows(survey))


def _frame_rows(survey: NetSurvey) -> Iterator[Sequence[Cell]]:
    for source in survey.sources:
        frames = source.frames
        columns = [getattr(frames, name).round(digits) for name, digits in FRAME_DECIMALS.items()]
        for row, values in enumerate(zip(frames.number, *columns, strict=True)):
            yield (source.name, *values, frames.hindrance(row))


def _defect_row(found: FoundDefect) -> Sequence[Cell]:
    defect, source, row = found
    return (
        defect.id,
        source.name,
        source.frames.place(row).number,
        round(defect.time_s, 3),
        defect.kind,
        *(round(edge) for edge in defect.box),
        None if found.size_mm is None else round(found.size_mm),
        round(defect.confidence, 2),
        *([round(metres, 2) for metres in defect.place] if defect.place else (None, None)),
    )


def _unjudged_rows(survey: NetSurvey) -> Iterator[Sequence[Cell]]:
    for source in survey.sources:
        if not len(source):
            yield (source.name, None, None, NOT_READ)
            continue
        for start_s, end_s, reason in stretches(source):
            if reason is not None:
                times = (None, None) if source.is_still else (round(start_s, 3), round(end_s, 3))
                yield (source.name, *times, reason)
