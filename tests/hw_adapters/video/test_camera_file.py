import pytest

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.camera_file import load_camera

LENS = "width = 1280\nheight = 720\nfx = 882\nfy = 821\ncx = 680\ncy = 360\n"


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
