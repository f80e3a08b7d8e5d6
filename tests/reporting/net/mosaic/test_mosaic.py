import io
import re
import shutil
import tracemalloc

import cv2
import numpy as np
import pytest
from PIL import Image
from selenium.webdriver.support.select import Select

from aquatwin.core.net import NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.reporting.drawing import DARK
from aquatwin.reporting.net.mosaic import viewer
from aquatwin.reporting.net.mosaic.build import write_mosaic
from aquatwin.reporting.net.mosaic.chart import CELL_PX, chart_for
from aquatwin.reporting.net.mosaic.tiles import overview
from tests.hw_adapters.bench import wait_until
from tests.reporting.net.mosaic.filming import HOLE_M, MESH_M, Dive, laps, page_data

WALL = PenLayout(circumference_m=6, depth_m=1)


def made(folder, dive):
    """The whole mosaic at its finest, the page's data, and the chart."""
    assert write_mosaic(folder, dive.survey, dive.footage, dive.fetch)
    chart = chart_for(dive.survey, dive.footage)
    return overview(folder / "mosaic", chart, max(chart.size_px)), page_data(folder), chart


def holes_in(picture, px_per_m):
    """The centres of the patches of water that are wider than a mesh."""
    smooth = cv2.medianBlur(picture, 3)
    water = (smooth[..., 0] < 110) & (np.abs(smooth.astype(int) - DARK).max(axis=-1) > 6)
    room_px = cv2.distanceTransform(np.pad(water, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    wide = (room_px > 0.35 * HOLE_M * px_per_m).view(np.uint8)
    return cv2.connectedComponentsWithStats(wide)[3][1:]


def test_a_hole_shows_once_at_its_listed_place_though_the_frames_are_misplaced(tmp_path):
    holes, stations = [NetPlace(1.0, 0.5), NetPlace(4.2, 0.3)], laps(WALL)
    errors_m = np.random.default_rng(0).uniform(-0.1, 0.1, (len(stations), 2))
    picture, data, _ = made(tmp_path, Dive(WALL, stations, holes, errors_m))
    found_m = sorted(holes_in(picture, data["pxPerM"]).tolist())
    np.testing.assert_allclose(np.divide(found_m, data["pxPerM"]), holes, atol=0.015)
    pins_px = sorted(pin["at"] for pin in data["pins"])
    np.testing.assert_allclose(np.divide(pins_px, data["pxPerM"]), holes, atol=0.01)


@pytest.mark.parametrize(
    "kind",
    [
        {"shape": "round", "side": "inside", "bottom_slope_deg": 30},
        {"shape": "square", "side": "outside", "bottom_slope_deg": 0, "wall_heading_deg": 20},
    ],
)
def test_the_bottom_is_shown_in_plan_as_the_camera_saw_it(tmp_path, kind):
    pen = PenLayout(circumference_m=8, depth_m=0.5, **kind)
    hole = NetPlace(1.7, 1.1)
    picture, data, chart = made(tmp_path, Dive(pen, laps(pen), [hole]))
    (_, bottom), px_per_m = chart.insets, data["pxPerM"]
    centre_px = chart.pixel(bottom, bottom.panel.size_m / 2)
    north_m, east_m, _ = pen.point(hole)
    right_m = east_m if pen.side == "inside" else -east_m
    (found_px,) = holes_in(picture, px_per_m)
    np.testing.assert_allclose((found_px - centre_px) / px_per_m, (right_m, -north_m), atol=0.02)
    np.testing.assert_allclose(data["pins"][0]["at"], found_px, atol=0.02 * px_per_m)
    filmed = cv2.circle(
        np.zeros(picture.shape[:2]), centre_px.astype(int), int(0.9 * px_per_m), 1, -1
    )
    assert (cv2.blur(picture, (5, 5))[filmed > 0, 1] > DARK[1] + 6).all()


@pytest.mark.parametrize(("every", "most_read"), [(2, 0.6), (8, 0.9)])
def test_spare_frames_are_read_only_where_the_others_leave_gaps(tmp_path, every, most_read):
    """A view is 0.87 m wide, so those of every eighth station do not meet."""
    dive, read = Dive(WALL, laps(WALL, step_m=0.15)), []
    frames = [x._replace(spare=n % every > 0) for n, x in enumerate(dive.footage.frames())]

    def fetch(source, places):
        read.extend(places)
        return dive.fetch(source, places)

    footage = dive.footage._replace(frames=lambda: frames)
    write_mosaic(tmp_path, dive.survey, footage, fetch)
    chart = chart_for(dive.survey, footage)
    picture = overview(tmp_path / "mosaic", chart, max(chart.size_px))[:-CELL_PX, :-CELL_PX]
    assert (cv2.blur(picture, (5, 5))[..., 1] > DARK[1] + 6).all()
    assert len(read) < most_read * len(frames)


def test_tiles_outlast_their_footage_and_none_are_made_without_it(tmp_path):
    dive = Dive(WALL, laps(WALL, share=0.2))
    assert write_mosaic(tmp_path, dive.survey, dive.footage, lambda *_: ()) == []
    assert list(tmp_path.iterdir()) == []
    first = write_mosaic(tmp_path, dive.survey, dive.footage, dive.fetch)
    assert write_mosaic(tmp_path, dive.survey, dive.footage, lambda *_: ()) == first != []


@pytest.mark.full
def test_memory_grows_by_a_small_share_of_the_picture(tmp_path):
    def peak_and_picture_bytes(circumference_m):
        pen = PenLayout(circumference_m=circumference_m, depth_m=4)
        dive, folder = Dive(pen, laps(pen, 0.6), width_px=320), tmp_path / str(circumference_m)
        folder.mkdir()
        tracemalloc.start()
        write_mosaic(folder, dive.survey, dive.footage, dive.fetch)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([peak, 3 * np.prod(chart_for(dive.survey, dive.footage).size_px)])

    more_memory, more_picture = peak_and_picture_bytes(80) - peak_and_picture_bytes(20)
    assert more_memory < 0.1 * more_picture


@pytest.mark.parametrize("phone", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_browser_zooms_from_the_whole_pen_to_a_hole(browser, tmp_path, monkeypatch, phone):
    """The phone has the page alone, and the computer reads nearly all its tiles from the folder."""
    monkeypatch.setattr(viewer, "OVERVIEW_BYTES", 25_000)
    if phone:
        screen = {"width": 390, "height": 760, "deviceScaleFactor": 2, "mobile": True}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    else:
        monkeypatch.setattr(viewer, "DEFECT_BYTES", 0)
    pen = PenLayout(circumference_m=12, depth_m=1.5)
    made(tmp_path, Dive(pen, laps(pen, share=0.5), [NetPlace(3.0, 0.7)]))
    if phone:
        shutil.rmtree(tmp_path / "mosaic")
    browser.get((tmp_path / "mosaic.html").as_uri())
    stage = browser.find_element("tag name", "main")

    def screen():
        return np.array(Image.open(io.BytesIO(stage.screenshot_as_png)).convert("RGB"))

    def shows_half_unseen():
        red, green, blue = screen().astype(int).transpose(2, 0, 1)
        unseen, net = (red > 110) & (red > 2 * blue), (green > 90) & (green > red)
        return 0.6 < unseen.sum() / max(net.sum(), 1) < 1.4

    def shows_one_hole_in_sharp_mesh():
        picture = screen()
        px_per_m = browser.execute_script(
            "return viewport.viewportToImageZoom(viewport.getZoom(true)) * mosaic.pxPerM"
        ) * (picture.shape[1] / stage.rect["width"])
        found = holes_in(picture, px_per_m) - np.divide(picture.shape[1::-1], 2)
        spectrum = np.abs(np.fft.rfft(picture[..., 0].mean(axis=1), 8192))[40:]
        mesh_m = 8192 / (40 + spectrum.argmax()) / px_per_m
        is_centred = len(found) == 1 and np.abs(found).max() < 0.04 * px_per_m
        return is_centred and mesh_m == pytest.approx(MESH_M, rel=0.1) and px_per_m > 500

    wait_until(shows_half_unseen)
    browser.save_screenshot(tmp_path / "whole.png")
    Select(browser.find_element("id", "defects")).select_by_visible_text("Hole no. 1, 120 mm")
    wait_until(shows_one_hole_in_sharp_mesh)
    browser.save_screenshot(tmp_path / "hole.png")
    assert re.search(r"Bearing 90°.E, 0.7 m deep", browser.find_element("id", "where").text)
