"""Reads a recording, whole or cut short."""

import json
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcap.exceptions import McapError
from mcap.records import Channel, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import CRCValidationError, StreamReader
from mcap_ros2.decoder import DecoderFactory

from aquatwin.core import fish, net  # noqa: F401 (they define the commands and findings)
from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Ending, Finding, Status, Step, Tick
from aquatwin.reporting.recording import messages
from aquatwin.reporting.recording.messages import diagnostic_fields, restored
from aquatwin.reporting.summary import ModelUsed

_IMAGE = messages.READINGS + "image"


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        labels = next((r.metadata for r in self._records() if isinstance(r, Metadata)), {})
        version = labels.get("format")
        if version is None:
            raise InputError(f"{path}: not an AquaTwin recording")
        if version != str(messages.FORMAT):
            raise InputError(f"{path}: recording format {version} needs a newer AquaTwin")
        self.models = tuple(ModelUsed(**model) for model in json.loads(labels["models"]))

    def ticks(self, *, images: bool = True) -> Iterator[Tick]:
        """Every whole tick, with each observation as the mission got it."""
        readings: dict[str, Reading[Any]] = {}
        parts: dict[str, Any] = {}
        for topic, message in self._messages(lambda topic: images or topic != _IMAGE):
            sensor = topic.removeprefix(messages.READINGS)
            if codec := messages.SENSORS.get(sensor):
                readings[sensor] = Reading(_stamp_s(message), codec.decode(message))
                continue
            parts[topic] = message.status
            if topic == messages.STATUS:
                yield _tick(Observation(_stamp_s(message), **readings), parts)
                parts.clear()
                readings.pop("detections", None)  # a result is handed over only once

    def frame_times_s(self) -> list[float]:
        return [_stamp_s(message) for _, message in self._messages(_IMAGE.__eq__)]

    def frames(self, numbers: Iterable[int]) -> Iterator[Image]:
        """The camera's frames with these numbers, which must not fall."""
        stored = enumerate(self._messages(_IMAGE.__eq__))
        at, message = -1, None
        for number in numbers:
            while at < number:
                at, (_, message) = next(stored)
            yield messages.SENSORS["image"].decode(message)

    def ending(self) -> Ending:
        for _, message in self._messages(messages.ENDING.__eq__):
            ending: Ending = restored(Ending, message.status[0])
            return ending
        return Ending(completed=False, reason="the recording stops before the run's end")

    def _messages(self, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
        decoders = DecoderFactory()
        schemas: dict[int, Schema] = {}
        channels: dict[int, Channel] = {}
        for record in self._records():
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message) and wanted(channels[record.channel_id].topic):
                channel = channels[record.channel_id]
                decode = decoders.decoder_for(channel.message_encoding, schemas[channel.schema_id])
                if decode is not None:
                    yield channel.topic, decode(record.data)

    def _records(self) -> Iterator[McapRecord]:
        """The records up to the end of the file, or up to where it was cut."""
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        with file, suppress(McapError, CRCValidationError, struct.error, UnicodeDecodeError):
            yield from StreamReader(file, validate_crcs=True).records


def _stamp_s(message: Any) -> float:
    stamp = message.header.stamp
    return round(float(stamp.sec + stamp.nanosec * 1e-9), 9)


def _tick(observation: Observation, parts: dict[str, Any]) -> Tick:
    state, values = parts[messages.STATUS]
    status = Status(state.name, diagnostic_fields(values), **diagnostic_fields(state))
    commands = _known(Command, parts[messages.COMMAND]) or (Command(),)
    findings = _known(Finding, parts.get(messages.FINDINGS, ()))
    truth = diagnostic_fields(parts[messages.TRUTH][0]) if messages.TRUTH in parts else {}
    return Tick(observation, Step(commands[0], findings, status), truth)


def _known(base: type, statuses: Any) -> tuple[Any, ...]:
    """The values whose class is defined here. A user's own stay in the file, unread."""
    classes = {subclass.__name__: subclass for subclass in base.__subclasses__()}
    return tuple(restored(classes[s.name], s) for s in statuses if s.name in classes)
