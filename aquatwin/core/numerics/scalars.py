"""Limiting and smoothing one number at a time."""

import math


def clamp(value: float, lowest: float, highest: float) -> float:
    """NaN counts as zero, so that what comes out is always within the limits."""
    return min(max(0.0 if math.isnan(value) else value, lowest), highest)


def within(value: float, limit: float) -> float:
    """The value, held to `limit` either side of zero."""
    return clamp(float(value), -limit, limit)


def smoothing_weight(dt_s: float, smoothing_s: float) -> float:
    """How far a first-order low-pass filter with this time constant moves toward a new value."""
    return dt_s / (dt_s + smoothing_s)
