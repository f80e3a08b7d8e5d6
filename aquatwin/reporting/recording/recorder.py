"""Writes a run to disk as it happens."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from mcap.records import Schema
from mcap_ros2.writer import Writer

from aquatwin.core.arrays import Image
from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Ending, Tick
from aquatwin.core.storage.h264 import FrameEncoder
from aquatwin.reporting.recording import messages
from aquatwin.reporting.recording.definitions import definition
from aquatwin.reporting.recording.messages import (
    Message,
    Publication,
    described,
    diagnostic,
    header,
)
from aquatwin.reporting.summary import ModelUsed

# A killed process loses only the chunk in progress. A shorter one compresses less well.
CHUNK_S = 0.5


class _Writer(Writer):
    def flush(self) -> None:
        """End the chunk, and hand it to the operating system."""
        self._writer.flush()  # type: ignore[no-untyped-call]


def no_scene(tick: Tick) -> Iterable[Publication]:
    return ()


class Recorder:
    """A listener to the run loop."""

    def __init__(
        self,
        path: Path,
        models: Sequence[ModelUsed] = (),
        started: datetime | None = None,
        scenario_checksum: str | None = None,
        scene: Callable[[Tick], Iterable[Publication]] = no_scene,
        earlier_ticks: Sequence[int] = (),
    ) -> None:
        """`started` is for a real robot: a twin's run has no date.

        `earlier_ticks` has the length of each dive that this one resumes.
        """
        self._scene = scene
        self._file = path.open("xb")
        self._writer = _Writer(self._file)
        used = json.dumps([model.model_dump() for model in models])
        labels = {"format": str(messages.FORMAT), "models": used}
        if started is not None:
            labels["started"] = started.isoformat(timespec="seconds")
        if scenario_checksum is not None:
            labels["scenario_crc32"] = scenario_checksum
        if earlier_ticks:
            labels["earlier_ticks"] = json.dumps(earlier_ticks)
        self._writer.add_metadata("aquatwin", labels | {"crc32": messages.checksum(labels)})
        self._sequences: Counter[str] = Counter()
        self._schemas: dict[str, Schema] = {}
        self._newest_s: dict[str, float] = {}
        self._video = FrameEncoder()
        self._time_s, self._flushed_s = 0.0, -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # A file without its index still reads, so a full disk must not hide why the run ended.
        with suppress(OSError), self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]

    def __call__(self, tick: Tick) -> None:
        self._time_s = tick.observation.time_s
        try:
            self._write_readings(tick.observation)
            for publication in self._scene(tick):
                self._write(*publication)
            if tick.truth:
                truth = {name: float(value) for name, value in tick.truth.items()}
                self._write_diagnostics(messages.TRUTH, diagnostic("truth", truth))
            if tick.step.findings:
                self._write_diagnostics(messages.FINDINGS, *map(described, tick.step.findings))
            self._write_diagnostics(messages.COMMAND, described(tick.step.command))
            status = tick.step.status
            estimates = {name: float(value) for name, value in status.values.items()}
            self._write_diagnostics(
                messages.STATUS,
                diagnostic(status.state, {"outcome": status.outcome, "reason": status.reason}),
                diagnostic("values", estimates),
            )
            if self._time_s - self._flushed_s >= CHUNK_S:
                self._writer.flush()
                self._flushed_s = self._time_s
        except OSError as error:
            reason = f"the recording cannot be written: {self._file.name}: {error.strerror}"
            raise RobotFault(reason) from error

    def end(self, ending: Ending) -> None:
        with suppress(OSError):
            self._write_diagnostics(messages.ENDING, described(ending))
            self._writer.flush()

    def _write_readings(self, observation: Observation) -> None:
        if observation.image and self._is_new("image", observation.image):
            self._write_frame(observation.image)
        for sensor, codec in messages.SENSORS.items():
            if (reading := getattr(observation, sensor)) and self._is_new(sensor, reading):
                message = {"header": header(reading.time_s, codec.frame_id)} | codec.encode(reading)
                self._write(messages.READINGS + sensor, codec.message_type, message)

    def _is_new(self, sensor: str, reading: Reading[Any]) -> bool:
        last_s, self._newest_s[sensor] = self._newest_s.get(sensor), reading.time_s
        return reading.time_s != last_s

    def _write_frame(self, frame: Reading[Image]) -> None:
        """The run loop's frames come with their packets, and are not compressed again."""
        packet = self._video.encode(frame).packet
        assert packet is not None
        message = {"timestamp": messages.stamp(frame.time_s), "frame_id": messages.CAMERA_FRAME}
        self._write(
            messages.IMAGE, messages.VIDEO, message | {"data": packet.data, "format": "h264"}
        )

    def _write_diagnostics(self, topic: str, *statuses: Message) -> None:
        message = {"header": header(self._time_s), "status": list(statuses)}
        self._write(topic, messages.DIAGNOSTICS, message)

    def _write(self, topic: str, message_type: str, message: Message) -> None:
        if message_type not in self._schemas:
            self._schemas[message_type] = self._writer.register_msgdef(*definition(message_type))
        log_time = messages.nanoseconds(self._time_s)
        schema, sequence = self._schemas[message_type], self._sequences[topic]
        self._writer.write_message(topic, schema, message, log_time, sequence=sequence)
        self._sequences[topic] += 1
