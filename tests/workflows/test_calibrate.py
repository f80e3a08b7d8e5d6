from pathlib import Path

import cv2
import numpy as np
import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.frames import rotation_from_euler
from aquatwin.hw_adapters.video.camera_file import load_camera

LENS = CameraModel(
    width=640, height=400, fx=470, fy=455, cx=330, cy=190, distortion=(-0.12, 0.03, 0, 0, 0)
)


def photograph_boards(folder, count, tilt_rad):
    """A board of 10 by 7 squares in green water, traced through LENS."""
    folder.mkdir()
    rng, fine = np.random.default_rng(0), LENS.resized(1280, 800)
    rays = fine.rays(np.mgrid[:1280, :800].T.reshape(-1, 2))
    for number in range(count):
        rotation = rotation_from_euler(*rng.uniform(-1, 1, 3) * (tilt_rad, tilt_rad, 0.2))
        centre = rng.uniform((-3.5, -1.2, 16), (3.5, 1.2, 18))
        points = rays * (centre @ rotation[:, 2] / (rays @ rotation[:, 2]))[:, None]
        x, y, _ = ((points - centre) @ rotation + (5, 3.5, 0)).T
        dark = (x > 0) & (x < 10) & (y > 0) & (y < 7) & ((np.floor(x) + np.floor(y)) % 2 == 0)
        picture = np.where(dark.reshape(800, 1280, 1), (70, 90, 30), (150, 190, 110))
        small = cv2.resize(picture.astype(np.uint8), (640, 400), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.GaussianBlur(small, (0, 0), 0.8))
    return folder


def test_calibration_recovers_the_lens_that_took_the_pictures(cli, tmp_path):
    assert (
        cli("calibrate", photograph_boards(tmp_path / "boards", 10, 0.5), "--out", "out").status
        == 0
    )
    camera = load_camera(Path("out/camera.toml"))
    assert camera.matrix == pytest.approx(LENS.matrix, rel=0.015)
    assert camera.distortion[0] == pytest.approx(-0.12, abs=0.02)


def test_boards_that_all_face_the_camera_give_no_camera_file(cli, tmp_path):
    boards = photograph_boards(tmp_path / "boards", 6, 0.01)
    assert cli("calibrate", boards, "--out", "out").status == 1
    assert not Path("out/camera.toml").exists()
    wrong = cli("calibrate", boards / "0.jpg", "--board", "10x7")
    assert (wrong.status, "inner corners" in wrong.err) == (2, True)


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_a_calibration_saved_by_opencv_loads(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"camera{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 400)
    storage.write("camera_matrix", LENS.matrix)
    storage.write("distortion_coefficients", np.array([LENS.distortion]))
    storage.release()
    assert load_camera(tmp_path / f"camera{suffix}") == LENS


ROS = """image_width: 640
image_height: 400
camera_name: narrow_stereo
camera_matrix: {rows: 3, cols: 3, data: [470., 0., 330., 0., 455., 190., 0., 0., 1.]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.12, 3e-2, 0., 0., 0.]}
"""


def test_a_ros_calibration_loads_unless_its_lens_model_is_another(tmp_path):
    path = tmp_path / "ost.yaml"
    path.write_text(ROS, "utf-8-sig", newline="\r\n")
    assert load_camera(path) == LENS
    path.write_text(ROS.replace("plumb_bob", "equidistant"))
    with pytest.raises(InputError, match="distortion_model"):
        load_camera(path)
