"""Inputs of any size that are quick to make. Each goes in a new folder."""

import math
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from aquatwin.core.pen import PenLayout
from aquatwin.core.storage.tables import write_table
from aquatwin.reporting.fishway.manual import MANUAL_FILE
from aquatwin.reporting.net.maps.stored import store_map
from aquatwin.workflows.count.store import Store
from benchmarks.speed.season import season
from tests.reporting.net.pens import surveyed

PEN_ASPECT = 10  # the circumference over the depth
M2_PER_DEFECT = 20
LOG_RATE_HZ, PULSE_S = 10, 2


def checked_season(folder: Path, passages: int) -> None:
    """With a manual count that agrees."""
    with Store(season(folder, passages)) as store:
        count = store.count()
    rows = ((count.clock.spoken(x.time_s), x.direction) for x in count.entries)
    write_table(folder / MANUAL_FILE, ("time", "direction"), rows)


def two_surveys(folder: Path, area_m2: int) -> None:
    """A quarter of the defects are only in the earlier one, and a quarter only in the later."""
    depth_m, count = math.sqrt(area_m2 / PEN_ASPECT), area_m2 // M2_PER_DEFECT
    pen = PenLayout(circumference_m=PEN_ASPECT * depth_m, depth_m=depth_m)
    defects = np.random.default_rng(0).uniform((0, 0, 50), (360, depth_m, 200), (count, 3)).tolist()
    for name, found in (("earlier", defects[: 3 * count // 4]), ("later", defects[count // 4 :])):
        (folder / name).mkdir(parents=True)
        survey = surveyed(pen, found)
        store_map(folder / name, survey, pen, survey.grid)


def stick_log(folder: Path, minutes: int) -> None:
    """dive.csv: random pulses on each axis, which the speeds follow with a lag and some noise."""
    rng = np.random.default_rng(0)
    pulses = rng.uniform(-0.5, 0.5, (60 * minutes // PULSE_S, 3))
    sticks = pulses.repeat(PULSE_S * LOG_RATE_HZ, axis=0)
    speeds_m_s = lfilter([0, 0, 0.2], [1, -0.8], sticks, axis=0) + rng.normal(0, 0.01, sticks.shape)
    rows = np.column_stack([np.arange(len(sticks)) / LOG_RATE_HZ, sticks, speeds_m_s]).round(4)
    folder.mkdir()
    columns = "t_s", "cmd_surge", "cmd_sway", "cmd_heave", "u_m_s", "v_m_s", "w_m_s"
    write_table(folder / "dive.csv", columns, rows.tolist())
