"""`aquatwin inspect --log` on rendered dives, against where holes and camera really were."""

import json
import math
import shutil
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.core.net import NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.sim.sea import Sea
from aquatwin.workflows.inspect.dive.mapping import Dive, DiveMapper
from aquatwin.workflows.inspect.journal import Journal
from aquatwin.workflows.inspect.start import inspect_footage
from tests.workflows.inspect.dive import log_writers
from tests.workflows.inspect.dive.piloted import LOG_LEAD_S, OPTIONS, PilotedDive
from tests.workflows.inspect.test_inspect import after, ctrl_c, photo, rows

PEN = PenLayout(circumference_m=20, depth_m=5)
SHORT = PilotedDive(PEN, duration_s=30, seed=2)
WAVES = Sea(wave_height_m=0.3)
LONG = {
    "commercial, outside": PilotedDive(
        PenLayout(circumference_m=157, depth_m=5, side="outside"), 70, 1, 4, compass_bias_deg=-2
    ),
    "in a sea, inside": PilotedDive(PenLayout(circumference_m=40, depth_m=5), 70, 3, 4, sea=WAVES),
    "in a sea, outside": PilotedDive(
        PenLayout(circumference_m=40, depth_m=5, side="outside"), 70, 4, 4, sea=WAVES
    ),
    "square, round a corner": PilotedDive(
        PenLayout(shape="square", circumference_m=40, depth_m=5, side="outside"),
        70,
        5,
        4,
        middle_m=5.0,
        sea=WAVES,
    ),
    "down on to a cone": PilotedDive(
        PenLayout(circumference_m=40, depth_m=3, bottom_slope_deg=30), 70, 6, 5, sea=WAVES
    ),
    "square, on to a flat bottom": PilotedDive(
        PenLayout(shape="square", circumference_m=40, depth_m=3, bottom_slope_deg=0),
        70,
        8,
        5,
        middle_m=5.0,
        sea=WAVES,
    ),
    "under a flat bottom": PilotedDive(
        PenLayout(circumference_m=40, depth_m=3, side="outside", bottom_slope_deg=0),
        70,
        7,
        5,
        sea=WAVES,
    ),
}
CAMERA_OPTIONS = "--mesh-mm", OPTIONS.mesh_mm, "--hfov-deg", OPTIONS.hfov_deg, "--model", "none"
PEN_OPTIONS = "--pen-diameter-m", 20 / math.pi, "--pen-depth-m", 5, "--side", "inside"

pytestmark = pytest.mark.usefixtures("undrawn")


class Files(NamedTuple):
    videos: list
    log: object
    analysed: object  # the results of an inspection that was refused its map
    refusal: str


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The short dive, stopped once with Ctrl-C, and given the clock offset with the wrong sign."""
    folder = tmp_path_factory.mktemp("piloted")
    videos, log = SHORT.write_videos(folder), SHORT.write_log(folder / "log.csv", short_log())
    job = videos, OPTIONS, folder / "out"
    wrong = Dive(log, PEN, [-10.0])
    with mock.patch("matplotlib.figure.Figure.savefig"):  # as `undrawn` does for a test
        inspect_footage(*job, model=None, dive=wrong, progress=after(20, ctrl_c))
        with pytest.raises(InputError) as refusal:
            inspect_footage(*job, model=None, dive=wrong)
    return Files(videos, log, folder / "out", str(refusal.value))


@cache
def short_log():
    return [*SHORT.log_rows()]


def mapped(files, tmp_path, log_rows, columns=6, starts=(), pen=PEN):
    """The bookmark, and each frame's findings, after mapping the analysed dive again."""
    log = SHORT.write_log(tmp_path / "log.csv", log_rows, columns)
    return remapped(files, tmp_path, Dive(log, pen, starts))


def remapped(files, tmp_path, dive):
    shutil.copy(files.analysed / "inspection.db", tmp_path)
    with Journal(tmp_path) as journal:
        DiveMapper(dive, journal.job).map(journal)
        return journal.bookmark, [frame.findings for frame in journal.frames()]


def assert_true_to(dive, folder):
    """Each hole in judged net once, within its stated error; and the true coverage."""
    found = rows(folder / "defects.csv")
    places = [NetPlace(float(row["along_m"]), float(row["depth_m"])) for row in found]
    apart_m = np.array([[dive.pen.apart_m(p, t.place) for t in dive.net.defects] for p in places])
    truth = dive.true_coverage(folder)
    cells = [
        np.divide(dive.pen.wrapped(t.place), truth.cell_m).astype(int) for t in dive.net.defects
    ]
    judged = {hole for hole, (column, row) in enumerate(cells) if truth.seen[row, column]}
    matched = apart_m.argmin(axis=1).tolist()
    assert len(set(matched)) == len(matched)
    assert set(matched) >= judged != set()
    assert (apart_m.min(axis=1) < [float(row["place_error_m"]) for row in found]).all()
    claimed = json.loads((folder / "summary.json").read_text())["metrics"]["claimed_coverage"]
    assert claimed == pytest.approx(truth.share, rel=0.1)


def test_a_wrong_offset_is_refused_with_the_right_one_and_loses_no_defects(files):
    assert f"give --video-start {LOG_LEAD_S}" in files.refusal
    assert {row["along_m"] for row in rows(files.analysed / "defects.csv")} == {""}
    assert not json.loads((files.analysed / "summary.json").read_text())["passed"]


def test_the_same_command_without_the_offset_then_maps_the_dive(cli, files, tmp_path):
    out = shutil.copytree(files.analysed, tmp_path / "out")
    options = *CAMERA_OPTIONS, "--log", files.log, *PEN_OPTIONS, "--out", out
    result = cli("inspect", *files.videos, *options)
    assert (result.status, result.err) == (0, "")
    assert_true_to(SHORT, out)
    starts_s = json.loads((out / "summary.json").read_text())["map"]["video_starts_s"]
    assert list(starts_s.values()) == pytest.approx([LOG_LEAD_S, LOG_LEAD_S + 15], abs=0.15)


@pytest.mark.full
@pytest.mark.parametrize("name", LONG)
def test_each_hole_is_mapped_once_within_its_stated_error(name, tmp_path):
    dive = LONG[name]
    given = Dive(dive.write_log(tmp_path / "log.csv"), dive.pen)
    result = inspect_footage(
        dive.write_videos(tmp_path), OPTIONS, tmp_path / "out", model=None, dive=given
    )
    assert_true_to(dive, result.folder)


def test_depth_and_heading_once_a_second_are_enough(files, tmp_path):
    _, frames = mapped(files, tmp_path, short_log()[::4], columns=3, starts=[40])
    defects = [defect for _, *defects in frames for defect in defects]
    for defect, true in zip(defects, SHORT.net.defects, strict=True):
        assert PEN.apart_m(defect.place, true.place) < defect.place_error_m < 0.6


def places_in(frames):
    return np.array([defect.place for _, *defects in frames for defect in defects])


@pytest.mark.parametrize(
    ("name", "write", "every"),
    [
        ("dive.tlog", log_writers.tlog, 1),
        ("dive.BIN", log_writers.dataflash, 1),
        ("blueye.csv", log_writers.blueye_csv, 1),
        ("metres.csv", log_writers.qgroundcontrol_csv, 4),
        ("feet.csv", partial(log_writers.qgroundcontrol_csv, unit_m=0.3048), 4),
        (None, log_writers.cockpit_ass, 4),
        (None, log_writers.qgroundcontrol_ass, 4),
    ],
)
def test_one_dive_gives_the_same_map_from_every_kind_of_log(
    files, tmp_path, plain, name, write, every
):
    subtitles = [video.with_suffix(".ass") for video in files.videos]
    try:
        if name:
            (tmp_path / name).write_bytes(write(short_log()[::every]))
        for part, path in enumerate(() if name else subtitles):
            shifted = [
                (s - LOG_LEAD_S - 15 * part, *values) for s, *values in short_log()[2::every]
            ]
            path.write_bytes(write([row for row in shifted if 0 <= row[0] < 16]))
        bookmark, frames = remapped(files, tmp_path, Dive(name and tmp_path / name, PEN))
    finally:
        for path in subtitles:
            path.unlink(missing_ok=True)
    assert bookmark.no_map is None
    assert places_in(frames) == pytest.approx(plain, abs=0.1 if every == 1 else 0.25)
    assert any("in feet" in notice for notice in bookmark.placement.notices) == (name == "feet.csv")


@pytest.fixture(scope="module")
def plain(files, tmp_path_factory):
    _, frames = mapped(files, tmp_path_factory.mktemp("plain"), short_log(), columns=5)
    assert len(places_in(frames)) == len(SHORT.net.defects)
    return places_in(frames)


def test_a_unit_that_the_video_cannot_settle_is_asked_for(files, tmp_path):
    level = [(s, 2.0, *angles) for s, _, *angles in short_log()[::4]]
    (log := tmp_path / "log.csv").write_bytes(log_writers.qgroundcontrol_csv(level, 0.3048))
    dive = Dive(log, PEN, [LOG_LEAD_S])
    assert "give --depth-unit" in remapped(files, tmp_path, dive)[0].no_map
    _, frames = remapped(files, tmp_path, replace(dive, depth_unit="ft"))
    assert places_in(frames)[:, 1] == pytest.approx(2, abs=0.5)


def test_frames_that_the_log_does_not_cover_have_no_place(files, tmp_path):
    log_rows = [row for row in short_log() if row[0] < LOG_LEAD_S + 7.5]
    bookmark, frames = mapped(files, tmp_path, log_rows, starts=[LOG_LEAD_S])
    placed_s = [view.time_s for view, *_ in frames if view.place]
    assert placed_s == sorted(placed_s)
    assert 7 < placed_s[-1] < 7.5
    notices = " ".join(bookmark.placement.notices)
    assert "% of part1.mp4. The rest is not on the map" in notices
    assert "part2.mp4 is not on the map" in notices


def test_each_video_can_be_given_its_own_start(files, tmp_path):
    log_rows = [(s + 60 * (s > LOG_LEAD_S + 15), *values) for s, *values in short_log()]
    bookmark, frames = mapped(files, tmp_path, log_rows, starts=[LOG_LEAD_S, LOG_LEAD_S + 75])
    assert bookmark.placement.video_starts_s["part2.mp4"] == pytest.approx(LOG_LEAD_S + 75, abs=0.5)
    assert frames[-1][0].place


@pytest.mark.parametrize(
    ("pen", "change", "message"),
    [
        ({"side": "outside"}, lambda d, h: (d, h), "give --side inside"),
        ({"circumference_m": 4}, lambda d, h: (d, h), "the pen's size"),  # it follows only 2 m
        ({}, lambda d, h: (d / 0.3048, h), "the pictures move 0.3 m"),
        ({}, lambda d, h: (d, 90 - h), "clockwise from north"),
    ],
)
def test_a_mistake_that_the_pictures_reveal_gives_no_map(files, tmp_path, pen, change, message):
    log_rows = [(s, *change(depth, heading)) for s, depth, heading, *_ in short_log()]
    bookmark, _ = mapped(files, tmp_path, log_rows, 3, [LOG_LEAD_S], PEN.model_copy(update=pen))
    assert bookmark.placement is None
    assert message in bookmark.no_map


def test_a_bottom_is_mapped_only_from_a_log_that_has_the_cameras_tilt(files, tmp_path):
    whole = PEN.model_copy(update={"bottom_slope_deg": 30})
    with pytest.raises(InputError, match="no camera tilt"):
        mapped(files, tmp_path, short_log(), columns=5, pen=whole)
    bookmark, frames = mapped(files, tmp_path, short_log(), pen=whole)
    assert bookmark.placement.pen == whole
    true_m = np.array([PEN.wrapped(defect.place) for defect in SHORT.net.defects])
    assert places_in(frames) == pytest.approx(true_m, abs=0.4)


def test_another_dives_log_matches_nowhere(files, tmp_path):
    bookmark, _ = mapped(files, tmp_path, [*replace(SHORT, seed=3, holes=0).log_rows(1.0)])
    assert "no part of it clearly matches" in bookmark.no_map


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["video", "--log", "log", *PEN_OPTIONS], "--log needs --mesh-mm"),
        (["video", *CAMERA_OPTIONS, *PEN_OPTIONS], "give --log"),
        (["video", *CAMERA_OPTIONS, "--log", "log", *PEN_OPTIONS[:4]], "needs --side"),
        (["n.png", *CAMERA_OPTIONS, "--log", "log", *PEN_OPTIONS], "needs a video"),
        (["video", *CAMERA_OPTIONS, "--log", "gone.csv", *PEN_OPTIONS], "gone.csv: No such"),
        (
            ["video", *CAMERA_OPTIONS, "--log", "log", *PEN_OPTIONS, "--video-start", -41.3],
            "does not overlap",
        ),
    ],
)
def test_bad_input_is_refused_before_any_analysis(cli, files, tmp_path, arguments, message):
    photo(tmp_path / "n.png", np.zeros((30, 40), np.uint8))
    paths = {"video": files.videos[0], "log": files.log}
    result = cli("inspect", *(paths.get(argument, argument) for argument in arguments))
    assert (result.status, message in result.err) == (2, True), result.err
    assert not (tmp_path / "runs").exists()
