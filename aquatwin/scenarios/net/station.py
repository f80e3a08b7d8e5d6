"""How well a run kept its range and its angle to the net."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.statistics import rms
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.net.truth import first_seen_s

SETTLED_YAW_DEG = 3.0
SETTLED_FOR_S = 3.0
TOP_M = 1.0  # a survey's stand-off is judged apart above this depth, where the waves are strongest


def station_metrics(scenario: NetScenario, run: RecordedRun) -> dict[str, float]:
    wanted_m = run.value("wanted_range_m")
    error_m = run.truth["range_m"] - np.nan_to_num(wanted_m, nan=scenario.mission.standoff_m)
    yaw_deg = np.degrees(run.truth["yaw_rad"])
    seen_s = first_seen_s(run)
    since_seen_s = run.time_s - (math.inf if seen_s is None else seen_s)
    off_range = np.abs(error_m) > scenario.scoring.settled_within_m
    astray = off_range | (np.abs(yaw_deg) > SETTLED_YAW_DEG)
    settled_s = _settling_s(since_seen_s, since_seen_s[astray])
    allowed_s = scenario.scoring.settling_s
    # A run that is over within the time allowed is judged from when it did settle.
    counted = since_seen_s >= (allowed_s if since_seen_s[-1] >= allowed_s else settled_s)
    standoff = {"standoff_rms_m": rms(error_m[counted])}
    if scenario.mission.survey is not None:
        top = run.truth["depth_m"] < TOP_M
        standoff["standoff_rms_m"] = rms(error_m[counted & ~top])
        standoff["standoff_top_rms_m"] = rms(error_m[counted & top])
    return {
        "settling_s": settled_s,
        **standoff,
        "yaw_rms_deg": rms(yaw_deg[counted]),
        "contacts": int(run.truth["contacts"][-1]),
        "nearest_m": float(run.truth["range_m"].min()),
    }


def _settling_s(time_s: Floats, astray_s: Floats) -> float:
    """The start of the first long enough gap between times astray."""
    if time_s[-1] < 0:
        return math.nan
    edges_s = np.concatenate([[0.0], astray_s[astray_s > 0], time_s[-1:]])
    calm = np.flatnonzero(np.diff(edges_s) >= SETTLED_FOR_S)
    return float(edges_s[calm[0]]) if len(calm) else math.nan
