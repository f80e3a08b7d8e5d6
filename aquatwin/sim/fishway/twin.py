"""The fixed camera in the culvert, as a robot that takes no commands."""

from collections.abc import Mapping
from typing import Self

from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation, Reading
from aquatwin.sim.camera import CameraSettings, Renderer
from aquatwin.sim.fishway.culvert import Culvert


class SimulatedFishway:
    def __init__(self, culvert: Culvert, camera: CameraSettings, seed: int) -> None:
        self._culvert, self._camera = culvert, camera
        self._renderer = Renderer(camera, seed)
        self._frame = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def observe(self) -> Observation:
        time_s = self._frame / self._camera.rate_hz
        image = self._renderer.render(*self._culvert.sight(time_s))
        return Observation(time_s, Reading(time_s, image))

    def act(self, command: Command) -> None:
        self._frame += 1

    def truth(self) -> Mapping[str, float]:
        """Each "direction/species/number" is the level in the picture of a fish that passes now."""
        truth = {"fish": float(len(self._culvert.visits))}
        for number, visit in enumerate(self._culvert.visits):
            crossing = visit.crossing
            if crossing and round(crossing.time_s * self._camera.rate_hz) == self._frame:
                level = self._camera.model.project(crossing.place_m)[1] / self._camera.height
                truth[f"{crossing.direction}/{visit.true_name}/{number}"] = level
        return truth
