"""Range, yaw and pitch from the cells of a mesh whose bar length is known.

On a plane with unit normal n, a cell seen along the ray r (scaled to z = 1) has an apparent area
proportional to (n . r)^3. The cube root of that area is therefore linear in r, with the normal as
its coefficients, whatever the cell's shape and the camera's roll. A net shears freely but its bars
hardly stretch, so their length, laid back onto that plane, gives the range.
"""

import math
import statistics
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPose
from aquatwin.perception.mesh.reading import MeshReading, read_mesh

MIN_PATCHES = 6  # twice the plane's unknowns, so that the residual means something
MAX_TILT_ERROR_RAD = math.radians(5)  # one standard error; confidence falls to zero here
MAX_TILT_RAD = math.radians(50)  # beyond this, the net's nearest point is far outside the picture
MAX_BAR_RATIO = 1.3  # taking a diagonal for a bar makes it 1.41, and a harmonic 2
# For a quarter of the patches. Very near, where the mesh's own period is too long for any patch,
# a harmonic of it can be read instead, with a prominence of up to 8.
MIN_PROMINENCE = 10.0
CLEAR_PROMINENCE = 50.0  # above this, crooked twine limits a patch's accuracy more than noise does
MIN_SPREAD = 0.002  # of the residuals, as a share: no net is more regular than this
REWEIGHTINGS = 4

_SIGMA_PER_MEDIAN = 1.48  # for the absolute values of normal errors
_OUTLIER_SIGMAS = 2.5  # the residual at which a patch counts for a quarter
_RIDGE = 1e-9 * np.eye(3)  # turns patches that lie in one line into a large error, not a failure


class _Plane(NamedTuple):
    normal: Floats
    tilt_error_rad: float
    weights: Floats  # how far each patch was believed


class MeshEstimator:
    """The pose of a net whose bars are `mesh_m` long, knot to knot."""

    def __init__(self, camera: CameraModel, mesh_m: float) -> None:
        self._camera = camera
        self._mesh_m = mesh_m

    def estimate(self, image: Image) -> NetPose | None:
        return self.pose_from(read_mesh(image))

    def pose_from(self, reading: MeshReading) -> NetPose | None:
        """The same as `estimate`, for a picture that has been read already."""
        if not _is_measurable(reading):
            return None
        camera = self._camera.resized(reading.width, reading.height)
        centres, halves = reading.centres_px[:, None], reading.bars_px / 2
        ends = camera.rays(np.stack([centres - halves, centres + halves])).reshape(2, -1, 2, 3)
        rays, bars = ends.mean(axis=(0, 2)), ends[1] - ends[0]
        sizes = np.cbrt(np.abs(np.linalg.det(bars[..., :2])))
        plane = _fit_plane(rays, sizes, 1 / (1 + CLEAR_PROMINENCE / reading.prominence))
        x, y, z = plane.normal.tolist()
        if plane.tilt_error_rad > MAX_TILT_ERROR_RAD or z < math.cos(MAX_TILT_RAD):
            return None
        on_plane = ends / (ends @ plane.normal)[..., None]  # as if it were 1 m away
        bar_m = _bar_length(on_plane[1] - on_plane[0], plane.weights)
        if bar_m is None:
            return None
        confidence = 1 - plane.tilt_error_rad / MAX_TILT_ERROR_RAD
        return NetPose(self._mesh_m / bar_m, -math.asin(x), math.atan2(y, z), confidence)


def _is_measurable(reading: MeshReading) -> bool:
    clear = int(np.count_nonzero(reading.prominence >= MIN_PROMINENCE))
    return len(reading.centres_px) >= MIN_PATCHES and clear >= len(reading.centres_px) / 4


def _fit_plane(rays: Floats, sizes: Floats, trust: Floats) -> _Plane:
    """Least squares on relative errors, reweighted to shed ropes, holes and folds."""
    rows, weights = rays / sizes[:, None], trust
    for _ in range(REWEIGHTINGS):
        covariance = np.linalg.inv((rows.T * weights) @ rows + _RIDGE)
        slopes = covariance @ (weights @ rows)
        residuals = rows @ slopes - 1
        spread = max(_SIGMA_PER_MEDIAN * statistics.median(np.abs(residuals).tolist()), MIN_SPREAD)
        weights = trust / (1 + (residuals / (_OUTLIER_SIGMAS * spread)) ** 2) ** 2
    length = float(np.linalg.norm(slopes))
    tilt_error = spread * math.sqrt(covariance[0, 0] + covariance[1, 1]) / length
    return _Plane(slopes / length, tilt_error, weights)


def _bar_length(sides: Floats, weights: Floats) -> float | None:
    """The mean bar of N cells (N x 2 x 3); None unless most of them have bars of equal length."""
    first, second = sides[:, 0], sides[:, 1]
    lengths = np.linalg.norm([first, second, first - second, first + second], axis=2)
    short, long = np.sort(lengths[:2], axis=0)
    # Where one family of twine is all but invisible, the knots stand in for it and make one side
    # a diagonal of the cell. The true bar then joins the ends of the two sides.
    other = np.where(long < MAX_BAR_RATIO * short, long, lengths[2:].min(axis=0))
    equal = np.abs(np.log(other / short)) < math.log(MAX_BAR_RATIO)
    if weights[equal].sum() < weights.sum() / 2:
        return None
    return math.exp(np.average(np.log(short * other)[equal], weights=weights[equal]) / 2)
