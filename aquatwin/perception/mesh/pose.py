"""Range, yaw and pitch from the size of the mesh's cells across the picture."""

import math

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPose
from aquatwin.perception.mesh.reading import MeshReading, read_mesh

MIN_PATCHES = 6
MAX_TILT_ERROR_RAD = math.radians(5)


class MeshEstimator:
    """The pose of a net whose bars are `mesh_m` long, knot to knot."""

    def __init__(self, camera: CameraModel, mesh_m: float) -> None:
        self._camera = camera
        self._mesh_m = mesh_m

    def estimate(self, image: Image) -> NetPose | None:
        return self.pose_from(read_mesh(image))

    def pose_from(self, reading: MeshReading) -> NetPose | None:
        if len(reading.centres_px) < MIN_PATCHES:
            return None
        camera = self._camera.resized(reading.width, reading.height)
        rays = camera.rays(reading.centres_px)
        c, h = reading.centres_px[:, None], reading.bars_px / 2
        bars = (camera.rays(c + h) - camera.rays(c - h)).reshape(-1, 2, 3)
        size = np.cbrt(np.abs(np.linalg.det(bars[..., :2])))
        prior = 1 / (1 + 50 / reading.prominence) / size**2
        weights = prior
        for _ in range(5):
            info = np.linalg.pinv((rays.T * weights) @ rays)
            plane = info @ (rays.T * weights) @ size
            miss = rays @ plane / size - 1
            spread = max(1.48 * float(np.median(np.abs(miss))), 0.002)
            weights = prior / (1 + (miss / (2.5 * spread)) ** 2) ** 2
        error = spread * math.sqrt(info[0, 0] + info[1, 1]) / np.linalg.norm(plane)
        normal: Floats = plane / np.linalg.norm(plane)
        w = (rays @ normal)[:, None, None]
        on_net = bars / w - rays[:, None] * (bars @ normal)[..., None] / w**2
        lengths = np.linalg.norm(on_net, axis=2)
        if error > MAX_TILT_ERROR_RAD or normal[2] <= 0:
            return None
        range_m = self._mesh_m / float(np.median(np.sqrt(lengths.prod(axis=1))))
        yaw, pitch = -math.asin(normal[0]), math.atan2(normal[1], normal[2])
        return NetPose(range_m, yaw, pitch, float(1 - error / MAX_TILT_ERROR_RAD))
