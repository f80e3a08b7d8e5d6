import cv2
import numpy as np
import pytest

from aquatwin.perception.mesh.reading import read_mesh
from tests.perception.mesh.scenes import clip, reference, still, woven


@pytest.mark.parametrize("period_px", [4, 7, 12, 20, 33, 60, 100])
def test_the_period_is_read_at_every_scale(period_px):
    bars = period_px * np.array([[0.96, 0.28], [-0.28, 0.96]])
    reading = read_mesh(woven(bars, twine=max(0.06, 1 / period_px)))
    assert reading.share > 0.9
    assert reading.periods_px == pytest.approx(period_px, rel=0.15)  # no harmonic among them
    assert reading.periods_px[np.argmax(reading.prominence)] == pytest.approx(period_px, rel=0.01)


def test_the_bars_of_a_sheared_mesh_are_its_sides_and_not_its_short_diagonal():
    bars = read_mesh(woven(np.array([[14.0, 7.0], [14.0, -7.0]]))).bars_px
    assert np.abs(bars[..., 0]) == pytest.approx(14, abs=0.2)
    assert np.abs(bars[..., 1]) == pytest.approx(7, abs=0.2)


def test_twine_as_bright_as_the_water_is_read_by_its_colour():
    cover = (woven(15 * np.eye(2))[..., None] - 60.0) / 120
    water, twine = np.array([0, 150, 130]), np.array([130, 101, 40])
    picture = (water + cover * (twine - water)).round().astype(np.uint8)
    assert np.ptp(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)) <= 1
    assert np.median(read_mesh(picture).periods_px) == pytest.approx(15, rel=0.01)


def test_the_map_is_unknown_over_a_black_bar():
    picture = woven(10 * np.eye(2))
    picture[:, :200] = 0
    periods = read_mesh(picture).period_map(64, 36)
    assert np.isnan(periods[:, :10]).all()
    assert periods[:, 24:] == pytest.approx(10, rel=0.02)


def test_a_4k_frame_is_read_in_its_own_pixels():
    picture = cv2.resize(woven(12 * np.eye(2)), (3840, 2160), interpolation=cv2.INTER_CUBIC)
    assert np.median(read_mesh(picture).periods_px) == pytest.approx(72, rel=0.01)


@pytest.mark.parametrize("square_px", [8, 20, 45])
def test_a_chessboard_is_no_mesh(square_px):
    squares = np.indices((360, 640)) // square_px
    assert not read_mesh((40 + 180 * (squares.sum(axis=0) % 2)).astype(np.uint8)).found


def test_stripes_noise_and_open_water_are_no_mesh():
    stripes = woven(np.diag([12.0, 1e4]))
    noise = np.random.default_rng(0).integers(0, 256, (360, 640, 3), dtype=np.uint8)
    water = reference().shoot(reference().stand(30.0), lights=1.0)
    assert not any(read_mesh(picture).found for picture in (stripes, noise, water))


@pytest.mark.parametrize("shape", [(1, 1), (3, 500, 3), (40, 30, 3), (360, 640)])
def test_a_blank_picture_of_any_size_has_no_mesh(shape):
    reading = read_mesh(np.zeros(shape, np.uint8))
    assert not reading.found
    assert reading.share == 0


def test_real_nets_are_found(real_data):
    folders = (real_data / "nets" / name for name in ("intact", "holes", "standoff"))
    paths = [path for folder in folders for path in folder.iterdir()]
    assert len(paths) >= 17
    assert [path.name for path in paths if not read_mesh(still(path)).found] == []


@pytest.mark.parametrize("name", ["cloud", "flicker", "fouled"])
def test_the_net_is_found_throughout_real_clips(real_data, name):
    frames = clip(real_data / "nets" / "intact_video" / f"{name}.mp4", every=6)
    assert {read_mesh(frame).found for frame in frames} == {True}


def test_real_reefs_and_sea_beds_have_no_mesh(real_data):
    paths = (real_data / "nets" / "no_net").iterdir()
    assert {read_mesh(still(path)).found for path in paths} == {False}
