"""The culvert and everything in it, as a function of time. All figures are assumed."""

import math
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
from aquatwin.sim.solids import Solid
from aquatwin.sim.water import Water

CAMERA = Pose(np.array([0.0, 0.0, 1.5]), BODY_FROM_CAMERA)
# At night the culvert is lit from its roof. A strong lamp beside the camera would only light up the
# silt, so that one is kept low.
ROOF_LIGHT, CAMERA_LIGHT = 0.02, 0.04  # as shares of a bright day, and of the lamp's full power
SHADOW_DARKNESS, SHADOW_SOFTNESS_M = 0.3, 0.015
WEED_HALF_LENGTH_M = (0.1, 0.25)
WEED_WAVE_HZ, WEED_WAVE_RAD_M, WEED_SWING = 0.8, 12.0, 0.15
FLOTSAM_SIZE_M = (0.1, 0.3)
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
        self._settings = settings = world.culvert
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
        traffic = Traffic(world, half_view, water.current_m_s, stream(seed, "traffic"))
        self.visits = traffic.visits(duration_s)

    def sight(self, time_s: float) -> tuple[Scene, View]:
        """What there is to see. The lamps fade in as the daylight fades out."""
        sun = math.cos(math.tau * (time_s - self._noon_s) / self._settings.day_s)
        day = min(max(0.5 + 2 * sun, 0.0), 1.0)
        daylight = day * self._water.daylight + (1 - day) * ROOF_LIGHT
        water = self._water.model_copy(update={"daylight": daylight})
        fish = [visit.solid(CAMERA, time_s) for visit in self.visits if visit.is_present(time_s)]
        solids = [
            *self._walls,
            *(self._waving(weed, time_s) for weed in self._weeds),
            *self._drifting(time_s),
            *fish,
            *map(self._shadow, fish),
        ]
        return Scene(water, None, solids), View(
            CAMERA, lights=(1 - day) * CAMERA_LIGHT, time_s=time_s
        )

    def _weed(self, rng: np.random.Generator) -> Solid:
        far_m = np.array(
            [self._half_length_m, self._settings.height_m / 2, self._settings.far_wall_m]
        )
        place_m = far_m * rng.uniform((-0.6, 0.6, 0.8), (0.6, 0.9, 0.95))
        pose = Pose(CAMERA.to_world(place_m), CAMERA.rotation)
        return drift.weed_strand(pose, rng.uniform(*WEED_HALF_LENGTH_M), rng)[0]

    def _piece(self, rng: np.random.Generator) -> Solid:
        prop = (drift.weed_strand, drift.leaves, drift.bubbles)[rng.integers(3)]
        place_m = np.append(0, rng.uniform(*swimming_room_m(self._settings)))
        pose = Pose(CAMERA.to_world(place_m), CAMERA.rotation)
        solid = prop(pose, rng.uniform(*FLOTSAM_SIZE_M), rng)[0]
        return replace(solid, velocity_m_s=solid.velocity_m_s + self._flow_m_s)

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
        range_m = self._settings.far_wall_m
        wall = Pose(CAMERA.to_world(np.array([0, 0, range_m])), CAMERA.rotation)
        light_m = CAMERA.to_world(range_m * np.array([0.3, -0.4, -1.5]))
        return fish.shadow(light_m, wall, SHADOW_DARKNESS, SHADOW_SOFTNESS_M)


def _shifted(solid: Solid, by_m: Floats) -> Solid:
    return replace(
        solid, surface=solid.surface._replace(vertices_m=solid.surface.vertices_m + by_m)
    )
