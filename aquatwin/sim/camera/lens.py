"""Between pixels and rays, and the coarse grid on which smooth quantities are worked out."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera.settings import CameraSettings

# Between nodes this far apart, a net 35 degrees off is drawn within 0.03 px of its true place. The
# error goes with the spacing squared over the focal length, so a longer lens allows more.
NODE_SPACING_PX, NODE_FOCAL_LENGTH_PX = 8, 440
NEAREST_M = 0.02  # nothing nearer is drawn

SHARPEST_PX = 0.5  # standard deviation of a good lens and its pixels together (assumed)
APERTURE_M = 0.0005  # standard deviation of the pupil (assumed)
FOCUS_M = 1.0
# Light that is scattered only slightly still arrives, but spread. The spread grows with the number
# of scatterings on the way (Ismiroglou et al., ICCV workshops 2025); its size is assumed.
SPREAD_PER_SCATTERING_RAD = 0.0014


class Widened(NamedTuple):
    """Fields on the nodes, interpolated across to every pixel's column."""

    fields: Floats32  # N x rows of nodes x columns, from one block before the picture
    spacing_px: int


class Lens:
    """A camera's rays, on a coarse grid of nodes.

    Nodes lie at the centres of square blocks of pixels, and one block past each edge.
    """

    def __init__(self, settings: CameraSettings) -> None:
        self.model = settings.model
        self.exposure_s = settings.exposure_s
        wider = math.sqrt(max(self.model.fx / NODE_FOCAL_LENGTH_PX, 1))
        self.spacing_px = spacing_px = NODE_SPACING_PX * round(wider)
        x, y = (
            (np.arange(math.ceil(side / spacing_px) + 2) - 0.5) * spacing_px - 0.5
            for side in (settings.width, settings.height)
        )
        rays = self.model.rays(np.dstack(np.meshgrid(x, y)))
        self.node_rays = rays.reshape(len(y), len(x), 3)
        self.node_directions = self.node_rays / np.linalg.norm(self.node_rays, axis=-1)[..., None]
        self.widest = float(np.hypot(rays[:, 0], rays[:, 1]).max())  # tangent, from the axis

    def project(self, points_camera_m: Floats) -> Floats:
        """The pixels of N x 3 points, however far outside the picture they lie."""
        flat = points_camera_m[:, :2] / np.maximum(points_camera_m[:, 2:], NEAREST_M)
        centre = np.array([self.model.cx, self.model.cy])
        if not any(self.model.distortion):
            return np.asarray(centre + self.model.fx * flat)
        # Past the picture's corners the distortion polynomial may fold back, so go on straight.
        past = np.maximum(np.hypot(flat[:, :1], flat[:, 1:]) / self.widest, 1)
        return np.asarray(centre + (self.model.project(np.hstack([flat, past])) - centre) * past)

    def blur_px(self, range_m: Floats, scattering_per_m: float) -> Floats:
        """The standard deviation of a still point's image."""
        defocus_rad = APERTURE_M * (1 / np.maximum(range_m, NEAREST_M) - 1 / FOCUS_M)
        spread_rad = SPREAD_PER_SCATTERING_RAD * scattering_per_m * range_m
        return np.sqrt(SHARPEST_PX**2 + self.model.fx**2 * (defocus_rad**2 + spread_rad**2))

    def widened(self, fields: Floats32) -> Widened:
        """Fields are N x rows x columns of nodes."""
        count, rows, _ = fields.shape
        wide = cv2.resize(fields.reshape(count * rows, -1), None, fx=self.spacing_px, fy=1)
        return Widened(np.asarray(wide, np.float32).reshape(count, rows, -1), self.spacing_px)

    def fill(self, pictures: Floats32, fields: Floats32) -> None:
        """Interpolate fields on the nodes to every pixel of as many pictures."""
        _fill_pictures(pictures, self.widened(fields))


@inlined
def fill_row(wide: Widened, field: int, y: int, row: Floats32) -> None:
    """One row of pixels of one field."""
    place, first = (y + 0.5) / wide.spacing_px + 0.5, wide.spacing_px
    above, below = (
        wide.fields[field, int(place), first:],
        wide.fields[field, int(place) + 1, first:],
    )
    share = np.float32(place - int(place))
    for x in range(len(row)):
        row[x] = above[x] + (below[x] - above[x]) * share


@kernel
def _fill_pictures(pictures: Floats32, wide: Widened) -> None:
    for number in range(len(pictures)):
        for y in range(pictures.shape[1]):
            fill_row(wide, number, y, pictures[number, y])
