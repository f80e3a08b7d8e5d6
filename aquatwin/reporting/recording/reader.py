"""Reads a recording, whole or cut short."""

import json
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from mcap.exceptions import McapError
from mcap.records import Channel, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import CRCValidationError, StreamReader
from mcap_ros2.decoder import DecoderFactory

from aquatwin.core import fish, net, passages  # noqa: F401 (they define commands and findings)
from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Ending, Finding, Status, Step, Tick
from aquatwin.reporting.recording import messages
from aquatwin.reporting.recording.messages import diagnostic_fields, nanoseconds, restored
from aquatwin.reporting.summary import ModelUsed

_IMAGE = messages.READINGS + "image"


class _Stored(NamedTuple):
    topic: str
    message: Any
    offset: int  # in the file


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._decoders = DecoderFactory()
        self._schemas: dict[int, Schema] = {}
        self._channels: dict[int, Channel] = {}
        labels = next((r.metadata for _, r in self._records() if isinstance(r, Metadata)), {})
        version = labels.get("format")
        if version is None:
            raise InputError(f"{path}: not an AquaTwin recording")
        if version != str(messages.FORMAT):
            raise InputError(f"{path}: recording format {version} needs a newer AquaTwin")
        self.models = tuple(ModelUsed(**model) for model in json.loads(labels["models"]))
        self.started = datetime.fromisoformat(labels["started"]) if "started" in labels else None

    def ticks(self, *, images: bool = True) -> Iterator[Tick]:
        """Every whole tick, with each observation as the mission got it."""
        readings: dict[str, Reading[Any]] = {}
        parts: dict[str, Any] = {}
        for topic, message, _ in self._messages(lambda topic: images or topic != _IMAGE):
            sensor = topic.removeprefix(messages.READINGS)
            if codec := messages.SENSORS.get(sensor):
                readings[sensor] = codec.decode(_stamp_s(message), message)
                continue
            parts[topic] = message.status
            if topic == messages.STATUS:
                yield _tick(Observation(_stamp_s(message), **readings), parts)
                parts.clear()
                readings.pop("detections", None)  # a result is handed over only once

    def frame_times_s(self) -> list[float]:
        return [stamp / messages.NANOSECONDS for stamp in self._frame_index]

    def frame_number(self, time_s: float) -> int:
        return self._frame_index[nanoseconds(time_s)][0]

    def frame(self, time_s: float) -> Image:
        """The camera's frame with this time stamp."""
        stamp = nanoseconds(time_s)
        _, offset = self._frame_index[stamp]
        stored = (found.message for found in self._messages(_IMAGE.__eq__, offset))
        message = next(message for message in stored if nanoseconds(_stamp_s(message)) == stamp)
        image: Image = messages.SENSORS["image"].decode(time_s, message).value
        return image

    def ending(self) -> Ending:
        for _, message, _ in self._messages(messages.ENDING.__eq__):
            ending: Ending = restored(Ending, message.status[0])
            return ending
        return Ending(completed=False, reason="the recording stops before the run's end")

    @cached_property
    def _frame_index(self) -> dict[int, tuple[int, int]]:
        """Number and offset by time stamp. MCAP writes its index last, so a killed run has none."""
        stored = enumerate(self._messages(_IMAGE.__eq__))
        return {nanoseconds(_stamp_s(found.message)): (n, found.offset) for n, found in stored}

    def _messages(self, wanted: Callable[[str], bool], start: int = 0) -> Iterator[_Stored]:
        for offset, record in self._records(start):
            if isinstance(record, Schema):
                self._schemas[record.id] = record
            elif isinstance(record, Channel):
                self._channels[record.id] = record
            elif isinstance(record, Message):
                channel = self._channels[record.channel_id]
                decode = self._decoders.decoder_for("cdr", self._schemas[channel.schema_id])
                if decode is not None and wanted(channel.topic):
                    yield _Stored(channel.topic, decode(record.data), offset)

    def _records(self, start: int = 0) -> Iterator[tuple[int, McapRecord]]:
        """Each record with its chunk's offset, up to the file's end or to where it was cut."""
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        with file, suppress(McapError, CRCValidationError, struct.error, UnicodeDecodeError):
            end = file.seek(start)
            for record in StreamReader(file, skip_magic=start > 0, validate_crcs=True).records:
                if file.tell() != end:
                    start, end = end, file.tell()
                yield start, record


def _stamp_s(message: Any) -> float:
    stamp = message.header.stamp
    return float(stamp.sec * messages.NANOSECONDS + stamp.nanosec) / messages.NANOSECONDS


def _tick(observation: Observation, parts: dict[str, Any]) -> Tick:
    state, values = parts[messages.STATUS]
    status = Status(state.name, diagnostic_fields(values), **diagnostic_fields(state))
    commands = _known(Command, parts[messages.COMMAND]) or (Command(),)
    findings = _known(Finding, parts.get(messages.FINDINGS, ()))
    truth = diagnostic_fields(parts[messages.TRUTH][0]) if messages.TRUTH in parts else {}
    return Tick(observation, Step(commands[0], findings, status), truth)


def _known(base: type[Command | Finding], statuses: Any) -> tuple[Any, ...]:
    """The values whose class is defined here. A user's own stay in the file, unread."""
    classes = {subclass.__name__: subclass for subclass in base.__subclasses__()}
    return tuple(restored(classes[s.name], s) for s in statuses if s.name in classes)
