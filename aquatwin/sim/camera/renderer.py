"""The order in which a frame is made: water, solids, net, specks, sensor."""

from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.detection import Detection
from aquatwin.core.randomness import stream
from aquatwin.sim.camera import boxes, netting, raster, sensor
from aquatwin.sim.camera.lens import Lens
from aquatwin.sim.camera.light import OPEN_WATER_M, Lighting, illuminate, lighting
from aquatwin.sim.camera.particles import Particles
from aquatwin.sim.camera.scene import Scene, View
from aquatwin.sim.camera.settings import CameraSettings
from aquatwin.sim.procedural import new_key


class _Exposure(NamedTuple):
    layers: raster.Layers
    light: Lighting
    labelled: list[tuple[str, int, raster.Drawn]]  # each solid's label, number and place


class Renderer:
    """One camera. A frame depends only on the seed, the scene and the view."""

    def __init__(self, settings: CameraSettings, seed: int) -> None:
        self.settings = settings
        self._seed = seed
        self._lens = Lens(settings)
        self._particles: dict[float, Particles] = {}

    def render(self, scene: Scene, view: View) -> Image:
        return self._develop(self._expose(scene, view).layers.radiance, view)

    def render_labelled(self, scene: Scene, view: View) -> tuple[Image, tuple[Detection, ...]]:
        """The picture, and a box for each hole and labelled solid that shows in it."""
        layers, light, labelled = self._expose(scene, view)
        found = [box for solid in labelled for box in boxes.solid_box(*solid, layers)]
        if scene.net:
            found += boxes.hole_boxes(scene.net, layers, self._lens, view, light)
        return self._develop(layers.radiance, view), tuple(found)

    def _expose(self, scene: Scene, view: View) -> _Exposure:
        lens, net, light = self._lens, scene.net, lighting(scene.water, view)
        layers = self._open_water(light)
        seen = netting.sight(net, lens, view, light) if net else None
        net_z_m = lens.at_pixels(seen.z_m) if seen else layers.z_m.copy()

        solids = [*scene.solids, *(net.plastic if net else ())]
        forward = view.pose.rotation[:, 2]
        solids.sort(key=lambda solid: -(solid.surface.vertices_m @ forward).max())
        labelled = []
        for number, solid in enumerate(solids):
            drawn = raster.draw_solid(layers, number, solid, net_z_m, lens, view, light)
            if drawn and solid.label:
                labelled.append((solid.label, number, drawn))

        if net and seen:
            netting.draw_net(layers.radiance, layers.hidden, net, seen, lens, view)
        specks = self._specks(scene.water.particles)
        specks.draw(layers.radiance, layers.z_m, scene.water, lens, view, light)
        return _Exposure(layers, light, labelled)

    def _open_water(self, light: Lighting) -> raster.Layers:
        directions = self._lens.node_directions
        far_m = OPEN_WATER_M * directions.reshape(-1, 3)
        veil = illuminate(light, far_m, far_m, 0.0)[3:].reshape(3, *directions.shape[:2])
        shape = (self.settings.height, self.settings.width)
        return raster.Layers(
            radiance=np.array([self._lens.at_pixels(colour) for colour in veil]),
            z_m=np.full(shape, OPEN_WATER_M, np.float32),
            owner=np.full(shape, raster.NOBODY, np.int16),
            hidden=np.zeros(shape, np.float32),
        )

    def _specks(self, amount: float) -> Particles:
        if amount not in self._particles:
            self._particles = {amount: Particles(stream(self._seed, "particles"), amount)}
        return self._particles[amount]

    def _develop(self, radiance: Floats32, view: View) -> Image:
        key = new_key(stream(self._seed, f"sensor noise at {view.time_s:.6f}"))
        return sensor.develop(radiance, self.settings, key)
