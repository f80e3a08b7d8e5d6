import math

import numpy as np
import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.observation import Attitude, CameraState
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.localisation.localiser import Localiser
from aquatwin.perception.mesh.shear import Shear
from aquatwin.perception.odometry import NetShift
from tests.missions.pens import PEN

CONE = PEN.model_copy(update={"bottom_slope_deg": 30})
SQUARE_ON = NetPose(1.0, 0.0)
STEP_M, STEP_S = 0.06, 0.2


def lap(localiser, pen, places_m, depth_m=0.5, scale=1.0, distortion=lambda _: 0.0):
    """The error of each fix along the net, and the error that it states."""
    errors = []
    for along_m, step_m in zip(places_m, np.diff(places_m, prepend=places_m[0]), strict=True):
        facing_rad = pen.facing_rad(along_m)
        camera = CameraState(facing_rad + distortion(facing_rad), depth_m)
        fix = localiser.update(NetShift(scale * step_m, 0.0), STEP_S, SQUARE_ON, camera)
        errors.append((abs(pen.offset_m(fix.place.along_m, along_m)), fix.error_m))
    return np.transpose(errors)


@pytest.mark.parametrize("side", ["inside", "outside"])
def test_heading_gives_the_place_only_after_allowing_for_the_angle_to_the_net(side):
    pen = PEN.model_copy(update={"side": side})
    yaw_rad = math.radians(25)
    boresight_m = 7.0 + math.tan(yaw_rad)
    camera = CameraState(pen.facing_rad(boresight_m) + yaw_rad, 2.0)
    fix = Localiser(pen).update(None, 0.0, NetPose(1.0, yaw_rad), camera)
    assert pen.wrapped(fix.place) == pytest.approx((7.0, 2.0), abs=0.01)


def test_a_leaning_wall_holds_more_netting_than_its_depth():
    lean_rad = math.radians(20)
    camera = CameraState(0.0, 3.0, Attitude(0.0, lean_rad))
    fix = Localiser(PEN).update(None, 0.0, SQUARE_ON, camera)
    assert fix.normal == pytest.approx([math.cos(lean_rad), 0, -math.sin(lean_rad)])
    assert fix.place.depth_m == pytest.approx((3.0 - math.sin(lean_rad)) / math.cos(lean_rad))


def test_a_dive_that_starts_deep_counts_the_netting_that_an_earlier_one_saw_leaning():
    lean_rad, first, second = math.radians(30), Localiser(PEN), Localiser(PEN)
    for depth_m in np.arange(0.6, 3.5, 0.05):
        camera = CameraState(0.0, depth_m, Attitude(0.0, lean_rad))
        second.recall(first.update(None, STEP_S, SQUARE_ON, camera).lean)
    fix = second.update(None, 0.0, SQUARE_ON, CameraState(0.0, 3.25))
    assert fix.place.depth_m == pytest.approx(3.1 / math.cos(lean_rad) + 0.15, abs=0.1)


def test_past_a_corner_the_depth_is_that_of_the_new_walls_lean():
    localiser, lean_rad = Localiser(PEN), math.radians(12)
    up, down = (CameraState(0.0, 2.0, Attitude(0.0, way * lean_rad)) for way in (1, -1))
    for pose, camera in [(SQUARE_ON, up)] * 20 + [(None, down)] * 10 + [(SQUARE_ON, down)]:
        fix = localiser.update(None, STEP_S, pose, camera)
    assert fix.place.depth_m == pytest.approx(
        (2.0 + math.sin(lean_rad)) / math.cos(lean_rad), abs=0.05
    )


def test_a_gap_on_a_deformed_wall_does_not_replace_the_reckoned_depth():
    localiser, lean = Localiser(PEN), Attitude(0.0, math.radians(50))
    for _ in range(20):
        before = localiser.update(None, STEP_S, SQUARE_ON, CameraState(0.0, 1.0, lean))
    for pose in [None] * 10 + [SQUARE_ON]:
        after = localiser.update(NetShift(0.0, 0.0), STEP_S, pose, CameraState(0.0, 1.5, lean))
    assert after.boresight.depth_m == pytest.approx(before.boresight.depth_m, abs=0.15)


@pytest.mark.parametrize(("depth_m", "is_bottom"), [(4.3, True), (2.0, False)])
def test_flat_netting_is_the_bottom_if_the_foot_is_near(depth_m, is_bottom):
    localiser = Localiser(CONE)
    for slope_deg in range(0, 80, 15):
        slope_rad = math.radians(slope_deg)
        camera = CameraState(0.0, depth_m - math.sin(slope_rad), Attitude(0.0, -slope_rad))
        fix = localiser.update(NetShift(0.0, 0.0), STEP_S, SQUARE_ON, camera)
    assert (fix.boresight.depth_m >= CONE.depth_m) == is_bottom


@pytest.mark.parametrize(("depth_m", "netting_m"), [(2.0, 0.8), (4.8, 1.0)])
def test_the_meshs_stretch_is_believed_unless_the_bottom_bends_the_pose(depth_m, netting_m):
    localiser, camera = Localiser(CONE), CameraState(0.0, depth_m)
    localiser.update(None, STEP_S, SQUARE_ON, camera)
    stretched = Shear(along=NetShift(1.25, 0.0))
    fix = localiser.update(NetShift(1.0, 0.0), STEP_S, SQUARE_ON, camera, stretched)
    assert fix.odometer_m == pytest.approx(netting_m)


def test_the_compass_holds_odometry_whose_mesh_size_is_5_percent_out():
    localiser = Localiser(PEN)
    lap(localiser, PEN, np.arange(0, 40, STEP_M), scale=1.05)
    errors_m, _ = lap(localiser, PEN, np.arange(40, 0, -STEP_M), scale=1.05)
    assert errors_m.max() < 0.25  # odometry alone would be 2 m out


def test_odometry_holds_the_place_where_the_current_has_pushed_the_wall_out_of_round():
    localiser = Localiser(PEN)
    for number in range(8):
        depth_m = 0.3 + 0.6 * number
        places_m = np.arange(0, 40, STEP_M)[:: (-1) ** number]
        bend_rad = math.radians(2) * depth_m  # 1 m along the net, at the bottom
        errors_m, stated_m = lap(
            localiser,
            PEN,
            places_m,
            depth_m,
            distortion=lambda f, b=bend_rad: b * math.sin(2 * f + 1),
        )
        assert errors_m.max() < 0.3
        assert (errors_m < stated_m).all()


def test_after_drifting_blind_the_compass_finds_the_place_again():
    localiser = Localiser(PEN)
    lap(localiser, PEN, np.arange(0, 40, STEP_M))
    localiser.update(None, 10.0, SQUARE_ON, CameraState(PEN.facing_rad(43.0), 0.5))
    errors_m, _ = lap(localiser, PEN, np.arange(43, 44, STEP_M))
    assert errors_m.max() < 0.2


@pytest.mark.parametrize("side", ["inside", "outside"])
def test_on_a_square_pen_the_place_is_in_doubt_until_the_first_corner(side):
    pen = PEN.model_copy(update={"shape": "square", "side": side, "wall_heading_deg": 30})
    places_m = np.arange(7, 30, STEP_M)
    errors_m, stated_m = lap(Localiser(pen), pen, places_m)
    assert (errors_m <= stated_m).all()
    assert stated_m[places_m < 15].min() > 5
    assert errors_m[places_m > 15.1].max() < 0.1


@pytest.mark.parametrize("slope_deg", [0, 30])
def test_down_a_spoke_and_then_sideways_the_bottom_is_reckoned_by_the_compass(slope_deg):
    pen = PEN.model_copy(update={"bottom_slope_deg": slope_deg})
    localiser, heading_rad = Localiser(pen), pen.facing_rad(7.0)
    steps = [NetShift(0.0, 0.0)] + [NetShift(0.0, 0.05)] * 80 + [NetShift(0.05, 0.0)] * 10
    for step, (right_m, down_m) in zip(steps, np.cumsum(steps, axis=0), strict=True):
        on_spoke = NetPlace(7.0, 4.0 + down_m)
        right, _, into = pen.axes(on_spoke)
        camera_m = pen.point(on_spoke) + right_m * right - into
        attitude = Attitude(0.0, float(pen.slope_rad(on_spoke.depth_m)))
        fix = localiser.update(
            step, STEP_S, SQUARE_ON, CameraState(heading_rad, camera_m[2], attitude)
        )
    camera = CameraModel.from_hfov(640, 360, math.pi / 2)
    viewpoint = Viewpoint(SQUARE_ON, fix.place, fix.roll_rad, pen=pen)
    middle, edge = viewpoint.locate(camera, np.array([[319.5, 179.5], [639.5, 179.5]]))
    assert pen.apart_m(middle, NetPlace(*pen.moved(on_spoke, (0.5, 0)))) < 0.05
    assert pen.apart_m(edge, NetPlace(*pen.moved(on_spoke, (1.5, 0)))) < 0.1
