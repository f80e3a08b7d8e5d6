"""Moments from random runs of a fishway scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.passages import ANY_FISH
from aquatwin.scenarios.fishway.schema import FishwayScenario
from aquatwin.sim.fishway.camera import CulvertCamera
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.sim.fishway.settings import (
    CulvertSettings,
    FishwaySensors,
    FishwayWorld,
    Habits,
    RecorderSettings,
    TrafficSettings,
)
from aquatwin.sim.water import Water
from aquatwin.sim.wildlife import SPECIES
from aquatwin.workflows.dataset.conditions import (
    AS_IN_SCENARIO,
    LabelledFrame,
    log_uniform,
    new_seed,
    one_of,
    random_camera,
    random_water,
)
from aquatwin.workflows.dataset.footage import as_recorded

RUN_S = 20.0
FRAMES_PER_SCENE = 10
MAX_SILT_NTU = 2.6  # leaves a thing a metre away under a tenth of its contrast
MIN_CLARITY = 0.12  # of another site's far wall
MAX_BRIGHTENING = 2.0
HEIGHTS = (9 / 16, 5 / 8, 3 / 4, 1)  # of another site's picture, in widths


@dataclass(frozen=True)
class Culverts:
    """Fishway scenes for a data set.

    Each scene has its own walls, fish, time of day and silt, if thicker than the scenario's.
    """

    scenario: FishwayScenario

    @property
    def classes(self) -> Sequence[str]:
        return tuple(SPECIES)

    def scene(self, rng: np.random.Generator) -> list[LabelledFrame]:
        water = self.scenario.water
        silt_ntu = one_of(rng, (0.0, MAX_SILT_NTU * np.sqrt(rng.random())))
        water = water.model_copy(update={"turbidity_ntu": max(water.turbidity_ntu, silt_ntu)})
        frames = _moments(self.scenario.world, water, self.scenario.sensors, rng)
        return [x._replace(labels=[y for y in x.labels if y.label in SPECIES]) for x in frames]


@dataclass(frozen=True)
class Sites:
    """Fishways of every shape, light and state of repair, in which every fish is called "fish"."""

    scenario: FishwayScenario

    @property
    def classes(self) -> Sequence[str]:
        return (ANY_FISH,)

    def scene(self, rng: np.random.Generator) -> list[LabelledFrame]:
        usual = self.scenario
        if rng.random() < AS_IN_SCENARIO:
            frames = _moments(usual.world, usual.water, usual.sensors, rng)
        else:
            sensors = _random_sensors(usual.sensors, rng)
            world = FishwayWorld(
                culvert=_random_culvert(sensors, rng), traffic=_random_traffic(rng)
            )
            water = random_water(usual.water, world.culvert.far_wall_m, MIN_CLARITY, rng)
            water = water.model_copy(update={"daylight": 1.0, "current_m_s": rng.uniform(0.3, 1.5)})
            frames = [
                as_recorded(x, MAX_BRIGHTENING, rng) for x in _moments(world, water, sensors, rng)
            ]
        return [x._replace(labels=[replace(y, label=ANY_FISH) for y in x.labels]) for x in frames]


def _moments(
    world: FishwayWorld, water: Water, sensors: FishwaySensors, rng: np.random.Generator
) -> list[LabelledFrame]:
    """Most are of times when something swims by."""
    culvert = Culvert(world, water, sensors.camera, RUN_S, new_seed(rng))
    camera = CulvertCamera(culvert, sensors, new_seed(rng))
    stays_s = [np.quantile(v.path.x, (0.2, 0.8)) for v in (*culvert.visits, *culvert.animals)]
    stays_s.append(np.array([0, RUN_S]))
    times_s = [rng.uniform(*one_of(rng, stays_s)) for _ in range(FRAMES_PER_SCENE)]
    return [
        LabelledFrame(*camera.frame(round(t * sensors.camera.rate_hz)), "culvert") for t in times_s
    ]


def _random_sensors(usual: FishwaySensors, rng: np.random.Generator) -> FishwaySensors:
    height = round(usual.camera.width * one_of(rng, HEIGHTS))
    camera = random_camera(usual.camera.model_copy(update={"height": height}), rng)
    changes = {
        "rate_hz": one_of(rng, (10.0, 15.0, 30.0)),
        "exposure_s": log_uniform(rng, 1 / 200, 1 / 15),
        "white_balance": rng.uniform(0.2, 1),
    }
    recorder = RecorderSettings(
        ghosting=one_of(rng, (0.0, rng.uniform(0.1, 0.5))),
        interlaced=rng.random() < 0.15,
        infrared=rng.random() < 0.4,
    )
    return FishwaySensors(camera=camera.model_copy(update=changes), recorder=recorder)


def _random_culvert(sensors: FishwaySensors, rng: np.random.Generator) -> CulvertSettings:
    window_m = log_uniform(rng, 0.4, 1.5)
    far_wall_m = window_m + rng.uniform(0.31, 0.7)
    view_m = far_wall_m * sensors.camera.height / sensors.camera.model.fx
    return CulvertSettings(
        upstream="left" if rng.random() < 0.5 else "right",
        window_m=window_m,
        far_wall_m=far_wall_m,
        height_m=np.clip(view_m * rng.uniform(0.65, 1.15), 0.4, 3),
        view_deg=one_of(rng, (0, 0, 0, 0, 0, 0, rng.uniform(20, 90), 180)),
        weeds=one_of(rng, (0, 0, 2, 5)),
        flotsam_per_min=one_of(rng, (0, 10, 30)),
        sticks_per_min=one_of(rng, (0, 6, 15)),
        window_wear=one_of(rng, (0.0, rng.random())),
        glare=one_of(rng, (0.0, rng.random(), rng.random())),
    )


def _random_traffic(rng: np.random.Generator) -> TrafficSettings:
    return TrafficSettings(
        fish_per_min=rng.uniform(10, 30),
        species=tuple(SPECIES),
        small_share=0.06,
        school_share=0.3,
        largest_school=5,
        school_lag_s=rng.uniform(0.2, 0.6),
        wild_share=0.8,
        eel_share=0.08,
        giant_share=0.06,
        animals_per_min=one_of(rng, (6, 12, 24)),
        habits=Habits(dash=0.4, zigzag=0.25, turn_back=0.25),
    )
