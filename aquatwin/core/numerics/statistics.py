"""Many values summed up in one."""

import math

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats


def rms(values: Floats) -> float:
    """The root of the mean square; NaN if there are no values."""
    return float(np.sqrt(np.mean(values**2))) if len(values) else math.nan


def quantile(values: NDArray[np.floating], share: float) -> Floats:
    """Along the first axis, by rank. On few values it is far faster than NumPy's."""
    return np.asarray(np.sort(values, axis=0)[round(share * (len(values) - 1))], np.float64)
