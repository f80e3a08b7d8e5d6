import csv
import json
import os
import shutil
from pathlib import Path
from zoneinfo import ZoneInfo

import av
import numpy as np
import pytest

from aquatwin.core.passages import Spell
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.perception.labels.yolo import read_described
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.reporting.fishway.count import Count, Entry
from aquatwin.reporting.fishway.manual import read_manual, score_against
from aquatwin.workflows.count.schedule import times_in_name
from aquatwin.workflows.count.start import CountOptions, count_clips
from tests.missions.fishway.staging import (
    FPS,
    GREEN,
    RedDetector,
    empty,
    leftward,
    rightward,
    swim,
    wall,
)

NOON = "clips/2025-08-14_12-00-00.mp4"


@pytest.fixture
def count(cli, monkeypatch):
    monkeypatch.setattr("aquatwin.workflows.count.start.OnnxDetector", RedDetector)
    monkeypatch.setattr("aquatwin.reporting.fishway.report.figures", lambda _: [])
    usual = "--upstream", "left", "--timezone", "Europe/Oslo", "--out", "out"
    return lambda *arguments: cli("count", *usual, *arguments)


def film(name, frames, quality=20):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(Path(name), FPS, quality) as writer:
        for image in frames:
            writer.write(image)
    return name


def table(name, *columns):
    with Path("out", name).open() as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def metrics(*names):
    found = json.loads(Path("out/summary.json").read_text())["metrics"]
    return tuple(found[name] for name in names or ("upstream", "downstream"))


def test_a_clip_with_no_date_is_counted_and_timed_from_its_start(count):
    assert count(film("a.mp4", leftward())).status == 0
    ((time, picture),) = table("passages.csv", "time", "picture")
    assert Clock().parse(time) == pytest.approx(0.5 + 0.7 / 0.6, abs=0.1)
    assert Path("out", picture).is_file()
    assert table("daily.csv", "date", "net_upstream") == [("", "1")]


def test_a_fish_that_takes_three_clips_to_pass_counts_once_and_the_pauses_are_observed(count):
    film(NOON, empty(1) + swim(1.2, 0.7))
    film("clips/2025-08-14_12-00-20.mp4", swim(0.7, 0.45, speed=0.1))
    film("clips/2025-08-14_12-01-00.mp4", swim(0.45, -0.2) + empty(1))
    count("clips")
    assert metrics("upstream", "gaps", "hours_observed") == pytest.approx((1, 0, 62 / 3600), 0.02)


def test_the_rest_of_a_passage_may_come_with_the_next_command(count):
    count(film(NOON, empty(1) + swim(1.2, 0.5)))
    film("clips/2025-08-14_12-00-20.mp4", swim(0.5, -0.2) + empty(1))
    assert "has 1 of these 2 clips already" in count("clips").err
    assert metrics() == (1, 0)


def test_a_clip_counts_once_however_it_is_given_again(count):
    shutil.copy(film(NOON, leftward()), "clips/a copy.mp4")
    film("clips/smaller/2025-08-14_12-00-00.mp4", leftward(), quality=30)
    count("clips", NOON)
    assert "has 3 of these 3 clips already" in count("clips").err
    assert metrics() == (1, 0)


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
    with av.open(film("plain.mp4", leftward())) as source, av.open("dated.mp4", "w") as copy:
        copy.metadata["creation_time"] = "2025-08-14T23:30:00Z"
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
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
    ],
)
def test_the_usual_ways_to_name_a_clip_give_its_time(name):
    zone = ZoneInfo("Europe/Oslo")
    assert times_in_name(Path(name), zone) == (Clock(zone).parse("2025-08-14 22:43:31"),)


def test_a_blind_stretch_and_an_unreadable_clip_are_gaps(count):
    film(NOON, empty(2) + [np.zeros_like(wall())] * 6 * FPS + empty(2))
    Path("clips/2025-08-14_13-00-00.mp4").write_bytes(b"not a video")
    film("clips/2025-08-14_14-00-00.mp4", leftward())
    result = count("clips")
    gaps = [(camera, round(float(s))) for camera, s in table("gaps.csv", "camera", "duration_s")]
    assert gaps == [("blind", 5), ("down", 3600)]
    assert "13-00-00.mp4" in result.err


def test_an_interrupted_count_is_taken_up_without_loss_or_repeat(count):
    def ctrl_c(done, _):
        if done > 0.7:
            raise KeyboardInterrupt

    options = CountOptions(upstream="left", timezone="Europe/Oslo")
    clip = Path(film(NOON, leftward() + rightward()))
    summary = count_clips([clip], options, Path("out"), progress=ctrl_c).summary
    assert (summary.passed, metrics()) == (False, (1, 0))
    assert (count(NOON).status, metrics()) == (0, (1, 1))


def test_a_persons_corrections_reach_the_totals_and_outlast_more_counting(count, cli):
    count(film(NOON, leftward() * 3))
    Path("out/corrections.csv").write_text(
        "ID;Species;Direction;Time\n1;<b>trout</b>;;\n2;;None;\n;eel;down;2025-08-14 12:00:09\n"
    )
    assert cli("report", "out").status == 0
    assert metrics("upstream", "downstream", "corrections") == (2, 1, 3)
    count(film("clips/2025-08-14_13-00-00.mp4", empty(1)))
    assert table("species.csv", "species") == [("<b>trout</b>",), ("eel",), ("fish",)]
    assert "<b>trout" not in Path("out/report.html").read_text()


def test_a_correction_of_a_passage_that_is_not_there_is_refused(count, cli):
    count(film(NOON, leftward()))
    Path("out/corrections.csv").write_text("id,species\n7,trout\n")
    result = cli("report", "out")
    assert result.status == 2
    assert "line 2, column id" in result.err


def test_edits_made_in_passages_csv_are_not_overwritten(count, cli):
    count(film(NOON, leftward()))
    edited = Path("out/passages.csv").read_text().replace("fish", "trout")
    Path("out/passages.csv").write_text(edited)
    cli("report", "out")
    assert Path("out/passages-edited-1.csv").read_text() == edited


@pytest.mark.parametrize(
    ("manual", "expected"),
    [
        ("time,direction\n2025-08-14 12:00:03,up\n2025-08-14 12:00:04,down", {"recall": 0.5}),
        ("Date;Time;Direction\n14.8.2025;12:00:03;up", {"recall": 1}),
        ("time,direction\n2025-08-14 11:59,up\n2025-08-14 11:58,up", {"manual_left_out": 1}),
        ("time,direction\n2025-08-14 11:59:00,up", {"manual_passages": 0}),
        (f"clips,upstream,downstream\n{Path(NOON).stem},2,0", {"count_errors": 1}),
        ("date,upstream,downstream\n2025-08-14,3,0\n2025-08-15,9,9", {"count_errors": 2}),
        (f"clips,leftward,rightward\n{NOON},1,0\nother.mp4,4,4", {"count_errors": 0}),
    ],
)
def test_manual_counts_score_the_footage_that_they_share_with_the_count(count, manual, expected):
    Path("manual.csv").write_text(manual)
    count(film(NOON, leftward()), "--truth", "manual.csv")
    assert metrics(*expected) == tuple(expected.values())


@pytest.mark.parametrize(
    ("species", "right", "errors"), [("carp", 1, []), ("eel", 0, ["Eel"]), ("fish", None, [])]
)
def test_a_wrong_species_is_a_disagreement_unless_the_model_names_none(
    tmp_path, species, right, errors
):
    (tmp_path / "manual.csv").write_text("time,direction,species\n00:00:05,up,Carp")
    counted = Count([Entry(1, "a.mp4", 5, species, "upstream", 1)], [Spell(0, 9, "watching")])
    scored = score_against(read_manual(tmp_path / "manual.csv"), counted, "left")
    assert scored.metrics.get("species_right") == right
    assert [row[-1].text for row in scored.table.rows] == [f"taken for {x}" for x in errors]


def test_the_export_holds_boxed_fish_and_unexplained_motion_as_train_reads_them(count):
    done = count(film(NOON, leftward() + empty(3) + leftward(colour=GREEN)), "--export", "frames")
    images = read_described(Path("frames/data.yaml")).splits["train"]
    kinds = {(image.path.stem.split("-")[-1], len(image.labels)) for image in images}
    assert kinds == {("found", 1), ("moving", 0)}
    assert all(image.path.name.startswith(Path(NOON).stem) for image in images)
    assert f"exported to frames: {len(images)}" in done.err
    assert Path("frames/labels/train/classes.txt").read_text() == "fish\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([NOON, "--upstream", "up"], "'left' or 'right'"),
        ([NOON, "--timezone", "Europe/Olso"], "Europe/Oslo"),
        ([NOON, "undated.mp4"], "--start"),
        (["undated.mp4", "--start", "8/7/2025"], "2025-08-14 22:43:31"),
        (["broken.mp4"], "not a video"),
        ([NOON, "--truth", "broken.mp4"], "time, direction"),
        ([NOON, "--truth", "manual.csv"], "line 2, column upstream"),
        ([NOON, "--export", "clips"], "already exists"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(count, arguments, words):
    film(NOON, empty(0.2))
    film("undated.mp4", empty(0.3))
    Path("broken.mp4").write_text("not a video")
    Path("manual.csv").write_text("date,upstream,downstream\n2025-08-14,many,0")
    result = count(*arguments)
    assert (result.status, words in result.err, Path("out").exists()) == (2, True, False)


def test_a_mistyped_address_does_not_show_its_password(count):
    result = count("rtsp:/user:secret@127.0.0.1/camera")
    assert (result.status, "secret" in result.err) == (2, False)


def test_a_store_refuses_footage_whose_upstream_is_the_other_way(count):
    count(film(NOON, leftward()))
    assert count(NOON, "--upstream", "right").status == 2
