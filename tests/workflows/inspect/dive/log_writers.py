"""Rows of time, depth, heading, roll and pitch (m and degrees), as each program saves them."""

import math
import struct
from datetime import UTC, datetime

from pymavlink.dialects.v20 import ardupilotmega as mavlink

EPOCH_S = 1_755_165_600
ASS_HEAD = "[Script Info]\nScriptType: v4.00+\n\n[Events]\nFormat: Layer, Start, End, Style, Text\n"


def tlog(rows, up_us=None):
    """`up_us` is RC channel 3 for each row."""
    link, records = mavlink.MAVLink(None, 1, 1), []
    for number, (time_s, depth_m, heading, roll, pitch, *_) in enumerate(rows):
        pulses_us = (1500, 1500, 1500 if up_us is None else up_us[number], *[1500] * 15)
        angles_rad = map(math.radians, (roll, pitch, math.remainder(heading, 360)))
        for message in (
            mavlink.MAVLink_heartbeat_message(12, 3, 129, 0, 4, 3),
            mavlink.MAVLink_rc_channels_message(0, 6, *pulses_us, 0),
            mavlink.MAVLink_global_position_int_message(
                0, 0, 0, 0, round(-1e3 * depth_m), 0, 0, 0, 0
            ),
            mavlink.MAVLink_attitude_message(0, *angles_rad, 0, 0, 0),
        ):
            records += [struct.pack(">Q", round(1e6 * (EPOCH_S + time_s))), message.pack(link)]
    return b"".join(records)


def dataflash(rows, up_us=None):
    kinds = {
        1: ("CTUN", "Qf", "Qf", "TimeUS,Alt"),
        2: ("RCIN", "QHHHH", "QHHHH", "TimeUS,C3,C4,C5,C6"),
        3: ("ATT", "QccC", "QhhH", "TimeUS,Roll,Pitch,Yaw"),
    }
    records = []
    for kind, (name, codes, packing, columns) in kinds.items():
        texts = (name.encode(), codes.encode(), columns.encode())
        length = 3 + struct.calcsize(f"<{packing}")
        records.append(b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", kind, length, *texts))
    for number, (time_s, depth_m, heading, roll, pitch, *_) in enumerate(rows):
        pulses_us = (1500 if up_us is None else up_us[number], 1500, 1500, 1500)
        angles_cdeg = [round(100 * angle) for angle in (roll, pitch, heading)]
        for kind, values in (1, [-depth_m]), (2, pulses_us), (3, angles_cdeg):
            body = struct.pack(f"<{kinds[kind][2]}", round(1e6 * (200 + time_s)), *values)
            records.append(bytes([0xA3, 0x95, kind]) + body)
    return b"".join(records)


def _dialogue(start_s, text):
    start, end = (f"0:{s // 60:02.0f}:{s % 60:05.2f}" for s in (start_s, start_s + 1))
    return f"Dialogue: 0,{start},{end},Default,,0,0,0,,{text}\n"


def cockpit_ass(rows):
    events = (
        _dialogue(s, r" Aug 14, 2025\N 10:00:00 GMT+2")
        + _dialogue(s, rf"Pitch: {pitch:.1f} °\NRoll: {roll:.1f} °\NHeading: {heading - 360:.1f} °")
        + _dialogue(s, "")
        + _dialogue(s, rf"Mode: STABILIZE\NDepth: {depth_m:.4g} m")
        for s, depth_m, heading, roll, pitch, *_ in rows
    )
    return (ASS_HEAD + "".join(events)).encode()


def qgroundcontrol_ass(rows):
    """In feet. Each subtitle is of the second that has just ended."""
    events = (
        _dialogue(s - 1, r"{\an3\pos(295,1075)}Voltage:\NCamera Tilt:\NDepth:")
        + _dialogue(s - 1, rf"{{\pos(305,1075)}}15.42 v\N29 %\N{-depth_m / 0.3048:.1f} ft")
        + _dialogue(s - 1, r"{\an3\pos(950,1075)}Heading:")
        + _dialogue(s - 1, rf"{{\pos(960,1075)}}{heading:.0f} deg")
        + _dialogue(s - 1, r"{\pos(10,35)}14.08.2025")
        for s, depth_m, heading, *_ in rows
        if s >= 1
    )
    return (ASS_HEAD + "".join(events)).replace("\n", "\r\n").encode()


def qgroundcontrol_csv(rows, unit_m=1.0):
    lines = (
        f"{datetime.fromtimestamp(EPOCH_S + s, UTC):%Y-%m-%d %H:%M:%S}.000,{roll:.1f},{pitch:.1f},"
        f"{heading:.0f},{-depth_m / unit_m:.1f},--.--\n"
        for s, depth_m, heading, roll, pitch, *_ in rows
    )
    return f"Timestamp,roll,pitch,heading,altitudeRelative,altitudeAMSL\n{''.join(lines)}".encode()


def blueye_csv(rows, heave_n=None):
    """An older drone's, with no header. `heave_n` is the force for each row."""
    lines = []
    for number, (time_s, depth_m, heading, roll, pitch, *_) in enumerate(rows):
        cells = [2, 1, round(1000 * time_s), EPOCH_S + time_s, *[0] * 62]
        cells[22], cells[31] = round(1000 * depth_m), 0 if heave_n is None else heave_n[number]
        cells[33:36] = (f"{angle:.2f}" for angle in (roll, pitch, math.remainder(heading, 360)))
        lines.append(",".join(map(str, cells)) + "\n")
    return "".join(lines).encode()
