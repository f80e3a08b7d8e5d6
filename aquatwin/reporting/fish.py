"""The fish's part of a report, and its tables: samples.csv and alarms.csv."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from aquatwin.core.arrays import Floats
from aquatwin.core.fish import Alarm, HabitatCheck, SpeciesSighting, Thermocline, WaterSample
from aquatwin.core.frames import wrap_angle
from aquatwin.core.tables import Cell, write_table
from aquatwin.reporting.blocks import (
    Badge,
    Banner,
    Block,
    Fact,
    Facts,
    Heading,
    Notice,
    Picture,
    Pictures,
    Plot,
    Table,
    Tone,
)
from aquatwin.reporting.drawing import GREEN, draw_box
from aquatwin.reporting.net.wording import counted
from aquatwin.reporting.plots import GREY, RED, Line, plot, time_series
from aquatwin.reporting.recording.recorded_run import RecordedRun

PLACE_COLUMNS = ("time_s", "north_m", "east_m", "depth_m")
LABELS = {"temperature_c": "Temperature (°C)", "tds_ppm": "Dissolved solids (ppm)"}
VERDICT_TONES: dict[str, Tone] = {
    "suitable": "good",
    "too low": "bad",
    "too high": "bad",
    "unknown": "warning",
}
MIN_MAP_M = 2.0  # a smaller spread of places is one place
MIN_COLOUR_SPANS = {"temperature_c": 1.0, "tds_ppm": 50.0}  # or noise would look like a plume
SATURATED = (
    "The TDS probe saturated: it is made for fresh water, and this water is saltier than it can "
    "read. Those samples have no TDS value, and an alarm's value is only a lower bound."
)


class FishReport(NamedTuple):
    banner: Banner | None
    blocks: Sequence[Block]


def write_fish_report(run: RecordedRun, folder: Path) -> FishReport:
    samples = sorted(run.found(WaterSample), key=lambda sample: sample.time_s)
    alarms = run.latest(Alarm)
    blocks = [*_habitat_blocks(run)]
    if samples:
        _write_tables(samples, alarms, folder)
        blocks += _water_blocks(samples, alarms, run.found(Thermocline)[-1:])
    blocks += _motion_blocks(run)
    return FishReport(_banner(run, samples, alarms), blocks)


def _banner(
    run: RecordedRun, samples: Sequence[WaterSample], alarms: Sequence[Alarm]
) -> Banner | None:
    if sightings := run.found(SpeciesSighting):
        return _habitat_banner(_species_name(sightings[-1]), run.found(HabitatCheck))
    if not samples:
        return None
    detail = f"{counted(len(samples), 'sample')}, down to {max(s.depth_m for s in samples):.1f} m."
    if alarms:
        return Banner("bad", counted(len(alarms), "water alarm"), detail)
    if not run.ending.completed:
        return Banner("warning", "No alarm in the part that was done", detail)
    if _saturated(samples):
        return Banner("warning", "Temperature within limits; dissolved solids unknown", detail)
    return Banner("good", "The water was within its limits", detail)


def _habitat_banner(species: str, checks: Sequence[HabitatCheck]) -> Banner:
    detail = " ".join(f"{LABELS[check.quantity]}: {check.verdict}." for check in checks)
    tones = {VERDICT_TONES[check.verdict] for check in checks}
    if "bad" in tones:
        return Banner("bad", f"The water does not suit {species}", detail)
    if "warning" in tones or len(checks) < len(LABELS):
        return Banner("warning", f"The water could not be fully judged for {species}", detail)
    return Banner("good", f"The water suits {species}", detail)


def _species_name(sighting: SpeciesSighting) -> str:
    return sighting.species.replace("_", " ").capitalize()


def _habitat_blocks(run: RecordedRun) -> Iterator[Block]:
    for sighting in run.found(SpeciesSighting):
        yield Heading("Habitat")
        share = f"{sighting.share:.0%} of the detections"
        band = "{:g} to {:g} m".format(*sighting.depth_band_m)
        yield Facts([Fact("Species", _species_name(sighting), share), Fact("Prefers", band)])
        rows = [
            (
                LABELS[check.quantity],
                None if check.verdict == "unknown" else round(check.value, 1),
                "{:g} to {:g}".format(*check.limits),
                Badge(check.verdict, VERDICT_TONES[check.verdict]),
            )
            for check in run.found(HabitatCheck)
        ]
        yield Table(("At that depth", "Measured", "Limits", "Verdict"), rows)
        if run.recording is not None:
            frame = run.recording.frame(sighting.time_s).copy()
            for detection in sighting.detections:
                draw_box(frame, detection.box, GREEN, detection.label)
            yield Pictures([Picture.of(frame, f"The school at {sighting.time_s:.0f} s")])


def _water_blocks(
    samples: Sequence[WaterSample], alarms: Sequence[Alarm], thermoclines: Sequence[Thermocline]
) -> Iterator[Block]:
    yield Heading("Water")
    if _saturated(samples):
        yield Notice(SATURATED)
    for layer in thermoclines:
        yield Facts(
            [
                Fact("Thermocline", f"{layer.depth_m:.2f} m"),
                Fact("Above it", f"{layer.above_c:.1f} °C"),
                Fact("Below it", f"{layer.below_c:.1f} °C"),
            ]
        )
    columns = ("Alarm", "Of", "Worst", "Limit", "Time (s)", "North (m)", "East (m)", "Depth (m)")
    rows = [
        (a.id, LABELS[a.quantity], _worst_reading(a), a.limit, *_place(a.sample)) for a in alarms
    ]
    yield Table(columns, rows, "Alarms")
    yield _profiles(samples, thermoclines)
    if np.ptp([_map_place(s) for s in samples], axis=0).max() > MIN_MAP_M:
        # A profile is all at one place, and its range of values would drown the transects'.
        swum = [new for old, new in pairwise(samples) if _map_place(old) != _map_place(new)]
        yield _maps(swum, alarms)


def _worst_reading(alarm: Alarm) -> Cell:
    is_bound = alarm.quantity == "tds_ppm" and _saturated([alarm.sample])
    return f"over {alarm.value:.0f}" if is_bound else round(alarm.value, 1)


def _profiles(samples: Sequence[WaterSample], thermoclines: Sequence[Thermocline]) -> Plot:
    def draw(figure: Figure) -> None:
        readings = _readings(samples)
        (panels,) = figure.subplots(1, len(readings), sharey=True, squeeze=False)
        for axes, (quantity, values) in zip(panels, readings.items(), strict=True):
            axes.plot(values, [s.depth_m for s in samples], ".", markersize=3, rasterized=True)
            axes.set_xlabel(LABELS[quantity])
            for thermocline in thermoclines:
                axes.axhline(thermocline.depth_m, color=GREY, linestyle="--", linewidth=1)
        panels[0].set_ylabel("Depth (m)")
        panels[0].invert_yaxis()

    caption = "The thermometer lags, so readings are a little off where the temperature changes."
    return plot("Against depth", draw, height_in=3.4, caption=caption)


def _maps(samples: Sequence[WaterSample], alarms: Sequence[Alarm]) -> Plot:
    def draw(figure: Figure) -> None:
        readings = _readings(samples)
        (panels,) = figure.subplots(1, len(readings), squeeze=False)
        east_m, north_m = zip(*map(_map_place, samples), strict=True)
        for axes, (quantity, values) in zip(panels, readings.items(), strict=True):
            dots = axes.scatter(east_m, north_m, c=values, s=14, rasterized=True)
            dots.set_clim(_colour_range(values, MIN_COLOUR_SPANS[quantity]))
            figure.colorbar(dots, label=LABELS[quantity])
            for alarm in (alarm for alarm in alarms if alarm.quantity == quantity):
                place_m = _map_place(alarm.sample)
                axes.plot(*place_m, "o", color=RED, markersize=12, fillstyle="none")
                axes.annotate(alarm.id, place_m, (9, -3), textcoords="offset points", color=RED)
            axes.set(xlabel="East (m)", ylabel="North (m)")
            axes.set_aspect("equal", adjustable="datalim")

    caption = (
        "Places are dead-reckoned from the start, and leave out any current. Rings are alarms."
    )
    return plot("Against place, while swimming", draw, height_in=3.8, caption=caption)


def _map_place(sample: WaterSample) -> tuple[float, float]:
    return sample.east_m, sample.north_m


def _colour_range(values: Sequence[float], least_span: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = max(least_span - (high - low), 0.0) / 2
    return low - margin, high + margin


def _motion_blocks(run: RecordedRun) -> Iterator[Block]:
    def lines(name: str) -> list[Line]:
        columns = {
            "measured": run.values.get(name),
            "truth": run.truth.get(name),
            "target": run.values.get(f"wanted_{name}"),
        }
        return [
            Line(role.capitalize(), run.time_s, _shown(name, column), role)
            for role in ("measured", "truth", "target")
            if (column := columns[role]) is not None
        ]

    yield Heading("Motion")
    yield time_series("Depth", "Depth (m)", lines("depth_m"))
    if "syringes_ml" in run.truth:
        yield time_series("Water in the syringes", "Both (ml)", lines("syringes_ml"))
    if "wanted_heading_rad" in run.values:
        caption = "The head sways with every beat of the tail."
        yield time_series("Heading", "Heading (°)", lines("heading_rad"), caption=caption)
        yield time_series("Speed", "Through the water (m/s)", lines("speed_m_s"))


def _shown(name: str, column: Floats) -> Floats:
    """Angles in degrees from -135 to 225, so that no course along a compass point wraps."""
    return np.degrees(wrap_angle(column - np.pi / 4)) + 45 if name.endswith("_rad") else column


def _write_tables(samples: Sequence[WaterSample], alarms: Sequence[Alarm], folder: Path) -> None:
    write_table(
        folder / "samples.csv",
        (*PLACE_COLUMNS, "temperature_c", "tds_ppm", "tds_saturated"),
        (
            (*_place(s), s.temperature_c, round(_tds_ppm(s), 1), s.tds.saturated if s.tds else None)
            for s in samples
        ),
    )
    write_table(
        folder / "alarms.csv",
        ("id", "quantity", "value", "limit", *PLACE_COLUMNS),
        ((a.id, a.quantity, round(a.value, 2), a.limit, *_place(a.sample)) for a in alarms),
    )


def _place(sample: WaterSample) -> list[Cell]:
    return [round(getattr(sample, column), 2) for column in PLACE_COLUMNS]


def _tds_ppm(sample: WaterSample) -> float:
    return np.nan if sample.tds is None or sample.tds.saturated else sample.tds.ppm


def _readings(samples: Sequence[WaterSample]) -> dict[str, list[float]]:
    """Of each quantity that was measured at all."""
    readings = {
        "temperature_c": [sample.temperature_c for sample in samples],
        "tds_ppm": [_tds_ppm(sample) for sample in samples],
    }
    return {name: values for name, values in readings.items() if np.isfinite(values).any()}


def _saturated(samples: Sequence[WaterSample]) -> bool:
    return any(sample.tds and sample.tds.saturated for sample in samples)
