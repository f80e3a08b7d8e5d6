"""How well the motion in a video matches a log's, for every moment at which it could begin.

Two motions show in both: a turn changes the heading and the angle to the net alike, and a descent
changes the depth and slides the net up the picture. Over a bottom those fade, and a third takes
their place: a nod changes the camera's pitch and its angle to the net alike.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import correlate, find_peaks

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.series import Series
from aquatwin.workflows.inspect.dive.log import DiveLog
from aquatwin.workflows.inspect.dive.trajectory import Trajectory

STEP_S = 0.1
AVERAGING_S = 1.0  # the slowest logs hold nothing faster
MAX_FRAME_GAP_S = 0.5  # one unreadable frame is bridged
INDEPENDENT_S = 2.0  # how long a pilot's input lasts; assumed
# Slower than these is a sensor's noise, or the net's own motion.
STILL_RAD_S, STILL_M_S = math.radians(1.0), 0.01
STEEP_RAD = math.radians(50)  # a camera that looks this far from the level faces a bottom


class MotionFit(NamedTuple):
    """One motion in the pictures against the same in the log, at one start or at each."""

    seconds: Floats  # for which both are known
    correlation: Floats
    scale: Floats  # the pictures' motion for each unit of the log's, as a ratio of their spreads
    liveliness: Floats  # the log's motion, as a multiple of stillness

    @property
    def evidence(self) -> Floats:
        """The log-likelihood ratio of a match against none."""
        unexplained = 1 - self.correlation.clip(0, 0.99) ** 2
        return np.asarray(-self.seconds / INDEPENDENT_S / 2 * np.log(unexplained))


class MotionFits(NamedTuple):
    turning: MotionFit
    diving: MotionFit
    nodding: MotionFit


class Peak(NamedTuple):
    start_s: float
    evidence: float


class Match:
    def __init__(self, trajectory: Trajectory, log: DiveLog) -> None:
        video_s = np.arange(0, trajectory.time_s[-1] + STEP_S, STEP_S)
        log_s = np.arange(log.span_s[0], max(log.span_s) + STEP_S, STEP_S)
        depth_m, heading_rad, _, *pitches_rad = log.at(log_s)
        looking_rad = np.nansum(pitches_rad, axis=0)
        steep = np.where(np.abs(looking_rad) > STEEP_RAD, 1.0, np.nan)
        level = np.where(np.isnan(steep), 1.0, np.nan)
        yaw_rad, pitch_rad = (
            _on_grid(trajectory.time_s, angles_rad, video_s)
            for angles_rad in (trajectory.yaw_rad, trajectory.pitch_rad)
        )
        midway_s = trajectory.time_s - np.diff(trajectory.time_s, prepend=0) / 2
        self._starts_s = log_s[0] + STEP_S * np.arange(1 - len(video_s), len(log_s))
        self._fits = MotionFits(
            _fit(_rate(yaw_rad), level * _rate(heading_rad), STILL_RAD_S),
            _fit(
                _on_grid(midway_s, trajectory.down_m_s, video_s), level * _rate(depth_m), STILL_M_S
            ),
            _fit(_rate(pitch_rad), steep * _rate(looking_rad), STILL_RAD_S),
        )

    def peaks(self) -> list[Peak]:
        """The starts that match better than their neighbours, the best first."""
        evidence = np.sum([fit.evidence for fit in self._fits], axis=0)
        found, _ = find_peaks(evidence, distance=INDEPENDENT_S / STEP_S)
        peaks = map(Peak, self._starts_s[found].tolist(), evidence[found].tolist())
        return sorted(peaks, key=lambda peak: -peak.evidence)

    def at(self, start_s: float) -> MotionFits:
        at = np.abs(self._starts_s - start_s).argmin()
        return MotionFits(*(MotionFit(*(part[at] for part in fit)) for fit in self._fits))


def _on_grid(frames_s: Floats, values: Floats, grid_s: Floats) -> Floats:
    return Series(frames_s, values).tidied().at(grid_s, MAX_FRAME_GAP_S)


def _rate(values: Floats) -> Floats:
    padded = np.pad(values, 1, constant_values=np.nan)
    return (padded[2:] - padded[:-2]) / (2 * STEP_S)


def _averaged(rates: Floats) -> Floats:
    reach = round(AVERAGING_S / STEP_S / 2)
    return np.convolve(rates, np.full(2 * reach + 1, 1 / (2 * reach + 1)))[reach:-reach]


def _fit(seen: Floats, logged: Floats, still: float) -> MotionFit:
    """A regression at every lag, over only the moments that both know."""
    seen, logged = _averaged(seen) / still, _averaged(logged) / still

    def total(seen_power: int, logged_power: int) -> Floats:
        in_log, in_video = (
            np.where(np.isnan(rates), 0.0, rates**power)
            for rates, power in ((logged, logged_power), (seen, seen_power))
        )
        return np.asarray(correlate(in_log, in_video))

    count = np.rint(total(0, 0)).clip(min=1)
    seen_mean, logged_mean = total(1, 0) / count, total(0, 1) / count
    covariance = total(1, 1) / count - seen_mean * logged_mean
    # Adding stillness keeps two flat lines from matching.
    seen_variance = total(2, 0) / count - seen_mean**2 + 1
    logged_variance = total(0, 2) / count - logged_mean**2 + 1
    return MotionFit(
        seconds=count * STEP_S,
        correlation=covariance / np.sqrt(seen_variance * logged_variance),
        scale=np.sqrt(seen_variance / logged_variance),
        liveliness=np.sqrt(logged_variance),
    )
