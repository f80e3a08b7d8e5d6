"""Reads a recording: whole, cut short or damaged."""

import json
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from mcap.records import Channel, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import MAGIC_SIZE
from mcap_ros2.decoder import DecoderFactory

from aquatwin.core import fish, net, passages  # noqa: F401 (they define commands and findings)
from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Ending, Finding, Status, Step, Tick
from aquatwin.reporting.drawing import WHITE, write_text
from aquatwin.reporting.recording import messages
from aquatwin.reporting.recording.chunks import stretches, summary_records
from aquatwin.reporting.recording.frames import GroupOfPictures, Playback, StoredFrame
from aquatwin.reporting.recording.messages import diagnostic_fields, nanoseconds, restored, seconds
from aquatwin.reporting.summary import ModelUsed

RECORDING_FILE = "run.mcap"

_MAX_GAPS_LISTED = 5
_BLANK_SHAPE = (360, 640, 3)  # where no frame is left to give the camera's
# Any other topic is for viewers. Those show the ground truth, which must not reach an observation.
_SENSOR_TOPICS = {messages.READINGS + sensor for sensor in messages.SENSORS}
_STEP_TOPICS = {messages.TRUTH, messages.FINDINGS, messages.COMMAND, messages.STATUS}


class _Stored(NamedTuple):
    topic: str
    message: Message
    offset: int  # in the file


class _Frame(NamedTuple):
    keyframe_s: float  # of the one that it depends on
    keyframe_offset: int


@dataclass
class _Index:
    """MCAP writes its own index last, so a killed run has none."""

    frames: dict[int, _Frame] = field(default_factory=dict)  # by time stamp
    numbers: dict[int, int] = field(default_factory=dict)  # also of frames that cannot be decoded
    gaps_s: list[tuple[float, float]] = field(default_factory=list)  # between whole ticks
    last_s: float = 0.0  # of the last whole tick
    end_lost: bool = True
    ending: Ending | None = None


class _Recent(threading.local):
    """The frames round the one that this thread last asked for."""

    def __init__(self) -> None:
        self.group = GroupOfPictures([])


class Recording:
    """A run's recording, from its results folder or its .mcap file."""

    def __init__(self, path: str | Path) -> None:
        self.path = path = Path(path, RECORDING_FILE) if Path(path).is_dir() else Path(path)
        self._decoders = DecoderFactory()
        self._schemas: dict[int, Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._recent = _Recent()
        self._labels = labels = self._read_labels()
        if not labels and not self._index.last_s:
            raise InputError(f"{path}: not an AquaTwin recording, or damaged throughout")
        if (version := labels.get("format")) not in (None, "1", str(messages.FORMAT)):
            raise InputError(f"{path}: recording format {version} needs a newer AquaTwin")
        self.models = _models(labels)
        self.started = _started(labels)
        self.scenario_checksum = labels.get("scenario_crc32")
        self.earlier_ticks: list[int] = json.loads(labels.get("earlier_ticks", "[]"))  # by dive

    def ticks(self, *, images: bool = True, sensors: bool = True) -> Iterator[Tick]:
        """Every whole tick, with each observation as the mission got it, less lost frames.

        It is quicker without the `images`, and without the other `sensors`.
        """
        topics = _STEP_TOPICS | _SENSOR_TOPICS if sensors else _STEP_TOPICS
        readings: dict[str, Reading[Any] | None] = {}
        parts: dict[str, Any] = {}
        whole, playback = True, Playback()
        for stored in self._messages():
            if stored is None:
                whole = False
                continue
            if stored.topic == messages.IMAGE:
                if images:
                    image = playback.decode(frame := self._frame_in(stored))
                    readings["image"] = None if image is None else Reading(frame.time_s, image)
                continue
            if stored.topic not in topics:
                continue
            message, sensor = self._decoded(stored), stored.topic.removeprefix(messages.READINGS)
            if codec := messages.SENSORS.get(sensor):
                readings[sensor] = codec.decode(seconds(message.header.stamp), message)
                continue
            parts[stored.topic] = message.status
            if stored.topic == messages.STATUS:
                if whole:
                    yield _tick(Observation(seconds(message.header.stamp), **readings), parts)
                parts, whole = {}, True
                readings.pop("detections", None)  # a result is handed over only once

    def losses(self, *, with_end: bool = True) -> list[str]:
        """What is missing from it, in words."""
        index = self._index
        lost = [] if self._labels else ["its date and the names of its models"]
        lost += [f"{start_s:.1f} to {end_s:.1f} s" for start_s, end_s in index.gaps_s]
        if more := lost[_MAX_GAPS_LISTED:]:
            missing_s = sum(end_s - start_s for start_s, end_s in index.gaps_s)
            lost[_MAX_GAPS_LISTED:] = [f"{len(more)} more intervals ({missing_s:.1f} s in all)"]
        if undecodable := len(index.numbers) - len(index.frames):
            lost.append(f"the pictures of {undecodable} more frames")
        if index.end_lost and with_end:
            lost.append(f"everything after {index.last_s:.1f} s")
        return [f"{self.path.name} has lost {', '.join(lost)}"] if lost else []

    def frame_times_s(self) -> list[float]:
        return [stamp / messages.NANOSECONDS for stamp in self._index.frames]

    def has_frame(self, time_s: float) -> bool:
        return nanoseconds(time_s) in self._index.frames

    def keyframe_s(self, time_s: float) -> float:
        """The time of the frame from which this one is decoded. A lost frame is its own."""
        entry = self._index.frames.get(nanoseconds(time_s))
        return entry.keyframe_s if entry else time_s

    def frame_number(self, time_s: float) -> int:
        """That of a lost frame is interpolated."""
        numbers, stamp = self._index.numbers, nanoseconds(time_s)
        if stamp in numbers:
            return numbers[stamp]
        return round(float(np.interp(stamp, *np.transpose(sorted(({0: 0} | numbers).items())))))

    def frame(self, time_s: float) -> Image:
        """The camera's frame with this time stamp. They come quickest in order."""
        if (entry := self._index.frames.get(nanoseconds(time_s))) is None:
            raise InputError(f"{self.path}: has no frame at {time_s:g} s")
        time_s = nanoseconds(time_s) / messages.NANOSECONDS
        if time_s not in self._recent.group.times_s:
            self._recent.group = GroupOfPictures(list(self._group_of(entry)))
        if (image := self._recent.group.image(time_s)) is None:
            raise InputError(f"{self.path}: the frame at {time_s:g} s is no picture")
        return image

    def picture(self, time_s: float) -> Image:
        """For a report: that frame, or a black one which says that it was lost."""
        if self.has_frame(time_s):
            return self.frame(time_s)
        other_s = next(iter(self.frame_times_s()), None)
        blank = np.zeros(_BLANK_SHAPE if other_s is None else self.frame(other_s).shape, np.uint8)
        write_text(blank, "This frame was lost", 8, len(blank) // 2, WHITE)
        return blank

    def ending(self) -> Ending:
        return self._index.ending or Ending(False, "the recording stops before the run's end")

    @cached_property
    def _index(self) -> _Index:
        index, number, damaged, in_gap = _Index(), -1, False, False
        playback, keyframe = Playback(), (0.0, 0)
        for stored in self._messages():
            if stored is None:
                damaged = in_gap = True
            elif stored.topic == messages.IMAGE:
                frame = self._frame_in(stored)
                number = max(number + 1, frame.sequence)  # which older files leave at 0
                keyframe = (frame.time_s, stored.offset) if frame.stands_alone else keyframe
                index.numbers[nanoseconds(frame.time_s)] = number
                if playback.admit(frame):
                    index.frames[nanoseconds(frame.time_s)] = _Frame(*keyframe)
            elif stored.topic == messages.STATUS and damaged:  # the end of a tick that is not whole
                damaged = False
            elif stored.topic == messages.STATUS:
                time_s = stored.message.log_time / messages.NANOSECONDS
                if in_gap:
                    index.gaps_s.append((index.last_s, time_s))
                index.last_s, in_gap = time_s, False
            elif stored.topic == messages.ENDING:
                index.ending = restored(Ending, self._decoded(stored).status[0])
                index.end_lost = in_gap
                break
        return index

    def _group_of(self, entry: _Frame) -> Iterator[StoredFrame]:
        stored = filter(None, self._messages(entry.keyframe_offset))
        frames = (self._frame_in(each) for each in stored if each.topic == messages.IMAGE)
        yield (first := next(frame for frame in frames if frame.time_s == entry.keyframe_s))
        if first.is_video:
            yield from takewhile(lambda frame: not frame.stands_alone, frames)

    def _frame_in(self, stored: _Stored) -> StoredFrame:
        return StoredFrame.of(self._decoded(stored), stored.message.sequence)

    def _read_labels(self) -> dict[str, str]:
        """Empty if they are damaged."""
        with self._open() as file:
            for _, records in stretches(file):
                for record in records or ():
                    if isinstance(record, Metadata):
                        return record.metadata if _are_sound(record.metadata) else {}
        return {}

    def _messages(self, start: int = MAGIC_SIZE) -> Iterator[_Stored | None]:
        """With None wherever some are lost."""
        with self._open() as file:
            for offset, records in stretches(file, start):
                if records is None:
                    self._define(self._repeated_definitions)
                    yield None
                    continue
                self._define(records)
                for message in (record for record in records if isinstance(record, Message)):
                    channel = self._channels.get(message.channel_id)
                    if channel is not None and channel.schema_id in self._schemas:
                        yield _Stored(channel.topic, message, offset)
                    else:
                        yield None

    @cached_property
    def _repeated_definitions(self) -> list[McapRecord]:
        with self._open() as file:
            return [x for x in summary_records(file) if isinstance(x, Schema | Channel)]

    def _define(self, records: Iterable[McapRecord]) -> None:
        for record in records:
            if isinstance(record, Schema):
                self._schemas[record.id] = record
            elif isinstance(record, Channel):
                self._channels[record.id] = record

    def _decoded(self, stored: _Stored) -> Any:
        schema = self._schemas[self._channels[stored.message.channel_id].schema_id]
        if (decode := self._decoders.decoder_for("cdr", schema)) is None:
            raise InputError(f"{self.path}: {stored.topic} is not in a ROS 2 message type")
        return decode(stored.message.data)

    def _open(self) -> BinaryIO:
        try:
            return self.path.open("rb")
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error


def _are_sound(labels: dict[str, str]) -> bool:
    """Those of older files have no checksum."""
    rest = {key: text for key, text in labels.items() if key != "crc32"}
    if "crc32" in labels:
        return labels["crc32"] == messages.checksum(rest)
    try:
        _models(labels), _started(labels)
    except (ValueError, TypeError):
        return False
    return "format" in labels and "models" in labels


def _models(labels: dict[str, str]) -> tuple[ModelUsed, ...]:
    return tuple(ModelUsed(**model) for model in json.loads(labels.get("models", "[]")))


def _started(labels: dict[str, str]) -> datetime | None:
    return datetime.fromisoformat(labels["started"]) if "started" in labels else None


def _tick(observation: Observation, parts: dict[str, Any]) -> Tick:
    state, values = parts[messages.STATUS]
    status = Status(state.name, diagnostic_fields(values), **diagnostic_fields(state))
    commands = _known(Command, parts[messages.COMMAND]) or (Command(),)
    findings = _known(Finding, parts.get(messages.FINDINGS, ()))
    truth = diagnostic_fields(parts[messages.TRUTH][0]) if messages.TRUTH in parts else {}
    return Tick(observation, Step(commands[0], findings, status), truth)


def _descendants(base: type) -> list[type]:
    children: list[type] = base.__subclasses__()
    return [x for child in children for x in (child, *_descendants(child))]


def _known(base: type[Command | Finding], statuses: Any) -> tuple[Any, ...]:
    """The values whose class is defined here. A user's own stay in the file, unread."""
    classes = {subclass.__name__: subclass for subclass in _descendants(base)}
    return tuple(restored(classes[s.name], s) for s in statuses if s.name in classes)
