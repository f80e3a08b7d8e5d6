"""`aquatwin inspect` on a drawn net: 20 px meshes, of which one patch of 3 x 3 is torn out."""

import csv
import hashlib
import json
import math
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from unittest import mock

import cv2
import numpy as np
import PIL.Image
import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import silent
from aquatwin.perception.segmentation.segmenter import shipped_segmenter
from aquatwin.workflows.inspect import analysis
from aquatwin.workflows.inspect.job import InspectOptions, plan_job
from aquatwin.workflows.inspect.journal import Journal, create_journal
from aquatwin.workflows.inspect.proxies import Proxies
from aquatwin.workflows.inspect.report import write_report
from aquatwin.workflows.inspect.start import inspect_footage
from tests.hw_adapters.video.films import cut, film
from tests.perception.detectors.test_detector import foreign_model

WIDTH, HEIGHT, MESH_PX, PAN_PX = 480, 320, 20, 3
HOLE = Box(260, 120, 320, 180)
OPTIONS = InspectOptions(mesh_mm=25, hfov_deg=60)
RANGE_M = WIDTH / 2 / math.tan(math.radians(30)) * 0.025 / MESH_PX
TABLES = ("frames.csv", "defects.csv", "unjudged.csv")

pytestmark = pytest.mark.usefixtures("undrawn")


def net(torn, left=0):
    water, twine = (20, 70, 80), (200, 215, 205)
    image = np.full((HEIGHT, 2 * WIDTH, 3), water, dtype=np.uint8)
    for offset in (-1, 0, 1):
        image[offset % MESH_PX :: MESH_PX] = image[:, offset % MESH_PX :: MESH_PX] = twine
    if torn:
        image[HOLE.y0 + 2 : HOLE.y1 - 1, HOLE.x0 + 2 : HOLE.x1 - 1] = water
    noise = np.random.default_rng(left).normal(0, 2, (HEIGHT, WIDTH, 1))
    return (cv2.GaussianBlur(image, (0, 0), 0.8)[:, left : left + WIDTH] + noise).astype(np.uint8)


def photo(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image).save(path)
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tables(folder):
    return [(folder / name).read_text() for name in TABLES]


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    """Two seconds of video that pass the hole, and then a photo of it."""
    folder = tmp_path_factory.mktemp("dive")
    film(folder / "a.mp4", [net(torn=True, left=PAN_PX * number) for number in range(20)])
    photo(folder / "b.png", net(torn=True))
    return folder


@pytest.fixture(scope="module")
def whole(dive, tmp_path_factory):
    return inspect_footage([dive], OPTIONS, tmp_path_factory.mktemp("whole"))


def after(steps, action):
    calls = iter(range(1, 1000))
    return lambda done, total: action() if next(calls) == steps else None


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def test_a_hole_is_reported_once_a_source_with_its_place_and_size(whole):
    defects = rows(whole.folder / "defects.csv")
    assert [(row["id"], row["source"]) for row in defects] == [("1", "a.mp4"), ("2", "b.png")]
    for row in defects:
        centre = (int(row["x0"]) + int(row["x1"])) / 2 + PAN_PX * int(row["frame"])
        assert centre == pytest.approx(HOLE.centre[0], abs=5)
        assert float(row["size_mm"]) == pytest.approx(3 * 25 - 3, rel=0.25)
    assert (whole.summary.verdict, whole.summary.passed) == ("defects", True)


def test_range_follows_from_the_mesh_and_the_field_of_view(whole):
    frames = rows(whole.folder / "frames.csv")
    assert [row["frame"] for row in frames] == [*map(str, (0, 1, *range(2, 20, 2))), "0"]
    assert [float(row["range_m"]) for row in frames] == pytest.approx([RANGE_M] * 12, rel=0.02)


def test_black_bars_are_no_part_of_the_field_of_view(tmp_path):
    plain = net(torn=False)
    lamp = np.sin(np.linspace(-0.3, np.pi + 0.3, WIDTH)).clip(min=0)[:, None]
    photo(tmp_path / "in/barred.png", np.pad(plain, ((0, 0), (80, 80), (0, 0))))
    photo(tmp_path / "in/lamp.png", (plain * lamp).astype(np.uint8))
    frames = rows(inspect_footage([tmp_path / "in"], OPTIONS, tmp_path / "o").folder / "frames.csv")
    assert [float(row["range_m"]) for row in frames] == pytest.approx([RANGE_M] * 2, rel=0.02)


@pytest.mark.parametrize(("options", "sized"), [([], False), (["--mesh-mm", 25], True)])
def test_without_a_camera_holes_are_found_and_range_is_left_empty(
    cli, dive, tmp_path, options, sized
):
    assert cli("inspect", dive / "b.png", *options, "--out", "out").status == 0
    assert [bool(row["size_mm"]) for row in rows(tmp_path / "out/defects.csv")] == [sized]
    assert [row["range_m"] for row in rows(tmp_path / "out/frames.csv")] == [""]


@pytest.mark.parametrize(("torn_frames", "verdict"), [(3, "defects"), (1, "inconclusive")])
def test_a_hole_that_shows_only_as_the_video_ends_is_not_passed_over(
    tmp_path, torn_frames, verdict
):
    water = np.full_like(net(False), net(False)[10, 10])
    frames = [net(False, 3 * left) for left in range(8)] + [water] + [net(True)] * torn_frames
    result = inspect_footage([film(tmp_path / "a.mp4", frames, fps=5)], OPTIONS, tmp_path / "out")
    assert result.summary.verdict == verdict
    page = (result.folder / "report.html").read_text("utf-8")
    assert ("Worth a look" in page) == (verdict == "inconclusive")


def test_open_water_is_inconclusive_and_an_intact_net_is_clear(cli, tmp_path):
    water = cli("inspect", photo(tmp_path / "w.png", np.full((2160, 3840), 90, np.uint8)))
    assert (water.status, water.out.split(".")[0]) == (1, "Inconclusive")
    intact = cli("inspect", photo(tmp_path / "n.png", net(torn=False)))
    assert (intact.status, intact.out.split(".")[0]) == (0, "No defects found")


def test_bad_files_in_a_folder_are_named_and_lose_nothing(cli, tmp_path):
    photo(tmp_path / "pens/=<b>sør.PNG", net(torn=True))
    (tmp_path / "pens/0.mp4").write_text("dive notes")
    (tmp_path / "pens/z.jpg").touch()
    result = cli("inspect", "pens", "--out", "out")
    assert "0.mp4: not a video" in result.err
    assert "z.jpg: the file is empty" in result.err
    assert [row["source"] for row in rows(tmp_path / "out/defects.csv")] == ["'=<b>sør.PNG"]
    assert "=&lt;b&gt;sør.PNG" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_truncated_video_gives_the_results_up_to_the_cut(cli, dive, tmp_path):
    shutil.copy(dive / "a.mp4", tmp_path)
    result = cli("inspect", cut(tmp_path / "a.mp4", 0.45), "--out", "out")
    assert "a.mp4: truncated" in result.err
    assert "a.mp4: truncated" in (tmp_path / "out/report.html").read_text("utf-8")
    assert 3 <= len(rows(tmp_path / "out/frames.csv")) <= 6
    assert rows(tmp_path / "out/unjudged.csv")[-1]["reason"] == "not read"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.mp4"], "gone.mp4: no such file"),
        (["n.png", "empty.mp4"], "empty.mp4: the file is empty"),
        (["n.png", "notes.mp4"], "notes.mp4: not a video"),
        (["broken"], "a.jpg: not a picture"),
        (["n.png", "--mesh-mm", "-3"], "mesh_mm: should be greater than"),
        (["n.png", "--hfov-deg", "nan"], "hfov_deg: should be a finite number"),
        (["n.png", "--camera", "wide.toml", "--hfov-deg", 60], "not both"),
        (["n.png", "--camera", "wide.toml"], "not the shape of the camera file's 1280 x 720"),
        (["n.png", "--model", "notes.mp4"], "notes.mp4: not an ONNX model"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing_behind(cli, tmp_path, arguments, message):
    photo(tmp_path / "n.png", np.zeros((30, 40), np.uint8))
    photo(tmp_path / "broken/a.jpg", np.zeros((30, 40), np.uint8)).write_text("dive notes")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("dive notes")
    lens = "width = 1280\nheight = 720\nfx = 900\nfy = 900\ncx = 640\ncy = 360"
    (tmp_path / "wide.toml").write_text(f"format = 1\n{lens}")
    result = cli("inspect", *arguments)
    assert (result.status, message in result.err) == (2, True), result.err
    assert not (tmp_path / "runs").exists()


def test_ctrl_c_keeps_what_was_done_and_the_same_command_carries_on(
    dive, whole, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    stopped = inspect_footage([dive], OPTIONS, progress=after(4, ctrl_c))
    assert not json.loads((stopped.folder / "summary.json").read_text())["passed"]
    assert len(rows(stopped.folder / "frames.csv")) == 4
    steps = []
    resumed = inspect_footage([dive], OPTIONS, progress=lambda done, total: steps.append(done))
    assert (resumed.folder, resumed.summary.passed) == (stopped.folder, True)
    assert steps[0] == pytest.approx(0.6)
    assert tables(resumed.folder) == tables(whole.folder)


KILLED = """
import os, signal, sys
from pathlib import Path
from aquatwin.workflows.inspect import analysis, job, start
analysis.SAVE_EVERY_S = 0
def progress(done, total):
    if done > 1.1:
        os.kill(os.getpid(), signal.SIGKILL)
options = job.InspectOptions(mesh_mm=25, hfov_deg=60)
start.inspect_footage([Path(sys.argv[1])], options, Path(sys.argv[2]), progress=progress)
"""


def kill_9(dive, folder):
    if os.name != "posix":
        pytest.skip("needs SIGKILL")
    killed = subprocess.run([sys.executable, "-c", KILLED, dive, folder], check=False)
    assert killed.returncode == -signal.SIGKILL


def raise_an_error(dive, folder):
    with mock.patch.object(analysis, "SAVE_EVERY_S", 0), pytest.raises(ZeroDivisionError):
        inspect_footage([dive], OPTIONS, folder, progress=after(8, lambda: 1 / 0))


@pytest.mark.parametrize("crash", [raise_an_error, pytest.param(kill_9, marks=pytest.mark.full)])
def test_after_a_crash_the_report_can_be_made_and_the_work_resumed(
    cli, dive, whole, tmp_path, crash
):
    crash(dive, tmp_path)
    assert "stopped early" in cli("report", tmp_path).out
    assert len(rows(tmp_path / "frames.csv")) == 7
    inspect_footage([dive], OPTIONS, tmp_path)
    assert tables(tmp_path) == tables(whole.folder)


def test_other_work_is_never_mixed_into_a_folder(dive, whole, tmp_path):
    inspect_footage([dive], OPTIONS, tmp_path, progress=after(1, ctrl_c))
    with pytest.raises(InputError, match="differs in its options"):
        inspect_footage([dive], InspectOptions(mesh_mm=30), tmp_path)
    with pytest.raises(InputError, match="differs in its footage"):
        inspect_footage([dive / "a.mp4"], OPTIONS, tmp_path)
    with Journal(tmp_path), pytest.raises(InputError, match="another aquatwin is at work"):
        inspect_footage([dive], OPTIONS, tmp_path)
    with pytest.raises(InputError, match="holds a finished inspection"):
        inspect_footage([dive], OPTIONS, whole.folder)


def test_a_video_left_unfinished_without_its_landmarks_is_begun_again(dive, whole, tmp_path):
    inspect_footage([dive], OPTIONS, tmp_path, progress=after(8, ctrl_c))
    with closing(sqlite3.connect(tmp_path / "inspection.db")) as database, database:
        # As 0.3.0 left it, which traced only a dive with a log.
        older = "json_remove(bookmark, '$.landmarks', '$.cameras')"
        database.execute(f"UPDATE state SET bookmark = {older}, crc32 = NULL")
        database.execute("DELETE FROM traces")
    inspect_footage([dive], OPTIONS, tmp_path)
    assert tables(tmp_path) == tables(whole.folder)


def test_a_report_is_rebuilt_after_the_footage_has_gone(cli, tmp_path):
    footage = photo(tmp_path / "n.png", net(torn=True))
    folder = inspect_footage([footage], OPTIONS, tmp_path / "out").folder
    before = tables(folder)
    for path in (footage, folder / "report.html", folder / "defects.csv"):
        path.unlink()
    assert cli("report", folder).out.startswith("1 hole found")
    assert tables(folder) == before
    assert "data:image/jpeg" in (folder / "report.html").read_text("utf-8")


def test_a_survey_keeps_its_date_after_the_footage_has_gone(cli, tmp_path):
    def date(stream):
        stream.container.metadata["creation_time"] = "2026-03-15T12:00:00Z"

    footage = film(tmp_path / "a.mp4", [net(torn=False)] * 2, prepare=date)
    folder = inspect_footage([footage], OPTIONS, tmp_path / "out", model=None).folder
    footage.unlink()
    cli("report", folder)
    assert "March 2026" in (folder / "report.html").read_text("utf-8")


def test_the_path_of_a_report_stands_for_its_folder(cli, tmp_path):
    printed = cli("inspect", photo(tmp_path / "n.png", net(torn=True)), "--model", "none").out
    assert cli("report", printed.split("Report: ")[1].strip()).out == printed


def test_a_detector_sees_two_frames_a_second_and_its_plastic_is_one_defect(dive, tmp_path):
    class Bag:
        calls = 0

        def detect(self, image):
            left = 100 - 5 * PAN_PX * self.calls
            self.calls += 1
            return [Detection("plastic", Box(left, 220, left + 50, 270), 0.9)]

    detector = Bag()
    create_journal(tmp_path, plan_job([dive / "a.mp4"], OPTIONS, []))
    with Journal(tmp_path) as journal, Proxies(tmp_path) as proxies:
        work = analysis.Analysis(journal, proxies, shipped_segmenter(), detector)
        work.run(silent, threading.Event())
        write_report(journal)
    assert detector.calls == 4
    assert sorted(row["kind"] for row in rows(tmp_path / "defects.csv")) == ["hole", "plastic"]


def test_a_users_model_finds_plastic_and_is_named_in_the_summary(cli, tmp_path):
    model = foreign_model(tmp_path / "bags.onnx", [[320, 320, 80, 80, 0.9]], "{0: 'plastic'}")
    cli("inspect", photo(tmp_path / "n.png", net(torn=False)), "--model", model, "--out", "out")
    (bag,) = rows(tmp_path / "out/defects.csv")
    assert (bag["kind"], bag["x0"], bag["x1"]) == ("plastic", "210", "270")
    checksum = hashlib.sha256(model.read_bytes()).hexdigest()
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["models"][-1] == {"name": "bags.onnx", "sha256": checksum}
