import math

import numpy as np
import pytest

from aquatwin.controllers.fish.swimming import StrokeSettings
from aquatwin.core.fish import Gait
from aquatwin.core.frames import euler_from_rotation
from aquatwin.sim.fish.dynamics import STEP_S, build_fish
from aquatwin.sim.fish.tail import flow_load
from aquatwin.sim.fish.vehicle import FishHull, FishVehicle, Tail
from aquatwin.sim.physics.body import pose_of
from tests.sim.fish.tank import FRESH_KG_M3, PAPER_FISH, SAMPLE_S, hovering, idle, swim

PAPER = StrokeSettings()
N_PER_ML = FRESH_KG_M3 * 9.81e-6


def test_the_papers_amplitudes_give_its_speeds_between_0_9_and_1_5_hz():
    speeds_m_s = swim([PAPER.gait(hz) for hz in np.linspace(0.9, 1.5, 7)]).speed_m_s
    assert (np.diff(speeds_m_s) > 0).all()
    assert 0.10 <= speeds_m_s[0] < 0.11
    assert 0.19 < speeds_m_s[-1] <= 0.20


def test_the_speed_table_describes_the_twin():
    table_hz, table_m_s = zip(*PAPER.speeds, strict=True)
    assert swim([PAPER.gait(hz) for hz in table_hz]).speed_m_s == pytest.approx(table_m_s, rel=0.02)


@pytest.mark.parametrize("wave", ["triangle", "sine"])
def test_halving_the_time_step_changes_speed_by_under_two_percent(wave):
    gaits = [StrokeSettings(wave=wave).gait(hz) for hz in (0.9, 1.2, 1.5)]
    assert swim(gaits).speed_m_s == pytest.approx(swim(gaits, dt_s=STEP_S / 2).speed_m_s, rel=0.02)


def test_a_bias_turns_the_fish_its_own_way_and_equally_both_ways():
    track = swim([PAPER.gait(1.2, bias_rad=bias) for bias in (0.2, 0.0, -0.2)])
    right, straight, left = np.degrees(track.slope(track.heading_rad))
    assert right > 3
    assert left == pytest.approx(-right, rel=0.03)
    assert abs(straight) < 0.1


def test_the_head_sways_at_the_tails_frequency():
    sway_rad = swim([PAPER.gait(1.2)]).heading_rad[-500:, 0]
    spectrum = np.abs(np.fft.rfft(sway_rad - sway_rad.mean()))
    assert np.fft.rfftfreq(500, SAMPLE_S)[spectrum.argmax()] == pytest.approx(1.2)
    assert 3 < np.degrees(np.ptp(sway_rad)) < 30


def test_a_still_tail_coasts_as_far_as_drag_allows():
    shoal = hovering()
    shoal["body"]["velocity_m_s"] = (0.2, 0, 0)
    idle(shoal, 60)
    hull = PAPER_FISH.hull
    mass_kg = hull.volume_l * FRESH_KG_M3 / 1000 + hull.added_mass[0]
    linear, quadratic = hull.linear_drag[0], hull.quadratic_drag[0]
    distance_m = mass_kg / quadratic * math.log(1 + quadratic * 0.2 / linear)
    assert shoal["body"]["position_m"][0, 0] == pytest.approx(distance_m, rel=0.01)
    assert np.abs(shoal["body"]["velocity_m_s"]).max() < 1e-5


def test_a_swinging_tip_thrusts_with_half_its_added_mass_times_its_speed_squared():
    fish = hovering(FishVehicle(tail=Tail(drag_coefficient=0, linear_drag_n_s_m3=0)))[0]
    fish["joints"]["rate_rad_s"] = (0.0, 2.0)
    rear = PAPER_FISH.tail.rear
    mass_kg_m = math.pi / 4 * FRESH_KG_M3 * rear.tip_span_m**2
    surge_n, *_ = flow_load(fish["tail"], fish["joints"], (0.0, 0.0, 0.0)).hull
    assert surge_n == pytest.approx(mass_kg_m * (2.0 * rear.length_m) ** 2 / 2)


def test_a_fish_with_no_fin_and_no_drag_cannot_swim_by_wagging():
    """The scallop theorem of an ideal fluid: a stroke that retraces itself gets nowhere."""
    ideal = FishVehicle(
        hull=FishHull(linear_drag=(0,) * 6, quadratic_drag=(0,) * 6),
        tail=Tail(drag_coefficient=0, linear_drag_n_s_m3=0, servo_torque_n_m=50),
    )
    shoal = hovering(ideal)
    shoal["tail"]["tip_mass_kg_m"] = 0.0
    wagging = Gait(1.0, front_rad=0.3, wave="sine")
    assert swim([wagging], duration_s=10, dt_s=0.0005, shoal=shoal).speed_m_s < 0.002


def test_a_slow_servo_caps_the_swing_at_a_quarter_beat_of_travel():
    slow = FishVehicle(tail=Tail(servo_speed_deg_s=40, servo_torque_n_m=50))
    rear_rad = swim([PAPER.gait(1.0)], slow).joints_rad[-200:, 0, 1]
    assert np.degrees(np.ptp(rear_rad)) / 2 == pytest.approx(40 / 4, rel=0.05)


def test_a_weak_servo_swings_less_and_swims_slower():
    weak = swim([PAPER.gait(1.5)], FishVehicle(tail=Tail(servo_torque_n_m=0.1)))
    strong = swim([PAPER.gait(1.5)])
    assert np.ptp(weak.joints_rad[-200:, 0, 1]) < np.ptp(strong.joints_rad[-200:, 0, 1]) / 2
    assert weak.speed_m_s < strong.speed_m_s / 2


def test_full_syringes_sink_the_fish_at_the_speed_where_drag_balances_them():
    shoal = hovering()
    shoal["syringes"]["ahead_m"] = 0.0
    shoal["drive"] = 1.0
    idle(shoal, 40)
    hull = PAPER_FISH.hull
    speed_m_s = np.roots([hull.quadratic_drag[2], hull.linear_drag[2], -60 * N_PER_ML]).max()
    assert shoal["syringes"]["fill_ml"].tolist() == [[60, 60]]
    assert shoal["body"]["velocity_m_s"][0, 2] == pytest.approx(speed_m_s, rel=0.001)


def test_a_piston_sticks_below_its_breakaway_and_never_beats_its_rate():
    shoal = hovering(count=3)
    shoal["drive"] = [[0.19], [1.0], [7.0]]
    idle(shoal, 2)
    assert shoal["syringes"]["fill_ml"][:, 0] == pytest.approx([30, 40, 40])


def test_a_moving_piston_keeps_going_on_a_drive_that_could_not_start_it():
    shoal = hovering()
    shoal["drive"] = 0.5
    idle(shoal, 0.1)
    shoal["drive"] = 0.16
    idle(shoal, 0.1)
    assert (shoal["syringes"]["flow_ml_s"] > 0).all()


def test_water_moved_forward_tips_the_nose_down_until_the_righting_arm_balances_it():
    shoal = hovering()
    shoal["syringes"]["fill_ml"] = (60, 0)
    idle(shoal, 60)
    hull, (fore_m, aft_m) = PAPER_FISH.hull, PAPER_FISH.syringes.ahead_m
    slope = 30 * (fore_m - aft_m) / (hull.volume_l * 1000 * hull.righting_arm_m)
    _, pitch_rad, _ = euler_from_rotation(pose_of(shoal[0]["body"]).rotation)
    assert pitch_rad == pytest.approx(-math.atan(slope), rel=0.01)


def test_a_shrinking_hull_runs_away_from_its_neutral_depth():
    shoal = build_fish(PAPER_FISH, FRESH_KG_M3, 2)
    shoal["syringes"]["fill_ml"] -= 2.0 * PAPER_FISH.hull.shrinkage_ml_m / 2
    shoal["body"]["position_m"][:, 2] = (1.99, 2.01)
    idle(shoal, 120)
    assert shoal["body"]["position_m"][0, 2] < 1.95 < 2.05 < shoal["body"]["position_m"][1, 2]


def test_a_fish_ballasted_for_fresh_water_cannot_dive_in_the_sea():
    shoal = hovering(FishVehicle(ballasted_for_kg_m3=FRESH_KG_M3), density_kg_m3=1025)
    shoal["drive"] = 1.0
    idle(shoal, 60)
    assert shoal["body"]["position_m"][0, 2] < PAPER_FISH.hull.height_m / 2


def test_an_idle_fish_drifts_with_the_current():
    shoal = hovering()
    shoal["current_m_s"] = (0.05, -0.1, 0.0)
    idle(shoal, 120)
    assert shoal["body"]["velocity_m_s"][0] == pytest.approx([0.05, -0.1, 0.0], abs=1e-4)
