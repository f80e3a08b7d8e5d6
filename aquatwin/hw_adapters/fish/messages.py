"""The protocol's two messages: a command to the fish, and a report from it."""

import math
from struct import Struct
from typing import TypeVar

from aquatwin.core.fish import ArmJoints, FishCommand, Gait, Syringes
from aquatwin.core.frames import wrap_angle
from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.core.observation import BodyVector, LogEntry, Observation, Reading, Tds
from aquatwin.hw_adapters.link import updated

COMMAND, REPORT = 1, 2  # the first byte
SINE, HAS_DEPTH, HAS_ARM = 1, 2, 4  # a command's flags
NO_NEWS = -0x8000

# Counts for each unit.
MILLI = 1000
PER_DIVE_S = 10
PER_HEADING_RAD = 10_000
PER_DEGREE_C = 100
PER_PPM = 10

_COMMAND = Struct("<BB 5h 2h h 4h HH")  # kind, flags, gait, syringes, depth, arm, dive, log
_REPORT = Struct("<B hhh hhh?")  # kind, heading, speed, battery, water
_ENTRY = Struct("<HI hhh?")  # number, age, water

Value = TypeVar("Value")
Water = tuple[float | None, float | None, Tds | None]  # depth in m, temperature in degrees C


def encode_command(command: FishCommand) -> bytes:
    flags = (
        SINE * (command.gait.wave == "sine")
        | HAS_DEPTH * (command.depth_m is not None)
        | HAS_ARM * (command.arm is not None)
    )
    arm = command.arm or ArmJoints(0, 0, 0, 0)
    values = (*command.gait[:-1], *command.syringes, command.depth_m or 0.0, *arm)
    return _COMMAND.pack(
        COMMAND,
        flags,
        *(_counts(value, MILLI) for value in values),
        _unsigned(command.dive_s * PER_DIVE_S),
        _unsigned(command.log_received),
    )


def decode_command(message: bytes) -> FishCommand | None:
    if len(message) != _COMMAND.size or message[0] != COMMAND:
        return None
    _, flags, *counts, dive, log_received = _COMMAND.unpack(message)
    frequency, front, rear, lag, bias, fore, aft, depth, *arm = (n / MILLI for n in counts)
    return FishCommand(
        Gait(frequency, front, rear, lag, bias, "sine" if flags & SINE else "triangle"),
        Syringes(fore, aft),
        depth_m=depth if flags & HAS_DEPTH else None,
        dive_s=dive / PER_DIVE_S,
        arm=ArmJoints(*arm) if flags & HAS_ARM else None,
        log_received=log_received,
    )


def encode_report(news: Observation) -> bytes:
    heading_rad, velocity = _value(news.heading_rad), _value(news.velocity_m_s)
    report = _REPORT.pack(
        REPORT,
        _counts(heading_rad and wrap_angle(heading_rad), PER_HEADING_RAD),
        _counts(velocity.forward if velocity else None, MILLI),
        _counts(_value(news.battery), MILLI),
        *_water_counts((_value(news.depth_m), _value(news.temperature_c), _value(news.tds))),
    )
    if news.log is not None:
        for entry in news.log.value:
            age_ms = round(MILLI * (news.log.time_s - entry.time_s))
            report += _ENTRY.pack(entry.number, age_ms, *_water_counts(entry[2:]))
    return report


def decode_report(message: bytes, time_s: float) -> Observation | None:
    """The readings in a report that arrived at `time_s`."""
    head, tail = message[: _REPORT.size], message[_REPORT.size :]
    if len(head) != _REPORT.size or head[0] != REPORT or len(tail) % _ENTRY.size:
        return None
    _, heading, speed, battery, *water = _REPORT.unpack(head)
    depth_m, temperature_c, tds = _water(*water)
    speed_m_s = _measure(speed, MILLI)
    log = tuple(
        LogEntry(number, time_s - age_ms / MILLI, depth / MILLI, *_water(depth, *probes)[1:])
        for number, age_ms, depth, *probes in _ENTRY.iter_unpack(tail)
    )
    return updated(
        Observation(time_s),
        time_s,
        depth_m=depth_m,
        heading_rad=_measure(heading, PER_HEADING_RAD),
        velocity_m_s=None if speed_m_s is None else BodyVector(speed_m_s, 0.0, 0.0),
        battery=_measure(battery, MILLI),
        temperature_c=temperature_c,
        tds=tds,
        log=log,
    )


def _water_counts(water: Water) -> tuple[int, int, int, bool]:
    depth_m, temperature_c, tds = water
    return (
        _counts(depth_m, MILLI),
        _counts(temperature_c, PER_DEGREE_C),
        _counts(tds.ppm if tds else None, PER_PPM),
        tds is not None and tds.saturated,
    )


def _water(depth: int, temperature: int, solids: int, saturated: bool) -> Water:
    ppm = _measure(solids, PER_PPM)
    tds = None if ppm is None else Tds(ppm, saturated)
    return _measure(depth, MILLI), _measure(temperature, PER_DEGREE_C), tds


def _value(reading: Reading[Value] | None) -> Value | None:
    return reading.value if reading else None


def _counts(value: float | None, per_unit: int) -> int:
    """A value that is too large for 16 bits stops at their end, and never wraps round."""
    if value is None or math.isnan(value):
        return NO_NEWS
    return round(within(value * per_unit, 0x7FFF))


def _unsigned(counts: float) -> int:
    return round(clamp(counts, 0, 0xFFFF))


def _measure(counts: int, per_unit: int) -> float | None:
    return None if counts == NO_NEWS else counts / per_unit
