"""How well the fish kept the depths, headings and speeds that it wanted, by ground truth."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.fish import FishCommand
from aquatwin.core.frames import wrap_angle
from aquatwin.reporting.recording.recorded_run import RecordedRun

SETTLED_M = 0.02
RECOVERED_M = 0.05  # the paper's accuracy
MINUTE_S = 60.0
NO_HEADING_RAD = 100.0  # stands for NaN, which would differ even from itself


def depth_metrics(
    run: RecordedRun, disturbances_s: Sequence[float], settling_s: float
) -> dict[str, float]:
    """The worst of each figure, over the stretches from one change or disturbance to the next.

    If none of them lasts for `settling_s`, the depth error is that at their ends.
    """
    wanted_m = run.value("wanted_depth_m")
    error_m = run.truth["depth_m"] - wanted_m
    events_so_far = np.searchsorted(sorted(disturbances_s), run.time_s, side="right").astype(float)
    settling, overshoot, recovery, errors, last_errors, reversals = [], [], [], [], [], []
    for span in _stretches(wanted_m, np.nan_to_num(run.value("wanted_speed_m_s")), events_so_far):
        time_s, off_m = run.time_s[span] - run.time_s[span.start], error_m[span]
        last_errors.append(abs(off_m[-1]))
        if span.start == 0 or wanted_m[span.start] != wanted_m[span.start - 1]:
            settling.append(_time_to_stay_within(SETTLED_M, time_s, off_m))
            overshoot.append(max(0.0, (-np.sign(off_m[0]) * off_m).max()))
        else:
            recovery.append(_time_to_stay_within(RECOVERED_M, time_s, off_m))
        if (settled := time_s >= settling_s).any():
            errors.append(np.abs(off_m[settled]).max())
            fill_ml = run.truth["syringes_ml"][span]
            reversals.append(_most_reversals_in_a_minute(time_s[settled], fill_ml[settled]))
    return {
        "depth_error_max_m": _worst(errors or last_errors),
        "depth_settling_s": _worst(settling),
        "depth_overshoot_m": _worst(overshoot),
        "reversals_per_min": _worst(reversals),
    } | ({"depth_recovery_s": _worst(recovery)} if recovery else {})


def swimming_metrics(run: RecordedRun, turning_s: float) -> dict[str, float]:
    """Over each leg from `turning_s` on. If it swims no leg for so long, from halfway."""
    wanted_rad, wanted_m_s = run.value("wanted_heading_rad"), run.value("wanted_speed_m_s")
    on_a_leg = ~np.isnan(run.value("wanted_depth_m"))  # and not waiting or surfacing
    wanted_m_s = np.where(on_a_leg, wanted_m_s, np.nan)
    speeds, speed_errors, heading_errors, rests = [], [], [], []
    legs = list(_stretches(wanted_m_s, np.nan_to_num(wanted_rad, nan=NO_HEADING_RAD)))
    swum_s = [np.ptp(run.time_s[span]) for span in legs if wanted_m_s[span.start] > 0]
    if swum_s and max(swum_s) <= turning_s:
        turning_s = max(swum_s) / 2
    for span in legs:
        turned = int(np.searchsorted(run.time_s, run.time_s[span.start] + turning_s))
        steady = slice(turned, span.stop)
        if steady.start >= steady.stop - 1:
            continue
        if wanted_m_s[span.start] == 0:
            rests.append(abs(run.truth["speed_m_s"][span.stop - 1]))
            continue
        speeds.append(run.truth["speed_m_s"][steady].mean())
        speed_errors.append(abs(speeds[-1] - wanted_m_s[span.start]))
        command = run.commands[steady.start]
        beat_hz = isinstance(command, FishCommand) and command.gait.frequency_hz
        if beat_hz and not np.isnan(wanted_rad[span.start]):
            error_rad = wrap_angle(run.truth["heading_rad"][steady] - wanted_rad[steady])
            means_rad = beat_means(run.time_s[steady], error_rad, 1 / beat_hz)
            heading_errors += np.degrees(np.abs(means_rad)).tolist()
    return {
        "speed_m_s": float(np.mean(speeds)) if speeds else math.nan,
        "speed_error_max_m_s": _worst(speed_errors),
        "heading_error_max_deg": _worst(heading_errors),
        "rest_speed_m_s": _worst(rests),
    }


def beat_means(time_s: Floats, values: Floats, beat_s: float) -> Floats:
    """The mean over the beat that ends at each tick, from the first whole beat on."""
    area = np.concatenate([[0.0], np.cumsum(np.diff(time_s) * (values[1:] + values[:-1]) / 2)])
    means = (area - np.interp(time_s - beat_s, time_s, area)) / beat_s
    whole: Floats = means[time_s >= time_s[0] + beat_s]
    return whole


def _stretches(first: Floats, *others: Floats) -> Iterator[slice]:
    """The runs of ticks in which no column changes, and the first is not NaN."""
    changes = np.flatnonzero((np.diff([first, *others]) != 0).any(axis=0)) + 1
    for start, stop in pairwise([0, *changes.tolist(), len(first)]):
        if not np.isnan(first[start]):
            yield slice(start, stop)


def _time_to_stay_within(band_m: float, time_s: Floats, error_m: Floats) -> float:
    """NaN if the stretch ends outside the band."""
    outside = np.abs(error_m) > band_m
    return math.nan if outside[-1] else float(time_s[outside].max(initial=0.0))


def _most_reversals_in_a_minute(time_s: Floats, fill_ml: Floats) -> float:
    flow = np.sign(np.diff(fill_ml))
    moves_s, ways = time_s[1:][flow != 0], flow[flow != 0]
    reversals_s = moves_s[1:][np.diff(ways) != 0]
    counts = np.searchsorted(reversals_s, reversals_s + MINUTE_S) - np.arange(len(reversals_s))
    return float(counts.max(initial=0))


def _worst(values: Iterable[float]) -> float:
    """NaN, which misses any bound, if one of them is NaN or there are none."""
    return float(np.max(list(values) or [math.nan]))
