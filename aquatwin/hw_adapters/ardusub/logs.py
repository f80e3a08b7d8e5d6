"""An ArduSub dive's logs: a ground station's .tlog, and the autopilot's own .BIN."""

import math
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pymavlink import DFReader, mavutil

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Attitude, Observation
from aquatwin.hw_adapters.ardusub.channels import ChannelMap, Pulses
from aquatwin.hw_adapters.ardusub.port import Message
from aquatwin.hw_adapters.ardusub.telemetry import ArduSubTelemetry
from aquatwin.hw_adapters.link import updated

_BIN_START = b"\xa3\x95\x80"  # a record's two marks, and the type of those that define the others
_RECORDS = ["ATT", "CTUN", "MNT", "RCIN", "MODE", "ARM", "PARM"]
_command = lru_cache(maxsize=1024)(ChannelMap.command)  # a pilot holds each stick for many samples


class LogSample(NamedTuple):
    readings: Observation  # timed from the log's first message
    command: RovCommand  # the RC channels as force, and none while disarmed. Yaw assumes STABILIZE
    armed: bool
    mode: str

    @classmethod
    def of(cls, state: ArduSubTelemetry) -> "LogSample":
        command = _command(state.channels, state.pulses) if state.armed else RovCommand()
        return cls(state.readings, command, state.armed, state.mode_name)


class ArduSubLog(NamedTuple):
    samples: list[LogSample]  # one for each logged attitude
    cut: bool  # whether the file ends within a message


class _Dataflash(DFReader.DFReader_binary):  # type: ignore[misc]
    def init_clock(self) -> None:
        """It would parse the whole log in search of GPS time, which a dive does not have."""


def read_ardusub_log(path: Path) -> ArduSubLog:
    try:
        log = _read_bin(path) if path.suffix.lower() == ".bin" else _read_tlog(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not log.samples:
        raise InputError(
            f"{path}: no ArduSub telemetry; expected a ground station's .tlog, or the vehicle's "
            ".BIN with attitude logged"
        )
    return log


def _read_tlog(path: Path) -> ArduSubLog:
    state, samples, first_s, whole_bytes = ArduSubTelemetry(), [], None, 0
    with closing(mavutil.mavlogfile(str(path))) as log:
        for message in iter(log.recv_msg, None):
            if message.get_type() == "BAD_DATA":
                continue
            first_s, whole_bytes = first_s or message._timestamp, log.f.tell()
            taken = state.take(message, message._timestamp - first_s)
            if taken and message.get_type() == "ATTITUDE":
                samples.append(LogSample.of(state))
        return ArduSubLog(samples, cut=whole_bytes < log.filesize)


def _read_bin(path: Path) -> ArduSubLog:
    with path.open("rb") as file:
        if file.read(len(_BIN_START)) != _BIN_START:
            return ArduSubLog([], cut=False)
    with closing(_Dataflash(str(path))) as log:
        ends = (at[-1] + log.formats[kind].len for kind, at in enumerate(log.offsets) if at)
        cut = max(ends, default=0) != log.data_len
        records = iter(lambda: log.recv_match(type=_RECORDS, strict=True), None)
        try:
            return ArduSubLog(list(_bin_samples(records)), cut)
        except AttributeError as error:  # the log itself names each record's fields
            raise InputError(
                f"{path}: damaged, as a record lacks the field {error}; "
                "download it from the vehicle again, or give this dive's .tlog"
            ) from error


def _bin_samples(records: Iterator[Message]) -> Iterator[LogSample]:
    state, first_us = ArduSubTelemetry(), None
    state.armed = True  # a log begins at arming, unless LOG_DISARMED says otherwise
    for record in records:
        first_us = first_us or record.TimeUS
        time_s = (record.TimeUS - first_us) / 1e6
        match record.get_type():
            case "PARM":
                if record.Name == "LOG_DISARMED" and record.Name not in state.parameters:
                    state.armed = not record.Value
                state.parameters[record.Name] = record.Value
            case "ARM":
                state.armed = bool(record.ArmState)
            case "MODE":
                state.mode = record.ModeNum
            case "RCIN":
                state.pulses = Pulses.of(record.C3, record.C4, record.C5, record.C6)
            case "CTUN":
                state.readings = updated(state.readings, time_s, depth_m=-record.Alt)
            case "MNT":
                tilt_rad = math.radians(record.Pitch)
                state.readings = updated(state.readings, time_s, camera_tilt_rad=tilt_rad)
            case "ATT":
                roll, pitch, heading = map(math.radians, (record.Roll, record.Pitch, record.Yaw))
                angles = {"attitude": Attitude(roll, pitch), "heading_rad": heading}
                state.readings = updated(state.readings, time_s, **angles)
                yield LogSample.of(state)
