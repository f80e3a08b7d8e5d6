import cv2
import numpy as np
import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.camera_file import load_camera

LENS = "width = 1280\nheight = 720\nfx = 882\nfy = 821\ncx = 680\ncy = 360\n"
CAMERA = CameraModel(
    width=640, height=400, fx=470, fy=455, cx=330, cy=190, distortion=(-0.12, 0.03, 0, 0, 0)
)


def test_a_camera_file_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "c.toml").write_text(f"format = 1\n{LENS}", "utf-8-sig", newline="\r\n")
    assert load_camera(tmp_path / "c.toml").matrix[0].tolist() == [882, 0, 680]


@pytest.mark.parametrize(
    ("text", "message"),
    [(LENS, "format = 1"), (f"format = 1\n{LENS}distorsion = 0", "did you mean 'distortion'")],
)
def test_a_faulty_camera_file_is_refused_with_the_fix(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_camera(tmp_path / "c.toml")


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_a_calibration_saved_by_opencv_loads(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"camera{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 400)
    storage.write("camera_matrix", CAMERA.matrix)
    storage.write("distortion_coefficients", np.array([CAMERA.distortion]))
    storage.release()
    assert load_camera(tmp_path / f"camera{suffix}") == CAMERA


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
    assert load_camera(path) == CAMERA
    path.write_text(ROS.replace("plumb_bob", "equidistant"))
    with pytest.raises(InputError, match="distortion_model"):
        load_camera(path)


ROS_INI = """# oST version 5.0 parameters

[image]

width
640

height
400

[narrow_stereo]

camera matrix
470.000000 0.000000 330.000000
0.000000 455.000000 190.000000
0.000000 0.000000 1.000000

distortion
-0.120000 3e-2 0.000000 0.000000 0.000000

projection
1 0 2 0
"""


def test_a_ros_ini_loads_and_a_part_of_one_is_refused(tmp_path):
    path = tmp_path / "camera.ini"
    path.write_text(ROS_INI, "utf-8-sig", newline="\r\n")
    assert load_camera(path) == CAMERA
    path.write_text(ROS_INI.partition("distortion")[0])
    with pytest.raises(InputError, match="distortion"):
        load_camera(path)
