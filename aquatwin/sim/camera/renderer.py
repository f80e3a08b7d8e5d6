"""The order in which a frame is made: water, solids, net, specks, sensor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.detection import Detection
from aquatwin.core.numerics.randomness import stream
from aquatwin.sim.camera import boxes, masks, netting, raster, sensor
from aquatwin.sim.camera.layers import Layers
from aquatwin.sim.camera.lens import Lens
from aquatwin.sim.camera.light import OPEN_WATER_M, Lighting, illuminate, lighting, shaded
from aquatwin.sim.camera.particles import Particles, Specks
from aquatwin.sim.camera.scene import Scene, View
from aquatwin.sim.camera.settings import CameraSettings
from aquatwin.sim.camera.tessellation import in_view
from aquatwin.sim.solids import Solid


class _Setup(NamedTuple):
    """What is worked out for a frame before any pixel is drawn."""

    scene: Scene
    view: View
    light: Lighting
    open_water: Floats32  # its radiance at the lens's nodes
    net_sight: netting.NetSight | None
    specks: Specks


class Renderer:
    """One camera. A frame depends only on the seed, the scene and the view."""

    def __init__(self, settings: CameraSettings, seed: int) -> None:
        self.settings = settings
        self._seed = seed
        self._lens = Lens(settings)
        self._layers = Layers(settings.height, settings.width)
        self._particles = Particles(stream(seed, "particles"))

    def render(self, scene: Scene, view: View) -> Image:
        return self.render_batch([scene], [view])[0]

    def render_batch(self, scenes: Sequence[Scene], views: Sequence[View]) -> list[Image]:
        """The pictures that `render` gives. Small ones take less time this way."""
        images = []
        for setup in self._set_up(scenes, views):
            self._expose(setup)
            images.append(self._develop(setup.view))
        return images

    def render_labelled(self, scene: Scene, view: View) -> tuple[Image, tuple[Detection, ...]]:
        """The picture, and a box for each hole and labelled solid that shows in it."""
        drawn = self._expose(*self._set_up([scene], [view]))
        found = list(boxes.solid_boxes(drawn, self._layers, scene.water))
        if scene.net:
            found += boxes.hole_boxes(scene.net, self._layers, self._lens, view, scene.water)
        return self._develop(view), tuple(found)

    def render_masked(self, scene: Scene, view: View) -> tuple[Image, masks.PixelTruth]:
        """The picture, and what each of its pixels shows."""
        drawn = self._expose(*self._set_up([scene], [view]))
        truth = masks.pixel_truth(scene, drawn, self._layers, self._lens, view)
        return self._develop(view), truth

    def _set_up(self, scenes: Sequence[Scene], views: Sequence[View]) -> list[_Setup]:
        """A stage at a time for all frames, which keeps its code in the processor's caches."""
        lens, shots = self._lens, list(zip(scenes, views, strict=True))
        lights = [shaded(lighting(s.water, view), s.scenery, view) for s, view in shots]
        lit = list(zip(scenes, views, lights, strict=True))
        open_waters = [self._open_water(light._replace(daylit=None)) for light in lights]
        sights = [
            netting.sight(s.net, lens, view, light) if s.net else None for s, view, light in lit
        ]
        specks = [self._particles.seen(s.water, lens, view, light) for s, view, light in lit]
        return list(map(_Setup, scenes, views, lights, open_waters, sights, specks))

    def _expose(self, setup: _Setup) -> list[raster.Drawn]:
        scene, view, light, open_water, seen, specks = setup
        lens, layers, net = self._lens, self._layers, scene.net
        farthest_m = raster.INVISIBLE / light.fading_per_m.min()
        solids = [
            *(
                Solid(in_view(p.surface, view.pose, lens, farthest_m), p.skin)
                for p in scene.scenery.parts
            ),
            *scene.solids,
        ]
        lens.fill(layers.radiance, open_water)
        if scene.backdrop is not None:
            layers.radiance *= scene.backdrop
        if net and seen:
            lens.fill(layers.net_z_m[None], seen.z_m[None])
            drawn = raster.draw_solids(layers, [*solids, *net.plastic], lens, view, light)
            if net.settings.second_layer_m:
                netting.draw_second_layer(layers, net, lens, view, light)
            netting.draw_net(layers, net, seen, lens, view)
        else:
            drawn = raster.draw_solids(layers, solids, lens, view, light)
        specks.draw(layers)
        return drawn

    def _open_water(self, light: Lighting) -> Floats32:
        directions = self._lens.node_directions
        far_m = OPEN_WATER_M * directions.reshape(-1, 3)
        return illuminate(light, far_m, far_m, 0.0)[3:].reshape(3, *directions.shape[:2])

    def _develop(self, view: View) -> Image:
        key = np.uint32(hash((self._seed, view.time_s)) % 2**32)  # numbers hash alike in every run
        return sensor.develop(self._layers.radiance, self.settings, key)
