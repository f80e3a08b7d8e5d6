"""An estimator and a controller of your own. `own_code.toml` puts them in a scenario."""

from collections import deque
from dataclasses import replace
from statistics import median

import numpy as np

from aquatwin import CameraModel, Floats, Image, MeshEstimator, NetPose


class MedianRange:
    """The mesh estimator, with the median of its last few ranges."""

    def __init__(self, camera: CameraModel, mesh_m: float, frames: int) -> None:
        self._estimator = MeshEstimator(camera, mesh_m)
        self._ranges_m: deque[float] = deque(maxlen=frames)

    def estimate(self, image: Image) -> NetPose | None:
        pose = self._estimator.estimate(image)
        if pose is None:
            return None
        self._ranges_m.append(pose.range_m)
        return replace(pose, range_m=median(self._ranges_m))


class SoftSpring:
    """A spring that saturates smoothly, and a damper. Axes: surge, sway, heave, yaw."""

    def __init__(self, stiffness: list[float], damping: list[float], limit: float) -> None:
        self._stiffness, self._damping, self._limit = np.array(stiffness), np.array(damping), limit
        self._last_errors = np.full(4, np.nan)

    def update(self, errors: Floats, dt_s: float) -> Floats:
        rates = np.nan_to_num((errors - self._last_errors) / dt_s) if dt_s > 0 else np.zeros(4)
        self._last_errors = errors
        spring = self._limit * np.tanh(self._stiffness * errors / self._limit)
        return np.nan_to_num(spring + self._damping * rates)  # NaN is "not measured": no thrust
