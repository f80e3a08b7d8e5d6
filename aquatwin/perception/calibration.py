"""A camera's geometry from pictures of a chessboard."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.numerics.images import shrunk

SEARCH_SIDE_PX = 1920  # the search is slow on larger pictures, and gains little
_SEARCH = cv2.CALIB_CB_EXHAUSTIVE | cv2.CALIB_CB_ACCURACY | cv2.CALIB_CB_NORMALIZE_IMAGE


class Board(NamedTuple):
    """Inner corners, where four squares meet."""

    across: int
    down: int


class Calibration(NamedTuple):
    camera: CameraModel
    error_px: float  # RMS distance between the corners and where the model puts them
    view_errors_px: Floats
    focal_uncertainty: float  # standard deviation, as a share of the focal length
    tilt_spread_rad: float  # the largest angle between two views' boards


def find_corners(image: Image, board: Board) -> Floats32 | None:
    grey = cv2.cvtColor(shrunk(image, SEARCH_SIDE_PX), cv2.COLOR_RGB2GRAY)
    found, corners = cv2.findChessboardCornersSB(grey, board, flags=_SEARCH)
    if not found:
        return None
    scale = np.divide(image.shape[1::-1], grey.shape[::-1])
    return np.asarray((corners.reshape(-1, 2) + 0.5) * scale - 0.5, np.float32)


def fit_camera(views: Sequence[Floats32], board: Board, width: int, height: int) -> Calibration:
    """The size of the squares does not matter: it scales only the boards' distances."""
    grid = np.mgrid[: board.across, : board.down, :1].T.reshape(-1, 3).astype(np.float32)
    # With k3 free, a few dozen views leave the picture's corners unconstrained.
    error_px, matrix, distortion, turns, _, deviations, _, errors_px = cv2.calibrateCameraExtended(
        [grid] * len(views), views, (width, height), np.eye(3), np.zeros(5), flags=cv2.CALIB_FIX_K3
    )
    (fx, _, cx), (_, fy, cy), _ = np.abs(matrix).tolist()
    camera = CameraModel(
        width=width,
        height=height,
        fx=fx,
        fy=fy,
        cx=cx,
        cy=cy,
        distortion=distortion.ravel().tolist(),
    )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    spread_rad = float(np.arccos(np.abs(normals @ normals.T).min().clip(max=1)))
    uncertainty = float(deviations.ravel()[0] / fx)
    return Calibration(camera, error_px, np.ravel(errors_px).astype(float), uncertainty, spread_rad)
