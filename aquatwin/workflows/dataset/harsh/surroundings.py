"""What stands in front of a net and behind it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.frames import Pose
from aquatwin.core.net import NetPlace
from aquatwin.core.numerics.images import resized
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.black_bars import inside_black_bars
from aquatwin.sim.camera import View
from aquatwin.sim.camera.light import lighting
from aquatwin.sim.net import Net, litter
from aquatwin.sim.props import clutter, drift, gear, walls
from aquatwin.sim.solids import Skin, Solid, linear_from_srgb, mottle
from aquatwin.sim.water import Water
from aquatwin.workflows.dataset.conditions import log_uniform, one_of, turned
from aquatwin.workflows.dataset.fish import passing_fish

_LOOSE_PROPS = (
    *(gear.marker_board, gear.buoy, gear.rope, gear.rope, clutter.lashing, clutter.lashing),
    *(clutter.jellyfish, drift.bubbles, drift.weed_strand, drift.leaves, clutter.chequerboard),
)


class Stage(NamedTuple):
    """The water between a camera and what it looks at."""

    view: View
    half_view: Floats  # tangents of half the field, across and down
    range_m: float
    water: Water
    net: Net | None

    def spot(self, nearness: float, rng: np.random.Generator) -> tuple[Pose, float]:
        """Somewhere in view, this share of the way to the net; and how wide the view is there."""
        camera = self.view.pose
        ray = camera.rotation @ np.append(self.half_view * rng.uniform(-1, 1, 2), 1)
        reach = self.net.intersect(camera.position_m, ray).reach if self.net else self.range_m
        z_m = nearness * min(float(reach), 2 * self.range_m)
        return Pose(camera.position_m + z_m * ray, camera.rotation), 2 * z_m * self.half_view[0]

    def camouflage(self, rng: np.random.Generator) -> Floats32:
        """A reflectance that looks much like the open water here."""
        light = lighting(self.water, self.view)
        daylight = self.water.daylight * np.exp(-light.downwelling_per_m * light.depth_m)
        return np.asarray(light.glow / daylight * log_uniform(rng, 0.15, 1.6), np.float32)


def props(stage: Stage, count: int, rng: np.random.Generator) -> list[Solid]:
    makers = (_loose, _loose, _board, _fish, _fish, _growth, _growth, _vehicle, _vehicle)
    solids = [solid for _ in range(count) for solid in one_of(rng, makers)(stage, rng)]
    return [replace(solid, label=None) for solid in solids]


def beyond(stage: Stage, crowded: bool, rng: np.random.Generator) -> list[Solid]:
    """Fish and gear that show through the meshes, and through any hole."""
    solids = []
    for _ in range(rng.choice([0, 0, 0, 1, 2, 12 if crowded else 4])):
        solids += passing_fish(stage.view.pose, stage.half_view, 3.2 * stage.range_m, rng)
    if rng.random() < 0.15:
        spot, view_m = stage.spot(rng.uniform(1.2, 2.5), rng)
        solids += one_of(rng, (gear.rope, gear.buoy, clutter.machinery))(spot, view_m / 5, rng)
    return solids


def nearer(solid: Solid, stage: Stage, rng: np.random.Generator) -> Solid:
    """Smaller and closer to the camera, which sees it in the same place."""
    eye_m = stage.view.pose.position_m
    vertices_m = eye_m + rng.uniform(0.25, 0.9) * (solid.surface.vertices_m - eye_m)
    return replace(solid, surface=solid.surface._replace(vertices_m=vertices_m))


def rubble(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    camera, range_m = stage.view.pose, stage.range_m
    below = Pose(camera.to_world(np.array([0, 0.3 * range_m, 0])), camera.rotation)
    solids = [walls.bed(turned(below, (0.25, 0.1, 0.2), rng), 4 * range_m, rng)]
    if rng.random() < 0.2:
        spot, view_m = stage.spot(0.6, rng)
        solids += clutter.chequerboard(
            turned(spot, (0.4,) * 3, rng), view_m * rng.random() / 2, rng
        )
    for _ in range(rng.integers(0, 40)):
        spot, view_m = stage.spot(rng.uniform(0.7, 1.2), rng)
        solids += drift.stone(spot, view_m * log_uniform(rng, 0.03, 0.3), rng)
    return solids


def backdrop(
    size_px: tuple[int, int], backlit: bool, photograph: Image | None, rng: np.random.Generator
) -> Floats32:
    """Far scenery, or the rippling surface with the sun on it. See `Scene.backdrop`."""
    shape = size_px[1] // 2, size_px[0] // 2
    swell = rng.uniform(0, 0.4) * mottle(rng, shape, (3, 4))
    if backlit:
        glare = mottle(rng, shape, (3, 4)) + rng.uniform(0, 0.8) * mottle(rng, shape, (16, 20))
        swell += rng.uniform(0.3, 2) + rng.uniform(0, 1.2) * np.tanh(rng.uniform(0.5, 3) * glare)
    scenery = np.exp(swell)[..., None] * rng.lognormal(0, 0.15, 3).astype(np.float32)
    if photograph is not None:
        sharp = linear_from_srgb(resized(photograph, *shape[::-1]))
        far = cv2.GaussianBlur(sharp, (0, 0), log_uniform(rng, 0.3, 3))
        scenery *= 1 + rng.uniform(0.1, 0.9) * (np.minimum(far / (cv2.mean(far)[1] + 0.01), 3) - 1)
    return np.array([cv2.resize(colour, size_px) for colour in cv2.split(scenery)], np.float32)


def photograph(
    paths: Sequence[Path], size_px: tuple[int, int], rng: np.random.Generator
) -> Image | None:
    """A random part of one of these pictures, if there are any."""
    if not paths:
        return None
    picture = read_still(one_of(rng, paths))
    x, y, width, height = inside_black_bars(picture)
    picture = np.rot90(picture[y : y + height, x : x + width], rng.choice([0, 0, 0, 1, 2]))
    size = np.array(size_px) * rng.uniform(0.5, 1) * min(np.divide(picture.shape[1::-1], size_px))
    x, y = rng.uniform(0, np.maximum(picture.shape[1::-1] - size, 0)).astype(int)
    width, height = np.ceil(size).astype(int)
    return resized(np.ascontiguousarray(picture[y : y + height, x : x + width]), *size_px)


def _loose(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    spot, view_m = stage.spot(rng.uniform(0.7, 0.98), rng)
    size_m = view_m * log_uniform(rng, 0.07, 0.3)
    return one_of(rng, _LOOSE_PROPS)(turned(spot, (0.15, 0.3, 0.3), rng), size_m, rng)


def _board(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    spot, view_m = stage.spot(rng.uniform(0.65, 0.9), rng)
    colour = stage.camouflage(rng) if rng.random() < 0.7 else rng.random(3, np.float32) ** 3
    size_m = view_m * log_uniform(rng, 0.1, 0.5)
    return clutter.board(turned(spot, (0.15, 0.25, 0.2), rng), size_m, colour, rng)


def _fish(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    """As they are, as silhouettes, or the colour of the water."""
    school = passing_fish(stage.view.pose, stage.half_view, stage.range_m, rng)[:5]
    if rng.random() < 0.45:
        return school
    outline, colour = school[0].skin.levels[0][3], stage.camouflage(rng) * rng.choice([0.05, 1])
    skin = Skin(colour, outline)
    return [replace(fish, skin=skin, gloss=0.0) for fish in school]


def _growth(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    spot, view_m = stage.spot(0.97, rng)
    size_m = view_m * log_uniform(rng, 0.05, 0.4)
    if stage.net is None:
        return drift.weed_tuft(spot, size_m, rng)
    if rng.random() < 0.3:
        place = NetPlace(*map(float, stage.net.locate(spot.position_m)[:2]))
        return [litter.vegetation(stage.net.shape, place, size_m, rng)]
    return clutter.growth(spot, size_m, linear_from_srgb(stage.net.settings.fouling_colour), rng)


def _vehicle(stage: Stage, rng: np.random.Generator) -> list[Solid]:
    """Its parts reach in from an edge of the picture."""
    camera, z_m = stage.view.pose, stage.range_m * rng.uniform(0.25, 0.55)
    offset = rng.uniform(-0.8, 0.8, 2)
    offset[rng.choice([0, 1, 1])] = rng.choice([-1, 1]) * rng.uniform(0.6, 1.1)
    spot = Pose(camera.to_world(z_m * np.append(offset * stage.half_view, 1)), camera.rotation)
    size_m = z_m * stage.half_view[0] * rng.uniform(0.4, 0.9)
    parts = one_of(rng, (gear.rig, gear.rig, clutter.machinery))(spot, size_m, rng)
    if rng.random() < 0.4:  # further off, where the water has given them its colour
        shade = np.exp(rng.uniform(0, 0.3) * mottle(rng, (16, 48), (6, 16)))[..., None]
        parts[:2] = [replace(x, skin=Skin(stage.camouflage(rng) * shade)) for x in parts[:2]]
    return parts
