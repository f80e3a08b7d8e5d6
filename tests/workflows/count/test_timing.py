import os
import shutil
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from aquatwin.reporting.fishway.clock import Clock
from aquatwin.workflows.count.names import named_time
from tests.missions.fishway.staging import (
    empty,
    leftward,
    rightward,
)
from tests.workflows.count.counting import NOON, film, remuxed, table


def test_days_are_cut_in_the_sites_zone_and_a_long_silence_is_a_gap(count):
    film("clips/20250814T215950Z.mp4", leftward())
    film("clips/20250814T220010Z.mp4", rightward())
    film("clips/20250817T100000Z.mp4", empty(2))
    count("clips")
    assert table("daily.csv", "date", "net_upstream") == [
        ("2025-08-14", "1"),
        ("2025-08-15", "-1"),
        ("2025-08-16", ""),
        ("2025-08-17", "0"),
    ]


def test_the_hour_that_repeats_is_told_by_when_a_file_was_written_and_a_later_copy_is_known(count):
    second_s = Clock(ZoneInfo("UTC")).parse("2025-10-26 01:30:00")
    clip = film("clips/2025-10-26_02-30-00.mp4", leftward())
    os.utime(clip, (0, second_s + 5))
    count("clips")
    os.utime(clip)
    count("clips")
    ((time,),) = table("passages.csv", "time")
    assert (time[:19], time[-6:]) == ("2025-10-26T02:30:01", "+01:00")


def test_metadata_gives_the_time_where_the_name_does_not(count):
    remuxed(film("plain.mp4", leftward()), "dated.mp4", creation_time="2025-08-14T23:30:00Z")
    count("dated.mp4")
    assert table("passages.csv", "time")[0][0].startswith("2025-08-15T01:30:01")


def test_clips_with_no_time_follow_each_other_from_the_start_given(count):
    film("clips/part2.mp4", empty(10))
    count("clips", "--start", "2025-08-14 23:59:55")
    film("clips/part10.mp4", leftward())
    count("clips", "--start", "2025-08-14 23:59:55")
    assert table("passages.csv", "time")[0][0].startswith("2025-08-15T00:00:06")


@pytest.mark.parametrize(
    "name",
    [
        "1_2025-08-14_22-43-31.mp4",
        "ch01_20250814224331.mp4",
        "VID_20250814_224331123.mp4",
        "2025-08-14 at 22.43.31 (1).mov",
        "2025/08/14/224331.mkv",
        "20250814T204331Z_001.mp4",
        "20250814_204331_UTC.mp4",
        "2025-08-14T21-43-31+0100.mp4",
        "2025-08-14 at 10.43.31 PM.mp4",
        "14.08.2025_22.43.31-22.44.32.mp4",
        "cam2 8-14-2025 10.43.31 PM.avi",
        "14082025_224331.mp4",
    ],
)
def test_the_usual_ways_to_name_a_clip_give_its_time(name):
    zone = ZoneInfo("Europe/Oslo")
    assert named_time(Path(name)).times_s(zone, None) == (Clock(zone).parse("2025-08-14 22:43:31"),)


def times():
    return [time[:19] for (time,) in table("passages.csv", "time")]


@pytest.mark.parametrize(("other", "date"), [("13-04", "2025-04-03"), ("04-13", "2025-03-04")])
def test_one_name_settles_whether_the_day_comes_first(count, other, date):
    film(f"clips/{other}-2025_12-00-00.mp4", empty(1))
    count(film("clips/03-04-2025_12-00-00.mp4", leftward()))
    assert times() == [f"{date}T12:00:01"]


def test_names_that_can_be_read_either_way_are_asked_about(count):
    asked = count(film("clips/03-04-2025_12-00-00.mp4", leftward()))
    assert (asked.status, "3 April or 4 March" in asked.err) == (2, True)
    count("clips", "--date-order", "month-first")
    assert times() == ["2025-03-04T12:00:01"]


@pytest.mark.parametrize("at_once", [True, False])
def test_the_parts_of_a_recording_that_all_state_its_start_follow_one_another(count, at_once):
    Path("clips").mkdir()
    for name, frames in (("GX010042", leftward() + empty(6)), ("GX020042", leftward())):
        remuxed(film("a.mp4", frames), f"clips/{name}.MP4", creation_time="2025-08-14T10:00:00Z")
        if not at_once:
            count(f"clips/{name}.MP4")
    count("clips")
    assert times() == ["2025-08-14T12:00:01", "2025-08-14T12:00:11"]


def test_a_trail_cameras_clips_are_dated_by_when_they_were_written(count):
    for number, day in enumerate((14, 15, 17)):
        written_s = Clock(ZoneInfo("UTC")).parse(f"2025-08-{day} 10:00:04")
        os.utime(film(f"clips/IMAG000{number}.MP4", leftward()), (0, written_s))
    count("clips")
    assert times() == [f"2025-08-{day}T12:00:01" for day in (14, 15, 17)]


def test_an_offset_corrects_the_cameras_clock_also_after_counting_and_is_kept(count):
    count(film(NOON, leftward()))
    count(NOON, "--clock-offset", "-1d0:30")
    count(NOON)
    assert times() == ["2025-08-13T11:30:01"]
    assert table("daily.csv", "date", "upstream") == [("2025-08-13", "1")]


def test_a_renamed_clip_counts_once_at_its_new_time(count):
    count(film(NOON, leftward()))
    renamed = Path(NOON).rename("clips/2025-08-15_09-00-00.mp4")
    count("clips")
    assert table("passages.csv", "source", "clip_time_s") == [(renamed.name, "1.7")]
    shutil.copy(renamed, "clips/2025-08-16_09-00-00.mp4")
    assert "a copy of 2025-08-15" in count("clips").err
    assert times() == ["2025-08-15T09:00:01"]
