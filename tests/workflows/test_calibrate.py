import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.frames import rotation_from_euler
from aquatwin.hw_adapters.video.camera_file import load_camera
from tests.hw_adapters.video.films import film

LENS = CameraModel(
    width=640, height=400, fx=470, fy=455, cx=330, cy=190, distortion=(-0.12, 0.03, 0, 0, 0)
)


@cache
def fine_rays():
    return LENS.resized(1280, 800).rays(np.mgrid[:1280, :800].T.reshape(-1, 2)).astype(np.float32)


def boards(count, tilt_rad):
    """A board of 10 by 7 squares in green water, traced through LENS."""
    rng, colours = np.random.default_rng(0), np.uint8([(110, 190, 150), (30, 90, 70)])
    for _ in range(count):
        rotation = rotation_from_euler(*rng.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.2))
        origin = -rng.uniform((-3.5, -1.2, 16), (3.5, 1.2, 18)) @ rotation + (5, 3.5, 0)
        *across, towards = rotation.T.astype(np.float32) @ fine_rays().T
        x, y = (origin[axis] - origin[2] * across[axis] / towards for axis in (0, 1))
        dark = (x > 0) & (x < 10) & (y > 0) & (y < 7) & (x.astype(int) + y.astype(int) & 1 == 0)
        picture = colours.take(dark.reshape(800, 1280), axis=0)
        small = cv2.resize(picture, (640, 400), interpolation=cv2.INTER_AREA)
        yield cv2.GaussianBlur(small, (0, 0), 0.8)


def test_a_video_of_the_board_gives_the_lens_that_filmed_it(cli, tmp_path):
    two_a_second = [board for board in boards(10, 0.5) for _ in range(2)]
    video = film(tmp_path / "board.mp4", two_a_second[:-1], fps=2)
    assert cli("calibrate", video, "--out", "out").status == 0
    camera = load_camera(Path("out/camera.toml"))
    assert camera.matrix == pytest.approx(LENS.matrix, rel=0.015)
    assert camera.distortion[0] == pytest.approx(-0.12, abs=0.02)
    assert json.loads(Path("out/summary.json").read_text())["metrics"]["pictures"] == 10


def test_boards_that_all_face_the_camera_give_no_camera_file(cli, tmp_path):
    for number, board in enumerate(boards(6, 0.01)):
        PIL.Image.fromarray(board).save(tmp_path / f"{number}.jpg")
    assert cli("calibrate", tmp_path, "--out", "out").status == 1
    assert not Path("out/camera.toml").exists()
    wrong = cli("calibrate", "0.jpg", "--board", "10x7")
    assert (wrong.status, "inner corners" in wrong.err) == (2, True)
