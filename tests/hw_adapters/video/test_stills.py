import cv2
import numpy as np
import PIL.Image
import pytest

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.stills import read_still
from tests.hw_adapters.video.films import cut, numbered

RAMP = np.tile(np.arange(256, dtype=np.uint8), (4, 1))
EXIF_ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("grey.PNG", RAMP),
        ("16-bit.png", RAMP.astype(np.uint16) * 257),
        ("16-bit-colour.tif", np.dstack([RAMP.astype(np.uint16) * 257] * 3)),
        ("12-in-16-bit.tif", np.rint(RAMP / 255 * 4095).astype(np.uint16)),
        ("float.tif", RAMP.astype(np.float32) / 255),
        ("opaque-ø.png", np.dstack([RAMP] * 3 + [np.full_like(RAMP, 255)])),
        ("fading.png", np.dstack([np.full_like(RAMP, 255)] * 3 + [RAMP])),
    ],
)
def test_a_picture_reads_the_same_however_it_is_stored(tmp_path, name, stored):
    path = tmp_path / name
    path.write_bytes(cv2.imencode(path.suffix.lower(), stored)[1])
    image = read_still(path)
    assert image.dtype == np.uint8
    np.testing.assert_array_equal(image, np.dstack([RAMP] * 3))


def test_a_phone_photo_is_turned_upright(tmp_path):
    exif = PIL.Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    PIL.Image.fromarray(numbered(0)).save(tmp_path / "a.JPG", exif=exif)
    image = read_still(tmp_path / "a.JPG")
    assert image.shape == (64, 48, 3)
    assert image[2, -3].tolist() == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize("size", [(8193, 10), (14000, 14000)])
def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path, size):
    (tmp_path / "a.pgm").write_text("P5 {} {} 255\n".format(*size))
    with pytest.raises(InputError, match="limit of 8192 pixels"):
        read_still(tmp_path / "a.pgm")


def test_an_iphones_picture_is_refused_with_the_way_round(tmp_path):
    (tmp_path / "IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic" + bytes(100))
    with pytest.raises(InputError, match="export it as JPEG"):
        read_still(tmp_path / "IMG_1.HEIC")


def test_half_a_picture_is_not_passed_off_as_whole(tmp_path):
    PIL.Image.effect_noise((64, 64), 50).save(tmp_path / "a.jpg")
    with pytest.raises(InputError, match=r"a\.jpg: .*truncated"):
        read_still(cut(tmp_path / "a.jpg", 0.5))
