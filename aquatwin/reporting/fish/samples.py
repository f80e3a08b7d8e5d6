"""Water samples and their alarms, as samples.csv and alarms.csv."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aquatwin.core.fish import Alarm, WaterSample
from aquatwin.core.storage.tables import Cell, write_table

PLACE_COLUMNS = ("time_s", "north_m", "east_m", "depth_m")
SAMPLE_COLUMNS = (*PLACE_COLUMNS, "temperature_c", "tds_ppm", "tds_saturated")
ALARM_COLUMNS = ("id", "quantity", "value", "limit", *PLACE_COLUMNS)
LABELS = {"temperature_c": "Temperature (°C)", "tds_ppm": "Dissolved solids (ppm)"}


def write_tables(samples: Sequence[WaterSample], alarms: Sequence[Alarm], folder: Path) -> None:
    write_table(folder / "samples.csv", SAMPLE_COLUMNS, map(_sample_row, samples))
    write_table(folder / "alarms.csv", ALARM_COLUMNS, map(_alarm_row, alarms))


def _place_cells(sample: WaterSample) -> list[Cell]:
    return [round(getattr(sample, column), 2) for column in PLACE_COLUMNS]


def tds_ppm(sample: WaterSample) -> float:
    return np.nan if sample.tds is None or sample.tds.saturated else sample.tds.ppm


def any_saturated(samples: Sequence[WaterSample]) -> bool:
    return any(sample.tds and sample.tds.saturated for sample in samples)


def _sample_row(sample: WaterSample) -> list[Cell]:
    saturated = sample.tds.saturated if sample.tds else None
    return [*_place_cells(sample), sample.temperature_c, round(tds_ppm(sample), 1), saturated]


def _alarm_row(alarm: Alarm) -> list[Cell]:
    value = round(alarm.value, 2)
    return [alarm.id, alarm.quantity, value, alarm.limit, *_place_cells(alarm.sample)]
