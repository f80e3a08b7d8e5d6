from dataclasses import replace

import cv2
import numpy as np
import pytest

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.water import Water
from tests.sim.camera.shots import (
    CLEAR,
    FOCAL_PX,
    PLAIN_CAMERA,
    bare_net,
    blocked_light,
    facing,
    ripple,
    shoot,
)

MESH_M = 0.0275
BLUE = 2  # the colour that clear water hardly fades


def across(image):
    return image[150:210, :, 1].mean(axis=0)


@pytest.mark.parametrize("range_m", [0.3, 1.0, 2.0])
def test_mesh_period_is_focal_length_times_bar_length_over_range(range_m):
    period_px, _ = ripple(across(shoot(bare_net(waviness=1), facing(range_m))))
    assert period_px == pytest.approx(FOCAL_PX * MESH_M / range_m, rel=0.005)


@pytest.mark.parametrize("skew_deg", [0, 30])
def test_diamond_knots_lie_a_diagonal_apart(skew_deg):
    net = bare_net(hanging="diamond", skew_deg=skew_deg)
    blocked = blocked_light(net, facing(0.5))[..., BLUE]
    diagonal_px = FOCAL_PX * 2 * MESH_M * np.sin(np.radians(45 - skew_deg / 2)) / 0.5
    shifted = np.interp(np.arange(500) + diagonal_px, np.arange(640), blocked[180])
    assert np.corrcoef(blocked[180, :500], shifted)[0, 1] > 0.95


@pytest.mark.parametrize("range_m", [0.4, 1.0])
def test_twine_blocks_its_solidity(range_m):
    ratio = 2.5 / 27.5
    blocked = blocked_light(bare_net(), facing(range_m))[..., BLUE].mean()
    assert blocked == pytest.approx(2 * ratio - ratio**2, abs=0.015)


@pytest.mark.parametrize("fouling", [0.15, 0.5])
def test_fouling_blocks_the_stated_share_of_the_openings(fouling):
    clean, fouled = bare_net(), bare_net(fouling=fouling)
    open_when_clean = 1 - blocked_light(clean, facing(0.8))[..., BLUE].mean()
    views = [facing(0.8, along_m) for along_m in range(-20, 20, 2)]
    still_open = 1 - np.array([blocked_light(fouled, view)[..., BLUE].mean() for view in views])
    shares = 1 - still_open / open_when_clean
    assert shares.mean() == pytest.approx(fouling, rel=0.15)
    assert shares.std() > 0.1 * fouling  # it comes in patches


def test_fouling_does_not_repeat_along_the_net():
    net = bare_net(fouling=0.3)

    def patches(meshes_along):
        blocked = blocked_light(net, facing(1.0, meshes_along * MESH_M))[..., BLUE]
        return cv2.GaussianBlur(blocked, (0, 0), 7).ravel()

    here = patches(0)
    assert all(abs(np.corrcoef(here, patches(shift))[0, 1]) < 0.5 for shift in (64, 256, 1024))


@pytest.mark.parametrize("period_px", [2.6, 2.05, 1.5, 1.03, 0.52])
def test_a_receding_net_shows_no_moire(period_px):
    row = across(shoot(bare_net(), facing(FOCAL_PX * MESH_M / period_px, depth_m=10)))
    assert row.min() > 50
    beats = cv2.GaussianBlur(row[None], (0, 0), 1.5) - cv2.GaussianBlur(row[None], (0, 0), 25)
    assert np.abs(beats[0, 80:-80]).max() < 0.5  # grey levels


def test_in_reference_water_the_mesh_shows_at_2_m_and_not_at_3_m():
    net, water, camera = Net(NetSettings(), 0), Water(), CameraSettings()
    near, far = (ripple(across(shoot(net, facing(r), water, camera))[220:420]) for r in (2, 3))
    assert near[0] == pytest.approx(FOCAL_PX * MESH_M / 2, rel=0.02)
    assert near[1] > 2
    assert far[1] < 1  # grey levels, which is less than the noise


def test_sideways_motion_blurs_only_the_upright_bars():
    speed_m_s = MESH_M / PLAIN_CAMERA.exposure_s / 3
    views = facing(1.0), facing(1.0, velocity_m_s=np.array([0, speed_m_s, 0]))
    still, moving = (blocked_light(bare_net(), view)[..., BLUE] for view in views)
    upright, level = (ripple(moving.mean(a))[1] / ripple(still.mean(a))[1] for a in (0, 1))
    assert upright == pytest.approx(np.sinc(1 / 3), abs=0.05)
    assert level == pytest.approx(1, abs=0.05)


def test_turning_blurs_as_much_as_the_sideways_motion_that_it_mimics():
    turning = facing(1.0, turn_rate_rad_s=np.array([0, 0, 0.6]))
    sliding = facing(1.0, velocity_m_s=np.array([0, 0.6, 0]))
    cancelling = replace(sliding, turn_rate_rad_s=-turning.turn_rate_rad_s)
    views = turning, sliding, cancelling, facing(1.0)
    turn, slide, both, still = (ripple(across(shoot(bare_net(), v))[260:380])[1] for v in views)
    assert turn == pytest.approx(slide, rel=0.03)
    assert both == pytest.approx(still, rel=0.03)


@pytest.mark.parametrize("broken_bars", [2, 9, 40])
@pytest.mark.parametrize("hanging", ["square", "diamond"])
def test_the_true_size_of_a_hole_is_the_largest_circle_in_its_picture(broken_bars, hanging):
    hole = DefectSettings(along_m=0, depth_m=2, broken_bars=broken_bars)
    net = bare_net(seed=broken_bars, waviness=1, hanging=hanging, defects=[hole])
    clear = blocked_light(net, facing(0.4))[..., BLUE] < 0.4
    _, radius_px, _, centre = cv2.minMaxLoc(cv2.distanceTransform(np.uint8(clear), cv2.DIST_L2, 0))
    (truth,) = net.defects
    assert 2 * radius_px * 0.4 / FOCAL_PX == pytest.approx(truth.size_m, abs=0.002)
    place_m = (np.array(centre) - (319.5, 179.5)) * 0.4 / FOCAL_PX + (0, 2)
    assert place_m == pytest.approx(truth.place, abs=0.15 * truth.size_m)


def test_a_holes_box_fits_its_opening_through_a_distorting_lens():
    camera = PLAIN_CAMERA.model_copy(update={"distortion": (-0.12, 0.01, 0, 0, 0)})
    net = bare_net(defects=[DefectSettings(along_m=0.45, depth_m=2.1, broken_bars=10)])
    view = facing(0.5, yaw_deg=15)
    _, (hole,) = Renderer(camera, 0).render_labelled(Scene(CLEAR, net), view)
    clear = np.uint8(blocked_light(net, view, camera=camera)[..., BLUE] < 0.3)
    *_, regions, _ = cv2.connectedComponentsWithStats(clear, connectivity=4)
    x, y, width, height, _ = max(regions[1:], key=lambda region: region[-1])
    assert hole.box == pytest.approx((x, y, x + width, y + height), abs=2)


@pytest.mark.parametrize("side", ["inside", "outside"])
def test_a_pens_mesh_is_sharp_where_its_ends_meet(side):
    net = bare_net(shape="cylinder", diameter_m=200 * MESH_M * 10 / np.pi, side=side)
    seam_m = net.settings.length_m / 2
    body = Pose(net.point(seam_m, 2.0) - net.normal(seam_m, 2.0), rotation_from_euler(0, 0, np.pi))
    at_seam = across(shoot(net, View(body.camera(np.zeros(3)))))
    assert at_seam == pytest.approx(across(shoot(net, facing(1.0))), abs=4)


def test_the_net_ends_at_its_edges():
    blocked = blocked_light(bare_net(width_m=1, depth_m=2), facing(1.0))[..., BLUE]
    edge_px = round(FOCAL_PX / 2)
    assert blocked[:175, 325 - edge_px : 315 + edge_px].mean() > 0.15
    assert blocked[185:].mean() < 0.02
    assert blocked[:, : 315 - edge_px].mean() < 0.02


@pytest.mark.parametrize("shape", ["flat", "cylinder"])
@pytest.mark.parametrize(
    "view",
    [facing(0.0), facing(-0.5), facing(1, yaw_deg=90), facing(1, depth_m=-1, pitch_deg=-90)],
)
def test_any_pose_gives_a_picture(shape, view):
    net = Net(NetSettings(shape=shape, random_holes=2, random_plastic=1), 0)
    image, _ = Renderer(CameraSettings(width=97, height=61), 0).render_labelled(
        Scene(Water(), net), view
    )
    assert image.shape == (61, 97, 3)
    assert image[..., 1].min() > 10
