import math

import pytest

from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.localisation.localiser import NetFix
from aquatwin.missions.net.plans.guidance import (
    BOTTOM_CLEARANCE_M,
    SHALLOWEST_M,
    TURN_LAG_S,
    Guidance,
)
from tests.missions.pens import PEN


def settled(wanted_depth_m, depth_m, slope_deg=0.0, speed_m_s=0.0, pen=PEN):
    """The aim after 20 s, from 1 m off a wall, at a depth that the vehicle does not leave."""
    guidance = Guidance(pen)
    for tick in range(200):
        along_m = speed_m_s * tick / 10
        fix = NetFix(NetPlace(along_m, depth_m), 0.1, 0.0, math.radians(slope_deg), depth_m)
        guidance.point_at(NetPlace(along_m, wanted_depth_m), fix, range_m=1.0, dt_s=0.1)
    return guidance


def test_the_top_of_the_wall_is_looked_up_at_from_under_the_waves():
    guidance = settled(wanted_depth_m=0.1, depth_m=SHALLOWEST_M)
    assert guidance.depth_to_hold_m(SHALLOWEST_M) == SHALLOWEST_M
    assert guidance.tilt_rad == pytest.approx(math.atan(SHALLOWEST_M - 0.1))
    assert guidance.reached(NetPlace(0.0, SHALLOWEST_M)) == pytest.approx((0.0, 0.1))


@pytest.mark.parametrize(("side", "depth_m"), [("inside", 5 - BOTTOM_CLEARANCE_M), ("outside", 5)])
def test_only_inside_a_pen_does_the_bottom_keep_the_vehicle_off_the_walls_foot(side, depth_m):
    guidance = settled(wanted_depth_m=5.0, depth_m=4.5, pen=PEN.model_copy(update={"side": side}))
    assert guidance.depth_to_hold_m(4.5) == pytest.approx(depth_m)


def test_a_leaning_wall_is_faced_squarely_and_a_flatter_one_is_ducked_under_slowly():
    leaning, flatter = settled(2.0, 2.0, slope_deg=25), settled(2.0, 2.0, slope_deg=45)
    assert leaning.tilt_rad == pytest.approx(math.radians(25))
    assert (leaning.depth_to_hold_m(2.0), leaning.pace) == (2.0, 1.0)
    assert flatter.depth_to_hold_m(2.0) > 2.1
    assert flatter.pace < 0.5


def test_the_camera_follows_a_wall_that_slopes_under_it_but_not_the_bottom():
    assert settled(2.0, 2.0, slope_deg=-30).tilt_rad == pytest.approx(math.radians(-30))
    assert settled(4.7, 4.0, slope_deg=-30).tilt_rad == pytest.approx(math.radians(-20))


def test_in_a_deformed_pen_the_camera_looks_above_the_foot_by_the_uncertainty_in_its_depth():
    guidance, foot, uncertainty_m = Guidance(PEN), NetPlace(0.0, PEN.depth_m), 0.6
    lowest = NetPlace(0.0, PEN.depth_m - uncertainty_m - BOTTOM_CLEARANCE_M)
    for _ in range(200):
        guidance.point_at(
            foot, NetFix(lowest, 0.7, uncertainty_m, 0.0, 3.5, is_deformed=True), 1.0, 0.1
        )
    assert guidance.tilt_rad == pytest.approx(-math.atan(BOTTOM_CLEARANCE_M))
    assert guidance.reached(lowest) == pytest.approx(foot)


def test_the_heading_leads_by_as_much_as_the_wall_turns_while_the_heading_loop_lags():
    turn_rad_s = math.tau * 0.3 / PEN.circumference_m
    assert settled(2.0, 2.0, speed_m_s=0.3).lead_rad == pytest.approx(TURN_LAG_S * turn_rad_s)
