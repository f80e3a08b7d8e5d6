"""Runs a detector beside the loop, so that it never holds up control."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from aquatwin.core.detection import Detection
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.protocols import Detector

_ROUNDING_S = 1e-6


class DetectorWorker:
    """One frame at a time, the newest, at most `rate_hz` times a second.

    With `delay_s`, a result arrives that long after its frame was handed in, however long it really
    takes, so a simulated run repeats exactly. Without, it arrives when it is ready.
    """

    def __init__(self, detector: Detector, rate_hz: float, delay_s: float | None) -> None:
        self._detector = detector
        self._period_s = 1 / rate_hz
        self._delay_s = delay_s
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="detector")
        self._job: Future[Sequence[Detection]] | None = None
        self._started_s = self._frame_s = -float("inf")

    def exchange(self, observation: Observation) -> Observation:
        """Add the result that is due, if any, and start on this frame if it is time to."""
        waited_s = observation.time_s - self._started_s + _ROUNDING_S
        job = self._job
        if job and (job.done() if self._delay_s is None else waited_s >= self._delay_s):
            result = Reading(self._frame_s, tuple(job.result()))
            observation = replace(observation, detections=result)
            self._job = None
        frame = observation.image
        if not self._job and frame and frame.time_s > self._frame_s and waited_s >= self._period_s:
            self._job = self._thread.submit(self._detector.detect, frame.value)
            self._started_s, self._frame_s = observation.time_s, frame.time_s
        return observation

    def close(self) -> None:
        self._thread.shutdown(wait=False)
