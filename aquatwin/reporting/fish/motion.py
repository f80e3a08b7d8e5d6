"""How the fish moved, beside what was wanted and what was true."""

from collections.abc import Iterator

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import wrap_angle
from aquatwin.reporting.blocks import Block, Heading
from aquatwin.reporting.plots import Line, time_series
from aquatwin.reporting.recording.recorded_run import RecordedRun


def motion_blocks(run: RecordedRun) -> Iterator[Block]:
    yield Heading("Motion")
    yield time_series("Depth", "Depth (m)", _lines(run, "depth_m"), downward=True)
    if "syringes_ml" in run.truth:
        caption = "Both syringes together. With more water in them, the fish sinks."
        yield time_series("Ballast", "Water taken in (ml)", _lines(run, "syringes_ml"), caption)
    if "wanted_heading_rad" in run.values:
        caption = "The head sways with every beat of the tail."
        yield time_series("Heading", "Heading (°)", _lines(run, "heading_rad"), caption)
        yield time_series("Speed through the water", "Speed (m/s)", _lines(run, "speed_m_s"))


def _lines(run: RecordedRun, name: str) -> list[Line]:
    """The truth steps forward where there is no measurement for it to lie behind."""
    is_measured = name in run.values
    lines = [
        Line("Measured", run.time_s, run.values.get(name, ())),
        Line("True", run.time_s, run.truth.get(name, ()), "truth" if is_measured else "main"),
        Line("Wanted", run.time_s, run.values.get(f"wanted_{name}", ()), "target"),
    ]
    return [line._replace(y=_shown(name, np.asarray(line.y))) for line in lines if np.size(line.y)]


def _shown(name: str, column: Floats) -> Floats:
    """Angles in degrees from -135 to 225, so that no course along a compass point wraps."""
    return np.degrees(wrap_angle(column - np.pi / 4)) + 45 if name.endswith("_rad") else column
