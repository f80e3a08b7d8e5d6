"""Where warm water lies over cold, from a profile of temperatures."""

from collections.abc import Sequence

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.fish import Thermocline, WaterSample

MIN_STEP_C = 1.0  # twice the thermometer's stated accuracy; less is mixed water
MIN_PROFILE_SAMPLES = 20
THICKNESSES_M = np.geomspace(0.1, 6.4, 13)
CANDIDATE_DEPTHS = 150


def find_thermocline(samples: Sequence[WaterSample]) -> Thermocline | None:
    """The smooth step that best fits temperature against depth; None if the profile spans none."""
    if len(samples) < MIN_PROFILE_SAMPLES:
        return None
    depth_m = np.array([sample.depth_m for sample in samples])
    water_c = np.array([sample.temperature_c for sample in samples])
    middle_m, thickness_m = _best_step(depth_m, water_c)
    half_step_c, mean_c = np.polyfit(_step(depth_m - middle_m, thickness_m), water_c, 1)
    top_m, bottom_m = middle_m - thickness_m / 2, middle_m + thickness_m / 2
    spanned = depth_m.min() < top_m and bottom_m < depth_m.max()
    if not spanned or 2 * abs(half_step_c) < MIN_STEP_C:
        return None
    return Thermocline(middle_m, float(mean_c - half_step_c), float(mean_c + half_step_c))


def _best_step(depth_m: Floats, water_c: Floats) -> tuple[float, float]:
    """The middle and thickness of the step that explains the most of the temperature's variance."""
    middles_m = np.linspace(depth_m.min(), depth_m.max(), CANDIDATE_DEPTHS)
    fits = []
    for thickness_m in THICKNESSES_M:
        steps = _step(depth_m - middles_m[:, None], thickness_m)
        centred = steps - steps.mean(axis=1, keepdims=True)
        explained = (centred @ water_c) ** 2 / (centred**2).sum(axis=1)
        fits.append((explained.max(), middles_m[explained.argmax()], thickness_m))
    _, middle_m, thickness_m = max(fits)
    return float(middle_m), float(thickness_m)


def _step(below_middle_m: Floats, thickness_m: float) -> Floats:
    """From -1 in the upper layer to 1 in the lower."""
    return np.tanh(2 * below_middle_m / thickness_m)
