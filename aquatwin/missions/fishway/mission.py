"""The fish counter as a mission, with the run loop's detector."""

from collections import deque

from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.passages import CameraCondition, Side
from aquatwin.core.step import Status, Step
from aquatwin.missions.fishway.counter import FishCounter

KEPT_FRAMES = 128  # the longest delay of a detector, at the highest rate of a camera
SOURCE = "camera"


class CountingMission:
    """A result arrives after its frame, so frames wait here to be counted with it."""

    def __init__(self, upstream: Side, duration_s: float) -> None:
        self._counter = FishCounter(upstream)
        self._duration_s = duration_s
        self._frames: deque[Reading[Image]] = deque(maxlen=KEPT_FRAMES)
        self._state: CameraCondition = "watching"

    def step(self, observation: Observation) -> Step:
        if observation.image is not None:
            self._frames.append(observation.image)
        judged = []
        if result := observation.detections:
            while self._frames and self._frames[0].time_s < result.time_s:
                self._frames.popleft()
            frame = self._frames[0]
            seen = self._counter.feed(frame.value, frame.time_s, lambda _: result.value, SOURCE)
            self._state, judged = seen.state, seen.judged
        if observation.time_s >= self._duration_s:
            judged += self._counter.finish()
        return Step(Command(), tuple(x.movement for x in judged), Status(self._state))
