"""Plots for pages, all in one style."""

import io
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from aquatwin.core.arrays import Floats
from aquatwin.reporting.blocks import Plot, data_url

# The same colours as in templates/page.css.
INK = "#16282f"
GREY = "#5c6f77"
RULE = "#dde5e8"
BLUE = "#0b6e99"
GREEN = "#1d7a55"
AMBER = "#e0a030"
RED = "#c0352b"
VIOLET = "#7a55a3"
PALE = "#b4bfc4"

WIDTH_IN = 9.0
MAX_POINTS = 2000  # of a line: two for each pixel across the page

_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.labelcolor": GREY,
    "axes.prop_cycle": cycler(color=[BLUE, AMBER, GREEN, VIOLET, RED, GREY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.xmargin": 0.01,
    "date.converter": "concise",
    "figure.constrained_layout.wspace": 0.06,
    "font.size": 10.5,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3,
    "svg.hashsalt": "aquatwin",  # the same plot gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a user's label is only a dollar sign
    "xtick.color": RULE,
    "xtick.labelcolor": GREY,
    "ytick.color": RULE,
    "ytick.labelcolor": GREY,
}
# Lines differ in more than colour, for a black-and-white printer. The truth is a broad pale track,
# so that a measurement shows where it lies on top.
_ROLE_STYLES: dict[str, dict[str, Any]] = {
    "truth": {"color": PALE, "linewidth": 3.5, "zorder": 1.8},
    "target": {"color": INK, "linewidth": 1.0, "linestyle": "--"},
}
_MAIN_DASHES = ("-", "-.", ":")


class Line(NamedTuple):
    """One series of a plot. NaN leaves a gap."""

    label: str
    x: ArrayLike
    y: ArrayLike
    role: Literal["main", "truth", "target"] = "main"


def plot(
    title: str, draw: Callable[[Figure], object], height_in: float = 2.4, caption: str = ""
) -> Plot:
    """Whatever `draw` puts on an empty figure as wide as the page."""
    svg = io.BytesIO()
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(WIDTH_IN, height_in), layout="constrained")
        draw(figure)
        # Laying out can change the ticks and push a label off the edge, hence the tight box.
        figure.savefig(svg, format="svg", dpi=150, bbox_inches="tight", metadata={"Date": None})
    return Plot(data_url("image/svg+xml", svg.getvalue()), title, caption)


def time_series(
    title: str,
    y_label: str,
    lines: Sequence[Line],
    caption: str = "",
    x_label: str = "Time (s)",
    downward: bool = False,
) -> Plot:
    """Lines over a shared axis. `downward` turns the other axis over, as for a depth."""

    def draw(figure: Figure) -> None:
        axes, dashes = figure.subplots(), itertools.cycle(_MAIN_DASHES)
        for line in lines:
            x, y = thinned(np.asarray(line.x, dtype=float), np.asarray(line.y, dtype=float))
            style = _ROLE_STYLES.get(line.role) or {"linestyle": next(dashes)}
            dots = _isolated(y)
            axes.plot(x, y, label=line.label, marker="o" if dots else "", markevery=dots, **style)
            # Left to itself, the axis would hide a stretch of unknowns at either end.
            axes.update_datalim(np.column_stack([x, np.zeros_like(x)]), updatey=False)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.yaxis.set_inverted(downward)
        if all(np.asarray(line.x).dtype.kind == "i" for line in lines):
            whole_ticks(axes.xaxis)
        if len(lines) > 1:
            figure.legend(loc="outside upper left", ncols=min(len(lines), 4))

    return plot(title, draw, caption=caption)


def whole_ticks(axis: Axis) -> None:
    """For an axis that counts."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A long line cut down to the lowest and highest value of each stretch, so peaks survive."""
    if len(x) <= MAX_POINTS:
        return x, y
    starts = np.linspace(0, len(x), MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return np.repeat(x[starts], 2), extremes.ravel()


def _isolated(y: Floats) -> list[int]:
    """The values with a gap on both sides, which a line alone would not show."""
    known = np.pad(np.isfinite(y), 1)
    return [int(i) for i in np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:])]
