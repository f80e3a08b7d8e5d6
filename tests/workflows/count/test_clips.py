import shutil
from pathlib import Path

import numpy as np
import pytest

from aquatwin.core.passages import Interval
from aquatwin.perception.labels.yolo import read_described
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.reporting.fishway.count import Count, CountRow
from aquatwin.reporting.fishway.manual import read_manual, score_against
from aquatwin.workflows.count.start import CountOptions, count_clips
from tests.missions.fishway.staging import (
    FPS,
    GREEN,
    empty,
    grainy,
    leftward,
    rightward,
    swim,
    wall,
)
from tests.workflows.count.counting import NOON, film, metrics, page, remuxed, table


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
    counted = Count([CountRow(1, "a.mp4", 5, species, "upstream", 1)], [Interval(0, 9, "watching")])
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
        ([NOON, "--upstream", "up"], "'left', 'right', 'top' or 'bottom'"),
        ([NOON, "--region", "0,0,900,90"], "160 x 96"),
        ([NOON, "--region", "left"], "0,0,0.5,1"),
        ([NOON, "--clock-offset", "soon"], "-2d3h"),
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


@pytest.mark.parametrize(("upstream", "expected"), [("top", (1, 0)), ("bottom", (0, 1))])
def test_water_may_run_down_the_picture_or_up(count, upstream, expected):
    count(film(NOON, [x.transpose(1, 0, 2).copy() for x in leftward()]), "--upstream", upstream)
    assert metrics() == expected


@pytest.mark.parametrize(("region", "expected"), [("0,0,0.5,1", (1, 0)), ("160,0,320,96", (0, 1))])
def test_one_pane_of_a_split_screen_is_counted_by_itself(count, region, expected):
    panes = map(np.hstack, zip(leftward(), rightward(), strict=False))
    count(film(NOON, panes), "--region", region)
    assert metrics() == expected


@pytest.mark.parametrize("bars", [(160, 160), (0, 320)])
def test_black_bars_change_nothing(count, bars):
    count(film(NOON, [np.pad(x, ((40, 40), bars, (0, 0))) for x in leftward()]))
    assert metrics("upstream", "gaps") == (1, 0)


def test_footage_is_read_whatever_its_ending_and_what_is_skipped_is_named(count):
    remuxed(film("a.mp4", leftward()), NOON.replace("mp4", "rec"), "h264")
    remuxed(film("b.mp4", rightward()), "clips/2025-08-14_14-00-00", "nut")
    for name in ("2025-08-14_12-00-00.ifo", "2025-08-14_13-00-00.enc", "notes.txt"):
        Path("clips", name).write_bytes(b"no video")
    said = count("clips").err
    assert metrics("upstream", "downstream", "gap_hours") == (1, 1, 1)
    assert all(name in said and name in page() for name in (".ifo", ".enc", "notes.txt"))


def test_a_frozen_stretch_of_a_clip_is_a_gap(count):
    live = grainy(empty(4))
    count(film(NOON, live + live[-1:] * 22 * FPS + leftward(), quality=14))
    ((start, seconds, camera),) = table("gaps.csv", "start", "duration_s", "camera")
    assert (float(start[17:23]), float(seconds)) == pytest.approx((4, 22), abs=1.5)
    assert (camera, metrics()) == ("blind", (1, 0))


def test_what_was_not_counted_is_listed_with_its_reason_and_its_picture(count):
    count(film(NOON, leftward(colour=GREEN) + swim(1.2, 0.3, 1.2) + leftward()))
    tracks = table("tracks.csv", "reason", "picture")
    assert [reason for reason, _ in tracks] == ["not a fish", "turned back"]
    assert all(Path("out", picture).is_file() for _, picture in tracks)
    assert "2 other things that moved through" in page()
