"""A recording that stands in for the robot that it was made on."""

from dataclasses import replace
from typing import Self

from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.protocols import Detector
from aquatwin.reporting.recording.reader import Recording


class RecordedRobot:
    """Gives the recorded observations in order, whatever it is told to do.

    Each detector result arrives at the tick that it did, made afresh by `detector` from its frame.
    """

    def __init__(self, recording: Recording, detector: Detector | None) -> None:
        self._recording, self._detector = recording, detector
        self._ticks = recording.ticks()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def observe(self) -> Observation:
        observation = next(self._ticks).observation
        result = observation.detections
        if not (result and self._detector and self._recording.has_frame(result.time_s)):
            return replace(observation, detections=None)
        frame_s = result.time_s
        found = tuple(self._detector.detect(self._recording.frame(frame_s)))
        return replace(observation, detections=Reading(frame_s, found))

    def act(self, command: Command) -> None:
        pass
