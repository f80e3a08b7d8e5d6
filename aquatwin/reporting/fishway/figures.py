"""The plots of a count. Upstream is drawn up, downstream down, and a gap is a grey band."""

from collections.abc import Sequence
from datetime import UTC

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from aquatwin.core.passages import DIRECTIONS
from aquatwin.reporting.blocks import Plot
from aquatwin.reporting.fishway.clock import HOUR_S
from aquatwin.reporting.fishway.count import Count, Period, Tally
from aquatwin.reporting.plots import AMBER, BLUE, GREY, plot, whole_ticks
from aquatwin.reporting.wording import clock

DAY_S = 24 * HOUR_S
SHORT_HOURS = 4  # a count this short is drawn fish by fish
MIN_SPAN_S = 3  # so that the ticks are whole seconds
RECENT_HOURS = 7 * 24
LEAST_REACH = 1  # in fish, up and down: a count that goes only one way still shows both


def figures(count: Count) -> list[Plot]:
    if len(count.hours) <= SHORT_HOURS:
        return [_running_totals(count)]
    title = "By hour" if len(count.hours) <= RECENT_HOURS else "By hour, in the last week"
    plots = [_over_time(title, count.hours[-RECENT_HOURS:], count)]
    if len(count.days) > 2:
        plots = [_over_time("By day", count.days, count), *plots, _by_time_of_day(count)]
    return plots


def _running_totals(count: Count) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        first_s, last_s = count.span_s
        for direction, sign, colour in zip(DIRECTIONS, (1, -1), (BLUE, AMBER), strict=True):
            times_s = [entry.time_s for entry in count.entries if entry.direction == direction]
            edges = _days([first_s, *times_s, last_s])
            totals = sign * np.arange(len(times_s) + 1)
            axes.stairs(
                totals,
                edges,
                baseline=None,
                color=colour,
                linewidth=1.6,
                label=direction.capitalize(),
            )
        _time_axis(axes, count, first_s, max(last_s, first_s + MIN_SPAN_S))
        _label(figure, axes, "Fish so far")

    return plot("As they passed", draw)


def _over_time(title: str, periods: Sequence[Period], count: Count) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        edges_s = [period.start_s for period in periods] + [periods[-1].end_s]
        _bars(axes, _days(edges_s), [Tally.of(period.entries) for period in periods])
        _time_axis(axes, count, edges_s[0], edges_s[-1])
        _label(figure, axes, "Fish")

    return plot(title, draw)


def _by_time_of_day(count: Count) -> Plot:
    fish, observed_h = np.zeros((24, 2)), np.zeros((24, 1))
    for hour in count.hours:
        of_day = count.clock.local(hour.start_s).hour
        fish[of_day] += Tally.of(hour.entries)
        observed_h[of_day] += hour.observed_s / HOUR_S

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _bars(axes, np.arange(25), fish / np.where(observed_h > 0, observed_h, np.nan))
        axes.set(xlabel="Hour of the day", xticks=range(0, 25, 3))
        _label(figure, axes, "Fish an hour")

    return plot("By time of day", draw, caption="For each hour observed, so gaps do not lower it.")


def _bars(axes: Axes, edges: ArrayLike, tallies: ArrayLike) -> None:
    up, down = np.transpose(tallies)
    axes.stairs(up, edges, fill=True, color=BLUE, label="Upstream")
    axes.stairs(-down, edges, fill=True, color=AMBER, label="Downstream")


def _days(times_s: Sequence[float]) -> list[float]:
    """As Matplotlib counts time."""
    return [time_s / DAY_S for time_s in times_s]


def _time_axis(axes: Axes, count: Count, first_s: float, last_s: float) -> None:
    ends = [_days(gap[:2]) for gap in count.gaps if gap.end_s > first_s]
    if ends:
        bands = [(start, end - start) for start, end in ends]
        shade = axes.broken_barh(bands, (0, 1), transform=axes.get_xaxis_transform(), zorder=0)
        shade.set(color=GREY, alpha=0.25, linewidth=0, label="Camera down or blind")
    axes.set_xlim(*_days((first_s, last_s)))
    if zone := count.clock.zone:
        axes.xaxis_date(zone)
    else:
        ticks = AutoDateLocator(UTC, minticks=2, maxticks=9)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(ticks)
        axes.xaxis.set_major_formatter(lambda days, _: clock(round(days * DAY_S)))
        axes.set_xlabel("Time from the start")


def _label(figure: Figure, axes: Axes, y_label: str) -> None:
    whole_ticks(axes.yaxis)
    axes.yaxis.set_major_formatter(lambda fish, _: f"{abs(fish):g}")
    axes.set_ylabel(y_label)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.update_datalim([(0, -LEAST_REACH), (0, LEAST_REACH)], updatex=False)
    axes.autoscale(axis="y")
    figure.legend(loc="outside upper left", ncols=3)
