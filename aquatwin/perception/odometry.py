"""How far the camera has moved over the net, from the pictures and the net's pose."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.frames import BODY_FROM_CAMERA, rotation_from_euler
from aquatwin.core.net import NetPose
from aquatwin.core.numerics.images import resized, to_grey
from aquatwin.core.observation import Attitude
from aquatwin.perception.mesh.correlation import Phases, clear_shift, correlate, phases
from aquatwin.perception.mesh.intruders import netting_detail

SHEET_WIDTH_PX, SHEET_HEIGHT_PX = 192, 128
SHEET_SHARE = 0.6  # of the picture's width, which the sheet covers when the camera faces the net
SHEET_MESH_PX = 4.5  # from further off it covers less, to keep this, if the camera has the pixels
USUAL_MESH_M = 0.0275  # only for telling fish from netting, so a rough size will do
MAX_SCALE_DRIFT = 1.25  # the sheet keeps its scale until the range has changed by this factor
MAX_TILT_RAD = math.radians(60)  # beyond this, part of the sheet may lie behind the camera
FLAT_SINES = 0.7, 0.9  # of the normal's slope: between these, a net turns from a wall to a bottom
EXPECTATION_SPREAD_M = 0.008  # well under a mesh; 0.8 m/s2 of acceleration at 10 Hz
UNEXPECTED_WEIGHT = 0.6  # a clearly better match still overrules what was expected
_MIDDLE = np.s_[
    SHEET_HEIGHT_PX // 4 : -SHEET_HEIGHT_PX // 4, SHEET_WIDTH_PX // 4 : -SHEET_WIDTH_PX // 4
]
_MAP_STEP_PX = 8  # the lens model is evaluated this far apart, and interpolated between


class NetShift(NamedTuple):
    """A displacement over the net."""

    along_m: float  # to the right, for someone who faces the net
    down_m: float


@dataclass(frozen=True)
class _View:
    """A frame, and how the net lies in it."""

    grey: Floats32
    camera: CameraModel
    axes: Floats  # as `net_axes` gives them
    range_m: float

    @property
    def boresight_m(self) -> Floats:
        """Where the optical axis meets the net, from the foot of the perpendicular."""
        boresight: Floats = self.axes[:2, 2] * self.range_m / self.axes[2, 2]
        return boresight

    @property
    def natural_scale_m(self) -> float:
        """The size of a sheet's pixel that suits this range."""
        return float(self.range_m / self.axes[2, 2] / self.camera.fx)

    def sheet(self, scale_m: float, mesh_m: float) -> Phases:
        """The net around the boresight, as it would look square on and upright."""
        along, down = (
            _centred(side // _MAP_STEP_PX) * _MAP_STEP_PX * scale_m + boresight
            for side, boresight in zip(
                (SHEET_WIDTH_PX, SHEET_HEIGHT_PX), self.boresight_m, strict=True
            )
        )
        points = along[:, None] * self.axes[0] + down[:, None, None] * self.axes[1]
        pixels = self.camera.project(points + self.range_m * self.axes[2]).astype(np.float32)
        lookup = cv2.resize(pixels, (SHEET_WIDTH_PX, SHEET_HEIGHT_PX))
        flat = cv2.remap(self.grey, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return phases(netting_detail(np.asarray(flat), mesh_m / scale_m))


class NetOdometer:
    """Flattens each frame onto the net, and measures its shift from the one before.

    An error in one frame's pose enters two successive shifts with opposite signs, so it does not
    build up in their sum.
    """

    def __init__(self, camera: CameraModel, mesh_m: float = USUAL_MESH_M) -> None:
        self._camera, self._mesh_m = camera, mesh_m
        self._previous: tuple[_View, Phases] | None = None
        self._scale_m = math.inf
        self._last_shift: NetShift | None = None

    def update(
        self,
        image: Image,
        pose: NetPose | None,
        attitude: Attitude | None = None,
        expected: NetShift | None = None,
        within_m: float = math.inf,
    ) -> NetShift | None:
        """How far the net's nearest point has moved since the last call; None when unsure.

        `attitude` is the camera's, tilt included; without it the camera is taken as level.
        `expected` settles a tie between whole cells, and defaults to the last shift. Nothing
        further from it than `within_m` is considered, which rules out a fish that swims past.
        """
        if pose is None or _is_glancing(pose):
            self._previous = self._last_shift = None
            return None
        view = self._view(image, pose, attitude or Attitude(0.0, 0.0))
        self._suit_scale(view.natural_scale_m)
        previous, self._previous = self._previous, (view, view.sheet(self._scale_m, self._mesh_m))
        if previous is None:
            return None
        (earlier, before), (_, after) = previous, self._previous
        surface, swing_m = correlate(after, before), view.boresight_m - earlier.boresight_m
        # The less of the sheets is netting, the more their chance likeness gathers in the middle.
        surface /= max(float(surface[_MIDDLE].std()), 1.0)
        if (expected := expected or self._last_shift) is not None:
            surface *= self._favour(swing_m + expected, within_m)
        self._last_shift = None
        if (shift_px := clear_shift(surface)) is not None:
            # Turning swings the boresight over the net, though the camera stays where it is.
            self._last_shift = NetShift(*(shift_px * self._scale_m - swing_m).tolist())
        return self._last_shift

    def _view(self, image: Image, pose: NetPose, attitude: Attitude) -> _View:
        # Shrunk to about the sheet's resolution, so that sampling it makes no moire.
        sharp = pose.range_m * self._camera.width / self._camera.fx / self._mesh_m * SHEET_MESH_PX
        width = round(max(SHEET_WIDTH_PX / SHEET_SHARE, min(sharp, image.shape[1] / 2)))
        height = math.ceil(width * image.shape[0] / image.shape[1])
        grey = resized(to_grey(image), width, height)
        camera = self._camera.resized(width, height)
        return _View(grey.astype(np.float32), camera, net_axes(pose, attitude), pose.range_m)

    def _suit_scale(self, natural_m: float) -> None:
        if 1 / MAX_SCALE_DRIFT < self._scale_m / natural_m < MAX_SCALE_DRIFT:
            return
        self._scale_m = natural_m
        if self._previous is not None:
            view, _ = self._previous
            self._previous = view, view.sheet(natural_m, self._mesh_m)

    def _favour(self, shift_m: Floats, within_m: float) -> Floats32:
        """Weights for a correlation, which are highest around one shift."""
        off_m = [
            np.abs((np.arange(side) - side // 2) * self._scale_m - shift)
            for side, shift in zip((SHEET_HEIGHT_PX, SHEET_WIDTH_PX), shift_m[::-1], strict=True)
        ]
        bump = np.outer(*(np.exp(-0.5 * (m / EXPECTATION_SPREAD_M) ** 2) for m in off_m))
        possible = np.outer(*(m <= within_m for m in off_m))
        return np.asarray(
            possible * (UNEXPECTED_WEIGHT + (1 - UNEXPECTED_WEIGHT) * bump), np.float32
        )


def net_axes(pose: NetPose, attitude: Attitude) -> Floats:
    """Rows: along the net, down it and into it, in the frame of a camera with this attitude.

    Along is level. Every way is level on a flat bottom, so there it is the camera's right.
    """
    into = pose.normal
    gravity = rotation_from_euler(*attitude, 0.0)[2] @ BODY_FROM_CAMERA
    flatness = np.interp(abs(gravity @ into), FLAT_SINES, (0.0, 1.0))
    down = gravity - (gravity @ into) * into + flatness * np.array([0.0, into[2], -into[1]])
    down /= np.linalg.norm(down)
    return np.array([np.cross(down, into), down, into])


def _is_glancing(pose: NetPose) -> bool:
    return math.cos(pose.yaw_rad) * math.cos(pose.pitch_rad) < math.cos(MAX_TILT_RAD)


def _centred(count: int) -> Floats:
    return np.arange(count, dtype=np.float64) - (count - 1) / 2
