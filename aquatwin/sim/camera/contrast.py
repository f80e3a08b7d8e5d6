"""How far the twine stands out in a frame, worked out by the renderer's optics with no drawing."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import erf

from aquatwin.core.arrays import Floats
from aquatwin.sim.camera import sensor, twine
from aquatwin.sim.camera.lens import Lens
from aquatwin.sim.camera.light import OPEN_WATER_M, Lighting, illuminate, lighting
from aquatwin.sim.camera.scene import View
from aquatwin.sim.camera.settings import CameraSettings
from aquatwin.sim.net import NetSettings
from aquatwin.sim.solids import linear_from_srgb
from aquatwin.sim.water import Water

TWINE_SHADING = 0.8  # the mean brightness of a round bar, relative to a flat one's


class Contrast(NamedTuple):
    """The mesh's contrast and the noise, in the picture's levels from 0 to 255."""

    bars: Floats  # between the middle of a bar and an opening: the RMS of the three colours
    noise: float  # a pixel's standard deviation


class MeshContrast:
    def __init__(self, camera: CameraSettings, net: NetSettings) -> None:
        self._camera, self._lens, self._mesh_m = camera, Lens(camera), net.mesh_mm / 1000
        bare = max(1 - net.twine_mm / net.mesh_mm, 0.0) ** 2
        self._solidity = 1 - bare * (1 - net.fouling)
        self._bar_meshes = 1 - math.sqrt(1 - self._solidity)  # its width, with its fouling
        fouled = 1 - net.twine_mm / net.mesh_mm / self._bar_meshes
        clean, growth = linear_from_srgb(net.colour), linear_from_srgb(net.fouling_colour)
        self._reflectance = TWINE_SHADING * (clean + fouled * (growth - clean))[:, None]

    def at(
        self, water: Water, view: View, points_m: Floats, px_per_m: Floats, metered_m: Floats
    ) -> Contrast:
        """For N x 3 points on the net, in the camera's frame. `metered_m` spans the picture."""
        light = lighting(water, view)
        behind, bars = self._radiances(light, metered_m)
        colour, noise = sensor.metering(behind + self._solidity * (bars - behind), self._camera)

        blur_px = self._lens.blur_px(np.linalg.norm(points_m, axis=1), light.scattering_per_m)
        smear_m = math.hypot(*view.velocity_m_s) * self._camera.exposure_s
        footprint = np.hypot(blur_px / px_per_m, smear_m / math.sqrt(12)) / self._mesh_m
        drawn = (3 * (1 - footprint / twine.UNRESOLVED)).clip(0, 1)
        peak = erf(self._bar_meshes / (2 * math.sqrt(2) * footprint))
        faded = (1 - drawn) * self._solidity

        behind, bars = self._radiances(light, points_m)
        on_bar, in_opening = (
            sensor.levels_of(behind + opacity * (bars - behind), colour)
            for opacity in (faded + drawn * peak, faded)
        )
        # In murky water, twine may differ from it in hue alone.
        return Contrast(np.sqrt(np.mean((on_bar - in_opening) ** 2, axis=0)), 255 * noise)

    def _radiances(self, light: Lighting, points_m: Floats) -> tuple[Floats, Floats]:
        """3 x N each: of the open water behind these points, and of twine that fills a pixel."""
        far_m = OPEN_WATER_M * points_m / np.linalg.norm(points_m, axis=1)[:, None]
        near, far = (illuminate(light, x, x, 0.0).astype(float) for x in (points_m, far_m))
        return far[3:], self._reflectance * near[:3] + near[3:]
