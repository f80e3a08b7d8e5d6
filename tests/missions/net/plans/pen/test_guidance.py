import math

import numpy as np
import pytest

from aquatwin.core.frames import rotation_from_euler
from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.localisation.localiser import NetFix
from aquatwin.missions.net.navigator import Fix
from aquatwin.missions.net.plans.pen.creases import Creases
from aquatwin.missions.net.plans.pen.guidance import SHALLOWEST_M, TURN_LAG_S, Guidance
from aquatwin.missions.net.recovery import Search
from tests.missions.pens import PEN

CONE = PEN.model_copy(update={"bottom_slope_deg": 30})
BOX = PEN.model_copy(update={"shape": "square", "bottom_slope_deg": 0})
IN_SIGHT = Fix(1.0, 0.0, 0.0, 0.0)


def settled(pen, place, lean_deg=0.0, speed_m_s=0.0, max_tilt_deg=45, error_m=0.0):
    """The guidance after 5 s, and where it wants a camera that is 1 m square off its waypoint."""
    guidance, lean_rad = Guidance(pen, math.radians(max_tilt_deg)), math.radians(lean_deg)
    for tick in range(50):
        here = NetPlace(place[0] + speed_m_s * tick / 10, place[1])
        _, down, into = pen.axes(here)
        normal = math.cos(lean_rad) * into - math.sin(lean_rad) * down
        camera_m = pen.point(here) - normal
        fix = NetFix(here, 0.0, error_m, 0.0, here, normal, normal, camera_m[2])
        guidance.see(fix, here, 1.0, placed=True, dt_s=0.1)
        guidance.point_at(here, 1.0, IN_SIGHT, 0.1)
    return guidance, camera_m + guidance.error_m


def test_the_top_of_the_wall_is_looked_up_at_from_under_the_waves():
    guidance, _ = settled(PEN, (0.0, 0.1))
    assert guidance.depth_m == pytest.approx(SHALLOWEST_M)


@pytest.mark.parametrize("lean_deg", [-40, 25])
def test_a_leaning_wall_is_faced_squarely_from_where_the_camera_is(lean_deg):
    guidance, _ = settled(CONE, (0.0, 2.0), lean_deg)
    assert math.degrees(guidance.tilt_rad) == pytest.approx(lean_deg, abs=0.1)
    assert guidance.error_m == pytest.approx([0, 0, 0], abs=1e-6)


@pytest.mark.parametrize(("slope_deg", "turn_deg"), [(20, 40), (80, 0)])
def test_the_vehicle_turns_to_face_netting_only_if_that_is_upright(slope_deg, turn_deg):
    guidance, here = Guidance(CONE, math.radians(45)), NetPlace(0.0, 2.0)
    normal = rotation_from_euler(0.0, -math.radians(slope_deg), math.radians(40))[:, 0]
    guidance.see(NetFix(here, 0.0, 0.0, 0.0, here, normal, normal, 1.0), here, 1.0, True, 0.1)
    guidance.point_at(here, 1.0, IN_SIGHT, 0.1)
    assert math.degrees(guidance.heading_rad) == pytest.approx(turn_deg)


def test_a_camera_that_cannot_tilt_far_enough_stands_back_at_the_same_range():
    guidance, camera_m = settled(CONE, (0.0, 8.0))
    sight_m = CONE.point((0.0, 8.0)) - camera_m
    assert math.degrees(guidance.tilt_rad) == pytest.approx(-45, abs=0.1)
    assert sight_m == pytest.approx(np.array([1, 0, 1]) / math.sqrt(2) / math.cos(math.radians(15)))


@pytest.mark.parametrize("side", ["inside", "outside"])
@pytest.mark.parametrize("way", [(1, 0), (0, 1)], ids=["round a corner", "over the foot"])
def test_the_camera_stays_clear_across_a_crease_whose_other_side_does_not_show(side, way):
    pen, crease = BOX.model_copy(update={"side": side}), (5.0, 2.0) if way[0] else (0.0, 5.0)
    for past_m in (-1.0, -0.5, -0.1, 0.1, 0.6):
        _, camera_m = settled(pen, np.add(crease, np.multiply(way, past_m)), max_tilt_deg=90)
        assert 0.65 < pen.nearest(camera_m).range_m < 1.25


def test_a_corner_that_may_be_nearer_than_believed_is_turned_toward_sooner():
    sure, unsure = (settled(BOX, (3.5, 2.0), error_m=error_m)[0] for error_m in (0.0, 1.0))
    assert sure.heading_rad == pytest.approx(0)
    assert math.degrees(unsure.heading_rad) > 10


def test_a_vehicle_that_is_lost_at_the_foot_gives_way_upward_too():
    guidance, _ = settled(BOX, (0.0, 5.0))
    depth_m = guidance.depth_m
    guidance.search(Search(speed_m_s=-0.1), dt_s=1.0)
    assert guidance.velocity_m_s[0] < -0.05
    assert guidance.depth_m < depth_m - 0.03


def test_the_heading_leads_by_as_much_as_the_wall_turns_while_the_heading_loop_lags():
    guidance, _ = settled(PEN, (0.0, 2.0), speed_m_s=0.3)
    turn_rad_s = 0.3 / PEN.radius_m
    assert guidance.heading_rad == pytest.approx((4.9 + TURN_LAG_S) * turn_rad_s, rel=1e-3)
    assert math.hypot(*guidance.velocity_m_s) == pytest.approx(0.3 - turn_rad_s, rel=1e-2)


@pytest.mark.parametrize(
    ("pen", "from_middle_m", "is_tight"),
    [(CONE, 1.0, True), (CONE, 3.0, False), (BOX, 1.0, False)],
    ids=["tip", "slope", "flat"],
)
def test_only_a_cones_tip_leaves_no_room_behind_the_camera(pen, from_middle_m, is_tight):
    place = NetPlace(0.0, pen.length_m - from_middle_m)
    assert Creases(pen).is_in_the_tip(place, range_m=1.0) == is_tight
