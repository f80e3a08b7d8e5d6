"""The water that was sampled: its alarms, and its readings by depth and by place."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from aquatwin.core.fish import Alarm, Thermocline, WaterSample
from aquatwin.reporting.blocks import (
    Banner,
    Block,
    Content,
    Fact,
    Facts,
    Heading,
    Notice,
    Plot,
    Table,
)
from aquatwin.reporting.fish.samples import LABELS, any_saturated, tds_ppm
from aquatwin.reporting.glossary import term
from aquatwin.reporting.plots import GREY, RED, plot
from aquatwin.reporting.wording import clock, counted

MIN_MAP_M = 2.0  # a smaller spread of places is one place
MIN_SPANS = {"temperature_c": 1.0, "tds_ppm": 50.0}  # or noise would look like a plume
SATURATED = (
    "The TDS probe saturated: it is made for fresh water, and this water is saltier than it can "
    "read. Those samples have no TDS value, and an alarm's value is only a lower bound."
)


def water_banner(samples: Sequence[WaterSample], alarms: Sequence[Alarm], finished: bool) -> Banner:
    detail = f"{counted(len(samples), 'sample')}, down to {max(s.depth_m for s in samples):.1f} m."
    if alarms:
        return Banner("bad", counted(len(alarms), "water alarm"), detail)
    if not finished:
        return Banner("warning", "No alarm in the part that was done", detail)
    if any_saturated(samples):
        return Banner("warning", "Temperature within limits; dissolved solids unknown", detail)
    return Banner("good", "The water was within its limits", detail)


def water_blocks(
    samples: Sequence[WaterSample], alarms: Sequence[Alarm], thermoclines: Sequence[Thermocline]
) -> Iterator[Block]:
    yield Heading("Water")
    if any_saturated(samples):
        yield Notice(SATURATED)
    for layer in thermoclines:
        yield Facts(
            [
                Fact("Thermocline", f"{layer.depth_m:.2f} m deep"),
                Fact("Above it", f"{layer.above_c:.1f} °C"),
                Fact("Below it", f"{layer.below_c:.1f} °C"),
            ]
        )
    columns = ("No.", "What", "Worst", "Limit", "Time", "Depth", "From the start")
    yield Table(columns, [_alarm_row(alarm) for alarm in alarms], "Alarms")
    yield _profiles(samples, thermoclines)
    if np.ptp([_map_place(s) for s in samples], axis=0).max() > MIN_MAP_M:
        # A profile is all at one place, and its range of values would drown the transects'.
        swum = [new for old, new in pairwise(samples) if _map_place(old) != _map_place(new)]
        yield _maps(swum, alarms)


def _alarm_row(alarm: Alarm) -> tuple[Content, ...]:
    quantity, sample = term(alarm.quantity), alarm.sample
    is_bound = alarm.quantity == "tds_ppm" and any_saturated([sample])
    return (
        alarm.id,
        quantity.words,
        f"{'over ' if is_bound else ''}{quantity.figure(alarm.value)}",
        quantity.figure(alarm.limit),
        clock(sample.time_s),
        f"{sample.depth_m:.1f} m",
        f"{sample.north_m:z.1f} m north, {sample.east_m:z.1f} m east",
    )


def _profiles(samples: Sequence[WaterSample], thermoclines: Sequence[Thermocline]) -> Plot:
    def draw(figure: Figure) -> None:
        readings = _readings(samples)
        (panels,) = figure.subplots(1, len(readings), sharey=True, squeeze=False)
        for axes, (quantity, values) in zip(panels, readings.items(), strict=True):
            axes.plot(values, [s.depth_m for s in samples], ".", markersize=3, rasterized=True)
            axes.set_xlabel(LABELS[quantity])
            axes.update_datalim([(x, 0) for x in _range(quantity, values)])
            axes.autoscale()
            for thermocline in thermoclines:
                axes.axhline(thermocline.depth_m, color=GREY, linestyle="--", linewidth=1)
        panels[0].set_ylabel("Depth (m)")
        panels[0].invert_yaxis()

    caption = "The thermometer lags, so readings are a little off where the temperature changes."
    caption += " The dashed line is the thermocline." if thermoclines else ""
    return plot("By depth", draw, height_in=3.4, caption=caption)


def _maps(samples: Sequence[WaterSample], alarms: Sequence[Alarm]) -> Plot:
    def draw(figure: Figure) -> None:
        readings = _readings(samples)
        (panels,) = figure.subplots(1, len(readings), squeeze=False)
        east_m, north_m = zip(*map(_map_place, samples), strict=True)
        for axes, (quantity, values) in zip(panels, readings.items(), strict=True):
            dots = axes.scatter(east_m, north_m, c=values, s=14, rasterized=True)
            dots.set_clim(_range(quantity, values))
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
    return plot("By place, while swimming", draw, height_in=3.8, caption=caption)


def _map_place(sample: WaterSample) -> tuple[float, float]:
    return sample.east_m, sample.north_m


def _range(quantity: str, values: Sequence[float]) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = max(MIN_SPANS[quantity] - (high - low), 0.0) / 2
    return low - margin, high + margin


def _readings(samples: Sequence[WaterSample]) -> dict[str, list[float]]:
    """Of each quantity that was measured at all."""
    readings = {
        "temperature_c": [sample.temperature_c for sample in samples],
        "tds_ppm": [tds_ppm(sample) for sample in samples],
    }
    return {name: values for name, values in readings.items() if np.isfinite(values).any()}
