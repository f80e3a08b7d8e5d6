"""Moments from random runs of a fishway scenario."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aquatwin.scenarios.fishway.schema import FishwayScenario
from aquatwin.sim.camera import Renderer
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.sim.wildlife import SPECIES
from aquatwin.workflows.dataset.conditions import Frame, new_seed, one_of

RUN_S = 20.0
FRAMES_PER_SCENE = 5
MAX_SILT_NTU = 2.6  # leaves a thing a metre away under a tenth of its contrast


@dataclass(frozen=True)
class Culverts:
    """Each scene has its own walls, fish, time of day and silt, if thicker than the scenario's."""

    scenario: FishwayScenario

    @property
    def classes(self) -> Sequence[str]:
        return tuple(SPECIES)

    def scene(self, rng: np.random.Generator) -> list[Frame]:
        water, camera = self.scenario.water, self.scenario.sensors.camera
        silt_ntu = one_of(rng, (0.0, MAX_SILT_NTU * np.sqrt(rng.random())))
        water = water.model_copy(update={"turbidity_ntu": max(water.turbidity_ntu, silt_ntu)})
        culvert = Culvert(self.scenario.world, water, camera, RUN_S, new_seed(rng))
        renderer = Renderer(camera, new_seed(rng))
        stays_s = [np.quantile(v.path.x, (0.2, 0.8)) for v in culvert.visits] + [(0, RUN_S)]
        times_s = [rng.uniform(*one_of(rng, stays_s)) for _ in range(FRAMES_PER_SCENE)]
        return [Frame(*renderer.render_labelled(*culvert.sight(t)), "culvert") for t in times_s]
