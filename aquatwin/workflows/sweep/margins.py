"""The plot of a sweep: each case's figures beside their bounds."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aquatwin.reporting.blocks import Plot
from aquatwin.reporting.glossary import term
from aquatwin.reporting.plots import BLUE, GREY, INK, RED, plot, whole_ticks
from aquatwin.reporting.summary import Expectation

Scores: TypeAlias = Sequence[tuple[float, Expectation]]
"""Each case's value of the varied key, and how one metric fared there."""

COLUMNS = 3
PANEL_HEIGHT_IN = 2.1
TITLE_LETTERS = 30  # across a panel
MARKS = {"met": ("o", BLUE), "missed": ("X", RED)}


def margins_plot(key: str, scores: Mapping[str, Scores]) -> Plot:
    rows, columns = math.ceil(len(scores) / COLUMNS), min(len(scores), COLUMNS)

    def draw(figure: Figure) -> None:
        panels = figure.subplots(rows, columns, sharex=True, squeeze=False).ravel()
        for axes, (metric, own) in zip(panels, scores.items(), strict=False):
            axes.set_xmargin(0.06)
            axes.tick_params(labelbottom=True)
            _draw_metric(axes, metric, own)
        for axes in panels[len(scores) :]:
            axes.remove()
        figure.supxlabel(key, color=GREY, fontsize="medium")

    caption = "Each mark is a case, and a cross is a miss. The dashed lines are the bounds."
    return plot("How near the bounds", draw, rows * PANEL_HEIGHT_IN, caption)


def _draw_metric(axes: Axes, metric: str, scores: Scores) -> None:
    words, unit, scale = term(metric)
    title = f"{words} ({unit.strip()})" if unit else words
    axes.set_title(textwrap.fill(title, TITLE_LETTERS), fontsize="medium", loc="left")
    if not unit and all(e.value == round(e.value) for _, e in scores if e.value):
        whole_ticks(axes.yaxis)
    for status, (marker, colour) in MARKS.items():
        cases = [
            (x, e.value * scale) for x, e in scores if e.status == status and e.value is not None
        ]
        axes.plot(
            *zip(*cases, strict=True), marker=marker, color=colour, linestyle="", markersize=6
        )
    for bound in {bound for _, e in scores for bound in (e.at_least, e.at_most)}:
        if bound is not None:
            axes.axhline(bound * scale, color=INK, linestyle="--", linewidth=1)
