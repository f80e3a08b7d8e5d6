"""The culvert and everything in it, as a function of time. All figures are assumed."""

import math
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.core.numerics.randomness import stream
from aquatwin.sim.camera import CameraSettings, Scene, View
from aquatwin.sim.fishway.settings import FishwayWorld
from aquatwin.sim.fishway.traffic import Traffic, swimming_room_m, upstream_sign
from aquatwin.sim.props import drift, walls
from aquatwin.sim.solids import Skin, Solid, joined, linear_from_srgb, mottle, tube
from aquatwin.sim.water import Water

CAMERA = Pose(np.array([0.0, 0.0, 1.5]), BODY_FROM_CAMERA)
# At night the culvert is lit from its roof. A strong lamp beside the camera would only light up the
# silt, so that one is kept low.
ROOF_LIGHT, CAMERA_LIGHT = 0.02, 0.04  # as shares of a bright day, and of the lamp's full power
SHADOW_DARKNESS, SHADOW_SOFTNESS_M = 0.3, 0.015
WEED_HALF_LENGTH_M = (0.1, 0.25)
WEED_WAVE_HZ, WEED_WAVE_RAD_M, WEED_SWING = 0.8, 12.0, 0.15
FLOTSAM_SIZE_M = (0.1, 0.3)
STICK_LENGTH_M = (0.15, 0.7)
LAMP_E_FOLDINGS = 1.6  # of the light on a swimmer, from the middle to the lamp, in full glare
MIN_DRIFT_M_S = 0.05


class _Flotsam(NamedTuple):
    passes_s: float  # when it is in front of the camera
    solid: Solid  # as it is then


class Culvert:
    def __init__(
        self,
        world: FishwayWorld,
        water: Water,
        camera: CameraSettings,
        duration_s: float,
        seed: int,
    ) -> None:
        self.settings = settings = world.culvert
        downstream = -upstream_sign(settings)
        self._water = water.model_copy(update={"current_toward_deg": 90.0 * downstream})
        self._flow_m_s = np.array([0, downstream * max(water.current_m_s, MIN_DRIFT_M_S), 0])
        half_view = math.tan(math.radians(camera.hfov_deg) / 2)
        self._half_length_m = 1.25 * half_view * settings.far_wall_m

        rng = stream(seed, "culvert")
        far_m = np.array([self._half_length_m, settings.height_m / 2, settings.far_wall_m])
        self._walls = walls.chamber(CAMERA, far_m * (-1, -1, 0.05), far_m, rng)
        self._noon_s = rng.uniform(0, settings.day_s)
        self._weeds = [self._weed(rng) for _ in range(settings.weeds)]
        pieces = round(settings.flotsam_per_min * duration_s / 60)
        self._flotsam = [_Flotsam(t, self._piece(rng)) for t in rng.uniform(0, duration_s, pieces)]
        sticks = round(settings.sticks_per_min * duration_s / 60)
        self._flotsam += [_Flotsam(t, self._stick(rng)) for t in rng.uniform(0, duration_s, sticks)]
        self.lamp_side = int(rng.choice([-1, 1]))
        streams = stream(seed, "traffic"), stream(seed, "rarities")
        traffic = Traffic(world, half_view, water.current_m_s, *streams)
        self.visits = traffic.visits(duration_s)
        self.animals = list(traffic.animals(duration_s))

    def day(self, time_s: float) -> float:
        """1 by day and 0 by night."""
        sun = math.cos(math.tau * (time_s - self._noon_s) / self.settings.day_s)
        return min(max(0.5 + 2 * sun, 0.0), 1.0)

    def sight(self, time_s: float) -> tuple[Scene, View]:
        """What there is to see. The lamps fade in as the daylight fades out."""
        day = self.day(time_s)
        daylight = day * self._water.daylight + (1 - day) * ROOF_LIGHT
        water = self._water.model_copy(update={"daylight": daylight})
        present = (visit for visit in (*self.visits, *self.animals) if visit.is_present(time_s))
        view_rad = math.radians(self.settings.view_deg)
        swimmers = [self._lamplit(visit.solid(CAMERA, time_s, view_rad)) for visit in present]
        solids = [
            *self._walls,
            *(self._waving(weed, time_s) for weed in self._weeds),
            *self._drifting(time_s),
            *swimmers,
            *map(self._shadow, swimmers),
        ]
        return Scene(water, None, solids), View(
            CAMERA, lights=(1 - day) * CAMERA_LIGHT, time_s=time_s
        )

    def _weed(self, rng: np.random.Generator) -> Solid:
        far_m = np.array(
            [self._half_length_m, self.settings.height_m / 2, self.settings.far_wall_m]
        )
        place_m = far_m * rng.uniform((-0.6, 0.6, 0.8), (0.6, 0.9, 0.95))
        pose = Pose(CAMERA.to_world(place_m), CAMERA.rotation)
        return drift.weed_strand(pose, rng.uniform(*WEED_HALF_LENGTH_M), rng)[0]

    def _piece(self, rng: np.random.Generator) -> Solid:
        prop = (drift.weed_strand, drift.leaves, drift.bubbles)[rng.integers(3)]
        place_m = np.append(0, rng.uniform(*swimming_room_m(self.settings)))
        pose = Pose(CAMERA.to_world(place_m), CAMERA.rotation)
        solid = prop(pose, rng.uniform(*FLOTSAM_SIZE_M), rng)[0]
        return replace(solid, velocity_m_s=solid.velocity_m_s + self._flow_m_s)

    def _stick(self, rng: np.random.Generator) -> Solid:
        """A crooked branch, with the stumps of others."""
        length_m, steps = rng.uniform(*STICK_LENGTH_M), 12
        headings = rng.normal(0, 0.35) + np.cumsum(rng.normal(0, 0.12, steps))
        stem = np.cumsum(np.exp(1j * headings)) * length_m / steps
        stem -= stem.mean()
        radii_m = length_m * rng.uniform(0.012, 0.05) * rng.uniform(0.8, 1.2, steps)
        limbs = [(stem, radii_m)]
        for fork in rng.choice(stem, rng.integers(4)):
            twig = (stem - stem[0]) * rng.uniform(0.1, 0.4) * np.exp(1j * rng.normal(0, 0.8))
            limbs.append((fork + twig, radii_m / 2))
        wood = joined([tube(np.column_stack([x.real, x.imag, 0 * r]), r, 6) for x, r in limbs])
        bark = linear_from_srgb(rng.uniform(40, 190) * np.array([1, 0.85, 0.65]))
        skin = Skin(bark * np.exp(0.4 * mottle(rng, (16, 64), (10, 12)))[..., None])
        place_m = np.append(0, rng.uniform(*swimming_room_m(self.settings)))
        pose = Pose(CAMERA.to_world(place_m), CAMERA.rotation)
        return Solid(wood.moved(pose), skin, velocity_m_s=self._flow_m_s)

    def _lamplit(self, solid: Solid) -> Solid:
        """Brighter toward the lamp at one side, and dimmer away from it."""
        if not self.settings.glare:
            return solid
        toward_lamp = self.lamp_side * solid.surface.vertices_m[:, 1].mean() / self._half_length_m
        gain = math.exp(LAMP_E_FOLDINGS * self.settings.glare * np.clip(2 * toward_lamp, -0.7, 1))
        skin, gains = copy(solid.skin), np.array([gain, gain, gain, 1], np.float32)[:, None, None]
        skin.levels = [level * gains for level in skin.levels]
        return replace(solid, skin=skin)

    def _waving(self, weed: Solid, time_s: float) -> Solid:
        """A wave runs from the strand's upstream end, and grows on its way."""
        along_m = weed.surface.vertices_m[:, 1] * np.sign(self._flow_m_s[1])
        along_m = along_m - along_m.min()
        wave = np.sin(WEED_WAVE_RAD_M * along_m - math.tau * WEED_WAVE_HZ * time_s)
        return _shifted(weed, np.outer(WEED_SWING * along_m * wave, (0, 0, 1)))

    def _drifting(self, time_s: float) -> list[Solid]:
        in_view_s = self._half_length_m / abs(self._flow_m_s[1])
        return [
            _shifted(solid, solid.velocity_m_s * (time_s - passes_s))
            for passes_s, solid in self._flotsam
            if abs(time_s - passes_s) < in_view_s
        ]

    def _shadow(self, fish: Solid) -> Solid:
        range_m = self.settings.far_wall_m
        wall = Pose(CAMERA.to_world(np.array([0, 0, range_m])), CAMERA.rotation)
        light_m = CAMERA.to_world(range_m * np.array([0.3, -0.4, -1.5]))
        return fish.shadow(light_m, wall, SHADOW_DARKNESS, SHADOW_SOFTNESS_M)


def _shifted(solid: Solid, by_m: Floats) -> Solid:
    return replace(
        solid, surface=solid.surface._replace(vertices_m=solid.surface.vertices_m + by_m)
    )
