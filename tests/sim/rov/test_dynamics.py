"""The force model against closed forms, under each of its two drivers."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.sim.physics.body import place
from aquatwin.sim.physics.bullet import Bullet, BulletBody
from aquatwin.sim.rov.dynamics import advance, build_models, build_states, drive
from aquatwin.sim.rov.vehicle import PRESETS, Autopilot, load_vehicle

STEP_S = 0.02
G = 9.81
SEA = 1025.0
IDLE = (0.0, 0.0, 0.0, 0.0)


class Run:
    """One vehicle in open water, and the record of its body at every step."""

    def __init__(self, driver, vehicle, density=None, attitude=(0, 0, 0), depth_m=100.0):
        neutral = vehicle.hull.mass_kg / vehicle.hull.volume_m3
        self.driver, self.hull = driver, vehicle.hull
        self.models, self.states = build_models(vehicle, density or neutral), build_states()
        self.body = self.states[0]["body"]
        place(self.body, Pose(np.array([0, 0, depth_m]), rotation_from_euler(*attitude)))

    def __call__(self, duration_s, command=IDLE, current=(0, 0, 0)):
        steps = round(duration_s / STEP_S)
        commands = np.broadcast_to(np.array(command, float), (steps, 4)).copy()
        moves = self.driver(self, commands, np.array(current, float))
        return np.concatenate([self.states["body"].copy() for _ in moves])


def direct(run, commands, current):
    for command in commands:
        yield advance(run.models, run.states, command[None], current[None], STEP_S, 1)


def pybullet(run, commands, current):
    bullet = Bullet(STEP_S)
    box = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=np.divide(run.hull.size_m, 2))
    body = BulletBody(bullet, bullet.createMultiBody(run.hull.mass_kg, box), run.body)
    for command in commands:
        drive(run.models[0], run.states[0], command, current, STEP_S)
        body.push()
        bullet.stepSimulation()
        yield body.pull()
    bullet.close()


@pytest.fixture(params=[direct, pybullet])
def driver(request):
    return request.param


@pytest.fixture(params=PRESETS)
def vehicle(request):
    """With the exact mixer, which the closed forms assume."""
    return changed(load_vehicle(request.param), "autopilot", mixer="exact")


def changed(vehicle, table, **changes):
    return vehicle.model_copy(update={table: getattr(vehicle, table).model_copy(update=changes)})


def without_autopilot(vehicle):
    return vehicle.model_copy(update={"autopilot": Autopilot()})


def euler(track):
    return Rotation.from_quat(track["quaternion"]).as_euler("xyz")


def terminal_speed(force, linear, quadratic):
    return (math.sqrt(linear**2 + 4 * quadratic * force) - linear) / (2 * quadratic)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("fraction", [0.2, -1.0])
def test_terminal_speed_matches_drag_balance(driver, vehicle, axis, fraction):
    track = Run(driver, vehicle)(12, fraction * np.eye(4)[axis])
    force_n = abs(fraction) * vehicle.full_effort[axis]
    drag = vehicle.hull.linear_drag_n_s_m[axis], vehicle.hull.quadratic_drag_n_s2_m2[axis]
    expected = math.copysign(terminal_speed(force_n, *drag), fraction) * np.eye(3)[axis]
    assert track["velocity_m_s"][-1] == pytest.approx(expected, abs=1e-3)


def test_with_no_heading_hold_the_turn_rate_matches_drag_balance(driver, vehicle):
    track = Run(driver, without_autopilot(vehicle))(8, (0, 0, 0, 0.1))
    drag = vehicle.hull.linear_turn_drag_n_m_s[2], vehicle.hull.quadratic_turn_drag_n_m_s2[2]
    expected = terminal_speed(0.1 * vehicle.full_effort[3], *drag)
    assert track["spin_rad_s"][-1, 2] == pytest.approx(expected, rel=1e-3)


def test_the_heading_hold_turns_clockwise_at_the_commanded_rate_and_stops(driver, vehicle):
    run = Run(driver, vehicle)
    run(2, (0, 0, 0, 0.5))
    assert np.degrees(euler(run(4))[-1, 2]) == pytest.approx(2 * 0.5 * 90, abs=1.5)


def test_roll_period_matches_the_pendulum_formula(driver, vehicle):
    vehicle = changed(without_autopilot(vehicle), "hull", linear_turn_drag_n_m_s=(0, 0, 0))
    roll = euler(Run(driver, vehicle, attitude=(0.05, 0, 0))(30))[:, 0]
    crossings_s = np.flatnonzero(np.diff(np.sign(roll))) * STEP_S
    hull = vehicle.hull
    inertia = hull.inertia_kg_m2[0] + hull.added_inertia_kg_m2[0]
    expected_s = math.tau * math.sqrt(inertia / (hull.mass_kg * G * -hull.buoyancy_centre_m[2]))
    assert 2 * np.diff(crossings_s).mean() == pytest.approx(expected_s, rel=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_energy_never_rises_unforced(driver, vehicle, seed):
    rng, hull = np.random.default_rng(seed), vehicle.hull
    run = Run(driver, without_autopilot(vehicle), attitude=rng.uniform(-1, 1, 3))
    run.body["velocity_m_s"], run.body["spin_rad_s"] = rng.uniform(-1, 1, (2, 3))
    track = run(20)

    attitude = Rotation.from_quat(track["quaternion"])
    velocity = attitude.inv().apply(track["velocity_m_s"])
    kinetic = velocity**2 @ np.add(hull.mass_kg, hull.added_mass_kg) / 2
    kinetic += track["spin_rad_s"] ** 2 @ np.add(hull.inertia_kg_m2, hull.added_inertia_kg_m2) / 2
    dip_m = attitude.apply(hull.buoyancy_centre_m)[:, 2] - hull.buoyancy_centre_m[2]
    potential = hull.mass_kg * G * dip_m
    # In semi-implicit Euler, a velocity belongs midway between two positions.
    energy = kinetic[1:] + (potential[1:] + potential[:-1]) / 2
    assert np.diff(energy).max() < 1e-6 * energy[0]
    assert energy[-1] < 0.01 * energy[0]


def test_an_idle_vehicle_drifts_with_the_current(driver, vehicle):
    current = (0.12, -0.2, 0.0)
    track = Run(driver, vehicle, attitude=(0, 0, 0.7))(120, current=current)
    # With quadratic drag alone, as on the BlueROV2's sway, the slip falls only as 1 / time.
    assert track["velocity_m_s"][-1] == pytest.approx(current, abs=0.002)


def test_a_neutral_vehicle_is_where_it_was_left_after_ten_idle_minutes(driver, vehicle):
    track = Run(driver, vehicle, attitude=(0, 0, 1.0))(600)
    assert np.abs(track["position_m"] - [0, 0, 100]).max() < 1e-6
    assert np.abs(euler(track) - [0, 0, 1.0]).max() < 1e-6


def test_in_ten_idle_minutes_a_light_vehicle_floats_at_archimedes_draught(driver, vehicle):
    last = Run(driver, vehicle, SEA, attitude=(0.2, -0.1, 0), depth_m=2.0)(600)[-500:]
    submerged = vehicle.hull.mass_kg / (SEA * vehicle.hull.volume_m3)
    expected_m = (submerged - 0.5) * vehicle.hull.size_m[2]
    assert last["position_m"][:, 2] == pytest.approx(expected_m, abs=1e-3)
    assert np.abs(euler(last)[:, :2]).max() < np.radians(2)


def test_with_added_mass_of_three_times_the_mass_speed_follows_the_tanh_law(driver, vehicle):
    mass_kg = vehicle.hull.mass_kg
    added = {"added_mass_kg": (3 * mass_kg,) * 3, "linear_drag_n_s_m": (0, 0, 0)}
    vehicle = changed(changed(vehicle, "hull", **added), "thrust", lag_s=0.0)
    speed = Run(driver, vehicle)(6, (0, 0, 0.3, 0))["velocity_m_s"][:, 2]
    force_n, drag = 0.3 * vehicle.full_effort[2], vehicle.hull.quadratic_drag_n_s2_m2[2]
    time_s = STEP_S * np.arange(1, len(speed) + 1)
    growth = np.tanh(time_s * math.sqrt(force_n * drag) / (4 * mass_kg))
    assert speed == pytest.approx(math.sqrt(force_n / drag) * growth, rel=0.015)


def test_the_two_drivers_agree_within_a_millimetre_over_ten_seconds(vehicle):
    commands = np.random.default_rng(0).uniform(-0.6, 0.6, (10, 4)).repeat(50, axis=0)
    ours, theirs = (
        Run(driver, vehicle, SEA)(10, commands, (0.1, 0.1, 0))["position_m"]
        for driver in (direct, pybullet)
    )
    assert np.ptp(ours, axis=0).min() > 0.3
    assert np.abs(ours - theirs).max() < 1e-3


def test_a_bluerov2_flips_at_speed_unless_its_autopilot_levels_it():
    vehicle = load_vehicle("bluerov2-heavy")
    held, free = (
        np.degrees(np.abs(euler(Run(direct, each, SEA)(30, (0.3, 0, 0, 0)))[500:, 1]).max())
        for each in (vehicle, changed(vehicle, "autopilot", level=None))
    )
    assert held < 3
    assert free > 45


def test_a_fixed_mixer_lets_thrusters_below_the_centre_of_gravity_pitch_the_hull():
    fixed = load_vehicle("bluerov2-heavy")
    surge = np.eye(6)[0]
    assert fixed.thrust_matrix @ fixed.allocation @ surge == pytest.approx([1, 0, 0, 0, 0.085, 0])
    exact = changed(fixed, "autopilot", mixer="exact")
    assert exact.thrust_matrix @ exact.allocation @ surge == pytest.approx(surge)


@pytest.mark.parametrize(("error_deg", "turns"), [(3.5, False), (5, True)])
def test_a_fixed_mixers_heading_loop_must_cross_the_thrusters_dead_band(error_deg, turns):
    """ArduSub's gains give a signal of 6 x 0.18 a radian, and a T200 starts at 0.08: 4.2 deg."""
    run = Run(direct, load_vehicle("bluerov2-heavy"))
    run.states["heading_error_rad"] = math.radians(error_deg)
    assert (run(0.2)["spin_rad_s"][-1, 2] > 1e-6) == turns


def test_full_upward_thrust_cannot_lift_a_vehicle_out_of_the_water(vehicle):
    assert Run(direct, vehicle, SEA, depth_m=1.0)(20, (0, 0, -1, 0))["position_m"][-1, 2] > 0


@pytest.mark.parametrize("delay_s", [0.0, 0.13, 0.3, 1.0])
def test_thrust_comes_late_by_the_delay_plus_the_lag(vehicle, delay_s):
    run = Run(direct, changed(vehicle, "thrust", command_delay_s=delay_s))
    shares = []
    for _ in range(150):
        run(STEP_S, (0, 0, 0.5, 0))
        shares.append(-run.states["thrust_n"].sum() / (0.5 * vehicle.full_effort[2]))
    late_s = STEP_S * np.sum(1 - np.array(shares))
    assert late_s == pytest.approx(delay_s + vehicle.thrust.lag_s, abs=0.6 * STEP_S)


@pytest.mark.parametrize(("force_n", "moves"), [(0.25, False), (0.35, True)])
def test_a_force_inside_the_dead_band_moves_nothing(force_n, moves):
    track = Run(direct, load_vehicle("blueye"))(2, (0, force_n / 38, 0, 0))
    assert (track["velocity_m_s"][-1, 1] > 1e-6) == moves


def test_no_command_takes_a_thruster_past_its_curve(vehicle):
    run = Run(direct, vehicle)
    run(3, (9, -9, 9, 9))
    reverse_n, forward_n = vehicle.thrust.range_n
    assert reverse_n <= run.states["thrust_n"].min() < 0.9 * reverse_n
    assert run.states["thrust_n"].max() <= forward_n


def test_each_vehicle_of_a_fleet_has_its_own_drag_and_current():
    vehicle = load_vehicle("blueye")
    models, states = (
        build_models(vehicle, vehicle.hull.mass_kg / vehicle.hull.volume_m3, 3),
        build_states(3),
    )
    states["body"]["position_m"][:, 2] = 100
    models["hull"]["quadratic_drag"][:, 0] = drags = [20, 40, 80]
    currents = np.outer([0.0, 0.1, -0.3], [1, 0, 0])
    advance(models, states, np.tile([0.25, 0, 0, 0], (3, 1)), currents, STEP_S, 1000)
    expected = [terminal_speed(0.25 * 2 * 38, 4.0, drag) for drag in drags] + currents[:, 0]
    assert states["body"]["velocity_m_s"][:, 0] == pytest.approx(expected, abs=1e-3)
