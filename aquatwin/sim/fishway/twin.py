"""The fixed camera in the culvert, as a robot that takes no commands."""

from collections.abc import Mapping
from typing import Self

from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation, Reading
from aquatwin.sim.fishway.camera import CulvertCamera
from aquatwin.sim.fishway.culvert import Culvert
from aquatwin.sim.fishway.settings import FishwaySensors

MIDDLE = 0.1  # of the width, each way. A fish that hovers there crosses at no clear moment


class SimulatedFishway:
    def __init__(self, culvert: Culvert, sensors: FishwaySensors, seed: int) -> None:
        self._culvert, self._camera = culvert, sensors.camera
        self._recorder = CulvertCamera(culvert, sensors, seed)
        self._frame = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def observe(self) -> Observation:
        image, _ = self._recorder.frame(self._frame)
        return Observation(self._time_s, Reading(self._time_s, image))

    def act(self, command: Command) -> None:
        self._frame += 1

    def truth(self) -> Mapping[str, float]:
        """Each "direction/species/number" is the level of a passing fish, while in the middle."""
        truth = {"fish": float(len(self._culvert.visits))}
        size = self._camera.width, self._camera.height
        for number, visit in enumerate(self._culvert.visits):
            if visit.direction and visit.is_present(self._time_s):
                across, level = self._camera.model.project(visit.path(self._time_s)[:3]) / size
                right_m = visit.path([self._time_s, self._time_s + 1 / self._camera.rate_hz])[:, 0]
                if abs(across - 0.5) < MIDDLE or right_m.prod() < 0:
                    truth[f"{visit.direction}/{visit.true_name}/{number}"] = level
        return truth

    @property
    def _time_s(self) -> float:
        return self._frame / self._camera.rate_hz
