"""Reach the stand-off and hold it, from the camera's own pictures."""

from collections import deque
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from aquatwin.controllers.policy import NET_FOLLOW
from aquatwin.core.arrays import Floats, Image
from aquatwin.envs.link import Indices
from aquatwin.envs.net.fleet import DEPTH, RANGE
from aquatwin.envs.net.following import NetFollow, Starts
from aquatwin.scenarios.net.schema import NetScenario

FARTHEST_STANDOFFS = 1.5  # of a start: a small picture loses the mesh sooner


class NetFollowPixels(NetFollow):
    """Observed: the `image`, and `readings` of the depth's error. No estimator takes part.

    There is no sweep, as nothing would tell the vehicle where along the net it is wanted.
    """

    OVERRIDES: ClassVar = {"sensors.camera.width": 160, "sensors.camera.height": 120}
    SIGNALS = NET_FOLLOW._replace(error_scales=(NET_FOLLOW.error_scales[DEPTH],))

    def __init__(self, scenario: NetScenario, count: int) -> None:
        super().__init__(scenario, count)
        self._video: list[deque[Image]] = [deque() for _ in range(count)]  # the oldest has arrived

    @property
    def observation_space(self) -> spaces.Space[Any]:
        camera = self.scenario.sensors.camera
        image = spaces.Box(0, 255, (camera.height, camera.width, 3), np.uint8)
        return spaces.Dict(image=image, readings=super().observation_space)

    def _plan_route(self) -> Floats:
        return np.zeros((1, 4))

    def _reach_m(self, murk: Floats) -> Floats:
        return np.full_like(murk, FARTHEST_STANDOFFS * self.scenario.mission.standoff_m)

    def _begin(self, rows: Indices, starts: Starts) -> None:
        super()._begin(rows, starts)
        delays_ticks = starts.delay_ticks[:, RANGE].tolist()
        for row, ticks, picture in zip(rows, delays_ticks, self._pictures(rows), strict=True):
            self._video[row] = deque([picture] * (ticks + 1), maxlen=ticks + 1)

    def _advance(self, actions: Floats) -> None:
        super()._advance(actions)
        arrives = self.rng.uniform(0, 1, self.count) >= self.scenario.sensors.camera.dropouts
        pictures = iter(self._pictures(arrives.nonzero()[0]))
        for frames, is_new in zip(self._video, arrives.tolist(), strict=True):
            frames.append(next(pictures) if is_new else frames[-1])

    def _read(self, places: Floats, murk: Floats) -> Floats:
        return places + self.scenario.sensors.depth.noise_m * self.rng.normal(len(places), 1)

    def _measured_errors(self, dt_s: float) -> Floats:
        return (self._wanted - self._readings.arrived)[:, [DEPTH]]

    def _observe(self, dt_s: float) -> None:
        super()._observe(dt_s)
        images = np.stack([frames[0] for frames in self._video])
        self.observations = {"image": images, "readings": self.observations}
