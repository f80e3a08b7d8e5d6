"""Noticing a camera that sends one picture over and over, with fresh time stamps."""

import math
from collections import deque

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.safety.limits import MAX_AGE_S

# Grey levels between neighbouring samples. Compression can hold a live picture of darkness or of
# open water quite still, and no mission steers by one.
MIN_DETAIL = 2.0
_SAMPLED = np.s_[::8, ::8]


class FreezeWatch:
    """A detector of frozen video. Only exact repeats count, as a live sensor has noise.

    A camera is frozen once it has sent nothing but its last few `pictures` for `timeout_s`.
    """

    def __init__(self, timeout_s: float = MAX_AGE_S, pictures: int = 1) -> None:
        self._timeout_s = timeout_s
        self._recent: deque[bytes] = deque(maxlen=pictures)
        self._changed_s = -math.inf

    def is_frozen(self, frame: Reading[Image]) -> bool:
        """Call this with the newest frame, as often as frames come."""
        samples = frame.value[_SAMPLED]
        if (picture := samples.tobytes()) not in self._recent:
            self._recent.append(picture)
            self._changed_s = frame.time_s
        return frame.time_s - self._changed_s > self._timeout_s and _detail(samples) > MIN_DETAIL


def _detail(samples: Image) -> float:
    return float(np.abs(np.diff(samples.astype(float), axis=1)).mean())
