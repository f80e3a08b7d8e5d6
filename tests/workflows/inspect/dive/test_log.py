"""One dive's log as different programs save it: sinking 0.1 m/s, turning 10 deg/s through north."""

import gzip
import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from blueye import protocol
from google.protobuf.internal.encoder import _VarintBytes

from aquatwin.core.errors import InputError
from aquatwin.workflows.inspect.dive.log import read_dive_log
from tests.workflows.inspect.dive import log_writers

BEGAN = datetime(2025, 8, 14, 23, 59, 57, tzinfo=UTC)
ROWS = [(s, BEGAN + timedelta(seconds=s), 1 + s / 10, (335 + 10 * s) % 360) for s in range(7)]
RAD = math.radians


def table(path, header, line, rows=ROWS):
    path.write_text("\n".join([header, *(line(*row) for row in rows)]), encoding="utf-8")
    return path


def plain(s, _, depth, heading):
    return f"{s},{depth},{heading}"


def assert_is_the_dive(log):
    depth_m, heading_rad, *_ = log.at(np.array([0.5, 2.5, 5.5]))
    assert depth_m == pytest.approx([1.05, 1.25, 1.55], abs=1e-3)
    assert np.exp(1j * heading_rad) == pytest.approx(
        np.exp(1j * np.radians([340, 0, 30])), abs=1e-3
    )


FORMS = {
    "plain": ("time_s,depth_m,heading_deg", plain),
    "QGroundControl": (
        "Timestamp,roll,pitch,heading,rollRate,altitudeRelative,altitudeAMSL,headingToHome",
        lambda s, t, d, h: f"{t:%Y-%m-%d %H:%M:%S}.000,0.1,--.--,{h},0.0,{-d:.3f},--.--,--",
    ),
    "QGroundControl through a spreadsheet": (
        "Timestamp;heading;altitudeRelative",
        lambda s, t, d, h: f"{t:%M:%S},0;{h};{-d:.1f}".replace(".", ","),
    ),
    "Cockpit": (
        "epoch,timestamp,/mavlink/1/1/AHRS2/altitude,/mavlink/1/1/ATTITUDE/yawspeed,"
        "/mavlink/1/1/ATTITUDE/yaw",
        lambda s, t, d, h: (
            f"0,{t:%Y-%m-%dT%H:%M:%S}.000Z,{-d},9,{math.remainder(RAD(h), math.tau)}"
        ),
    ),
    "Cockpit's short names": (
        "epoch,relative_alt,yaw",
        lambda s, t, d, h: f"{t.timestamp() * 1000:.0f},{-d * 1000:.0f},{RAD(h)}",
    ),
    "American": (
        "Pen 4, north side\n\nTime,Depth (ft),Heading (°)",
        lambda s, t, d, h: f"{t:%m/%d/%Y %I:%M:%S %p},{d / 0.3048},{math.remainder(h, 360)}",
    ),
    "Norwegian": (
        "Date\tTime\tDepth [cm]\tCompass",
        lambda s, t, d, h: f"{t:%d.%m.%Y\t%H:%M:%S}\t{d * 100:.0f}\t{h}",
    ),
    "dates as a spreadsheet counts them": (
        "Time,Depth,Heading",
        lambda s, t, d, h: f"{t.timestamp() / 86400 + 25569:.10f},{d},{h}",
    ),
    "a row for each sensor": (
        "time_ms,depth,heading",
        lambda s, t, d, h: f"{s * 1000},{d},\n{s * 1000},,{h}",
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rows", [ROWS, ROWS[::-2] + ROWS[1::2]], ids=["in order", "shuffled"])
def test_every_form_of_table_gives_the_same_dive(tmp_path, form, rows):
    assert_is_the_dive(read_dive_log(table(tmp_path / "log.csv", *FORMS[form], rows)))


def test_a_blueye_log_gives_the_same_dive(tmp_path):
    content = b""
    for seconds, moment, depth_m, heading_deg in ROWS:
        for message in (
            protocol.DepthTel(depth={"value": depth_m}),
            protocol.AttitudeTel(attitude={"yaw": math.remainder(heading_deg, 360)}),
        ):
            kind = type(message)
            payload = {
                "type_url": f"type.googleapis.com/blueye.protocol.{kind.__name__}",
                "value": kind.serialize(message),
            }
            record = protocol.BinlogRecord.serialize(
                {
                    "payload": payload,
                    "unix_timestamp": moment,
                    "clock_monotonic": {"seconds": 9 + seconds},
                }
            )
            content += _VarintBytes(len(record)) + record
    (tmp_path / "dive.bez").write_bytes(gzip.compress(content))
    assert_is_the_dive(log := read_dive_log(tmp_path / "dive.bez"))
    assert not log.notices
    (tmp_path / "dive.bez").write_bytes(gzip.compress(content)[:-20])
    assert "cut short" in read_dive_log(tmp_path / "dive.bez").notices[0]


SAVED = {
    "dive.tlog": log_writers.tlog,
    "00000007.BIN": log_writers.dataflash,
    "cockpit.ass": log_writers.cockpit_ass,
    "qgroundcontrol.ass": log_writers.qgroundcontrol_ass,
    "qgroundcontrol.csv": log_writers.qgroundcontrol_csv,
    "blueye.csv": log_writers.blueye_csv,
}
LEVEL_ROWS = [(s, 1 + s / 10, (335 + 10 * s) % 360, 0, 0) for s in range(20)]


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("kept", [1.0, 0.79])
def test_each_programs_log_is_read_up_to_any_cut_and_says_so(tmp_path, name, kept):
    content = SAVED[name](LEVEL_ROWS)
    (tmp_path / name).write_bytes(content[: round(kept * len(content))])
    log = read_dive_log(tmp_path / name)
    time_s = np.linspace(*log.span_s, 40)
    depth_m, heading_rad, *_ = log.at(time_s)
    assert depth_m == pytest.approx(1 + time_s / 10, abs=0.02)
    assert np.exp(1j * heading_rad) == pytest.approx(
        np.exp(1j * np.radians(335 + 10 * time_s)), abs=1e-3
    )
    assert time_s[-1] == pytest.approx(19 * kept, abs=2.5)
    assert [f"{name} is cut short" in notice for notice in log.notices] == [True] * (kept < 1)


def test_a_blueye_log_cut_within_its_first_line_is_refused(tmp_path):
    cells = log_writers.blueye_csv(LEVEL_ROWS).split(b",")
    (tmp_path / "log.csv").write_bytes(b",".join(cells[:45]))
    with pytest.raises(InputError, match="no column gives"):
        read_dive_log(tmp_path / "log.csv")


def test_zeros_at_a_tables_end_are_a_cut_and_within_it_are_refused(tmp_path):
    path = tmp_path / "log.csv"
    content = table(path, *FORMS["plain"]).read_bytes()
    path.write_bytes(content[:-1] + bytes(64))
    log = read_dive_log(path)
    assert log.span_s == (0, 5)
    assert "cut short" in log.notices[0]
    path.write_bytes(content.replace(b"345\n2,1.2", bytes(9)))
    with pytest.raises(InputError, match="line 3 is damaged"):
        read_dive_log(path)


def test_a_bin_whose_field_names_are_damaged_is_refused(tmp_path):
    content = log_writers.dataflash(LEVEL_ROWS).replace(b"TimeUS", b"xxxxxx")
    (tmp_path / "dive.BIN").write_bytes(content)
    with pytest.raises(InputError, match="damaged, as a record lacks the field TimeUS"):
        read_dive_log(tmp_path / "dive.BIN")


def test_subtitles_with_no_heading_are_refused_with_what_to_do(tmp_path):
    content = log_writers.qgroundcontrol_ass(LEVEL_ROWS).replace(b"Heading", b"Current")
    (tmp_path / "dive.ass").write_bytes(content)
    with pytest.raises(InputError, match=r"shows no heading; give this dive's \.tlog"):
        read_dive_log(tmp_path / "dive.ass")


def test_a_blueyes_export_is_read_from_when_its_sensors_start(tmp_path):
    def line(s, moment, depth, heading):
        values = f"{depth},12.5,{heading}" if s >= 0 else "0,0,0"
        return f"{moment:%m/%d/%Y %H:%M:%S} +00:00,{values},01/01/1970 00:00:{40 + s} +00:00"

    rows = [(-1, BEGAN - timedelta(seconds=1), 0, 0), *ROWS]
    log = read_dive_log(
        table(tmp_path / "log.csv", "Ts,Depth,WaterTemp,Heading,Monotonic", line, rows)
    )
    assert log.span_s == (1, 7)
    assert log.at(np.array([1.0]))[0] == pytest.approx([1])


def test_a_real_tlog_of_a_vehicle_on_a_bench_is_at_the_surface_throughout(real_data):
    log = read_dive_log(real_data / "ardusub" / "bench.tlog")
    depth_m, heading_rad, *_ = log.at(np.linspace(*log.span_s, 50))
    assert np.abs(depth_m).max() < 0.5
    assert np.isfinite(heading_rad).all()


def test_nothing_is_known_in_a_gap_or_beyond_the_ends(tmp_path):
    log = read_dive_log(table(tmp_path / "log.csv", *FORMS["plain"], ROWS[:3] + ROWS[5:]))
    assert log.covers(np.array([-0.1, 1.5, 3.5, 5.5, 6.1])).tolist() == [0, 1, 0, 1, 0]


def test_a_start_is_seconds_of_the_log_or_a_reading_of_its_clock(tmp_path):
    log = read_dive_log(table(tmp_path / "log.csv", *FORMS["QGroundControl"]))
    moments = "-2.5", "23:59:50", "00:00:02.5", "2025-08-15 00:00:01"
    assert [log.time_s(moment) for moment in moments] == [-2.5, -7, 5.5, 4]
    with pytest.raises(InputError, match="or a time such as 10:42:07"):
        log.time_s("10:42")
    with pytest.raises(InputError, match=r"give seconds$"):
        read_dive_log(table(tmp_path / "log.csv", *FORMS["plain"])).time_s("10:42:07")


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("time,altitude,heading", plain, "no column gives depth"),
        ("time,depth,heading", lambda s, t, d, h: f"{s * 100},{d},{h}", "as in time_ms"),
        ("time,depth,heading", lambda s, t, d, h: f"{s},{d * 1000},{h}", "as in depth_mm"),
        ("time,depth,heading", lambda s, t, d, h: f"{s},{d},--.--", "holds no heading"),
        ("time,depth,heading", lambda s, t, d, h: f"{s},{d},NE", "line 2, column heading"),
        ("time,depth,heading", lambda s, t, d, h: f"{t:%d/%m/%Y %H:%M},{d},{h}", "its seconds"),
        ("time,depth,heading", lambda s, t, d, h: f"8/{s % 2 + 1} 10:00:0{s},{d},{h}", "days"),
    ],
)
def test_a_log_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, header, line, message):
    with pytest.raises(InputError, match=message):
        read_dive_log(table(tmp_path / "log.csv", header, line))
