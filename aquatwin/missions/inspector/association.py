"""Data association: the one test of whether two finds may be the same defect."""

import math
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.pen import PenLayout, short_way_m

GATE = 3.0  # the Mahalanobis distance within which two estimates may be of one thing
# The standard deviation of a defect's centre, as a share of its size. A part tells less.
WHOLE_SIGMA, PART_SIGMA = 0.2, 0.45
LOG_SIZE_SIGMA = 0.3
# Dead reckoning along a net: its error within one pass, how fast that grows, and where it stops.
# Depth is measured, and a lap of a pen closes, so neither grows without bound.
PASS_SIGMA_M, DRIFT_M_S, MAX_DRIFT_M = 0.04, 0.018, 0.13
LAP_DRIFT_M, LAP_DRIFT_SHARE = 0.27, 0.0033  # along a pen: whichever is the more


class Estimate(NamedTuple):
    """A defect's centre and size, in the pixels of a frame or in metres on the net."""

    centre: Floats
    variance: Floats  # the diagonal of the centre's covariance
    size: float  # its longer side
    whole: bool  # otherwise its size is only a lower bound

    @classmethod
    def measured(cls, centre: Floats, size: float, whole: bool) -> Self:
        sigma = size * (WHOLE_SIGMA if whole else PART_SIGMA)
        return cls(centre, np.full(2, sigma**2), size, whole)

    def widened(self, sigma: float | Floats) -> Self:
        return self._replace(variance=self.variance + np.square(sigma))


def mahalanobis(one: Estimate, other: Estimate, pen: PenLayout | None = None) -> float:
    """Over the centre and the logarithm of the size. Places on a `pen` repeat every lap."""
    innovation = other.centre - one.centre
    if pen is not None:
        innovation[0] = short_way_m(innovation[0], pen.circumference_m)
    smaller, larger = (one, other) if one.size < other.size else (other, one)
    growth = math.log(larger.size / smaller.size) if smaller.whole else 0.0
    squared = innovation**2 @ (1 / (one.variance + other.variance))
    return math.sqrt(squared + (growth / LOG_SIZE_SIGMA) ** 2 / 2)


def drift_sigma_m(elapsed_s: float, pen: PenLayout | None) -> Floats:
    """How far two places seen this long apart disagree, along the net and down it."""
    along_m = max(LAP_DRIFT_M, LAP_DRIFT_SHARE * pen.circumference_m) if pen else MAX_DRIFT_M
    return np.minimum(PASS_SIGMA_M + DRIFT_M_S * abs(elapsed_s), (along_m, MAX_DRIFT_M))
