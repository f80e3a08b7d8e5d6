"""Writes a run to disk as it happens."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from mcap.records import Schema
from mcap.writer import CompressionType
from mcap_ros2.writer import Writer

from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Observation
from aquatwin.core.step import Ending, Tick
from aquatwin.reporting.recording import messages
from aquatwin.reporting.recording.definitions import definition
from aquatwin.reporting.recording.messages import (
    NANOSECONDS,
    Message,
    described,
    diagnostic,
    nanoseconds,
)
from aquatwin.reporting.summary import ModelUsed

# A killed process loses only the chunk in progress, and a few ticks fill one this small.
CHUNK_BYTES = 4096


class Recorder:
    """A listener to the run loop."""

    def __init__(
        self,
        path: Path,
        models: Sequence[ModelUsed] = (),
        started: datetime | None = None,
        scenario_checksum: str | None = None,
    ) -> None:
        """`started` is for a real robot: a twin's run has no date."""
        self._file = path.open("xb")
        self._writer = Writer(self._file, chunk_size=CHUNK_BYTES, compression=CompressionType.NONE)
        used = json.dumps([model.model_dump() for model in models])
        labels = {"format": str(messages.FORMAT), "models": used}
        if started is not None:
            labels["started"] = started.isoformat(timespec="seconds")
        if scenario_checksum is not None:
            labels["scenario_crc32"] = scenario_checksum
        self._writer.add_metadata("aquatwin", labels | {"crc32": messages.checksum(labels)})
        self._sequences: Counter[str] = Counter()
        self._schemas: dict[str, Schema] = {}
        self._newest_s: dict[str, float] = {}
        self._time_s = 0.0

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
            self._file.flush()
        except OSError as error:
            reason = f"the recording cannot be written: {self._file.name}: {error.strerror}"
            raise RobotFault(reason) from error

    def end(self, ending: Ending) -> None:
        with suppress(OSError):
            self._write_diagnostics(messages.ENDING, described(ending))

    def _write_readings(self, observation: Observation) -> None:
        for sensor, codec in messages.SENSORS.items():
            reading = getattr(observation, sensor)
            if reading is None or reading.time_s == self._newest_s.get(sensor):
                continue
            self._newest_s[sensor] = reading.time_s
            message = {"header": _header(reading.time_s, codec.frame_id)}
            message |= codec.encode(reading)
            self._write(messages.READINGS + sensor, codec.message_type, message)

    def _write_diagnostics(self, topic: str, *statuses: Message) -> None:
        message = {"header": _header(self._time_s), "status": list(statuses)}
        self._write(topic, messages.DIAGNOSTICS, message)

    def _write(self, topic: str, message_type: str, message: Message) -> None:
        if message_type not in self._schemas:
            self._schemas[message_type] = self._writer.register_msgdef(*definition(message_type))
        log_time = nanoseconds(self._time_s)
        schema, sequence = self._schemas[message_type], self._sequences[topic]
        self._writer.write_message(topic, schema, message, log_time, sequence=sequence)
        self._sequences[topic] += 1


def _header(time_s: float, frame_id: str = "") -> Message:
    sec, nanosec = divmod(nanoseconds(time_s), NANOSECONDS)
    return {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame_id}
