"""The ROV's force model: link delay, autopilot, allocation and thrusters, on a Fossen hull.

A vehicle is one MODEL record and one STATE record. Nothing here branches on the state, so a fleet
runs the same code on SIMD lanes.
"""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.core.numerics.lanes import highest
from aquatwin.sim.physics.body import BODY, Record, Records, integrate
from aquatwin.sim.physics.hull import GRAVITY_M_S2, HULL, Wrench, accelerate
from aquatwin.sim.physics.vectors import Vector, add, load, scale, to_body
from aquatwin.sim.rov.vehicle import MAX_COMMAND_DELAY_S, MAX_STEP_S, MAX_THRUSTERS, Thrust, Vehicle

_SLOTS = 2 + math.ceil(MAX_COMMAND_DELAY_S / MAX_STEP_S)
_SURGE, _SWAY, _HEAVE, _YAW = range(4)
_CURVE_POINTS = 16  # a longer thrust curve is thinned to this many
MAX_ERROR_RAD = 0.5  # anti-windup, assumed: a vehicle that is held fast must not spin once free
VENTILATION_DEPTH_M = 0.1  # assumed: nearer the surface than this, propellers draw air

# A polyline, level past its ends: the offset plus each bend in slope times max(x, its knot).
_POLYLINE = np.dtype(
    [
        ("count", np.intp),
        ("offset", float),
        ("knots", float, _CURVE_POINTS),
        ("bends", float, _CURVE_POINTS),
    ],
    align=True,
)
MODEL = np.dtype(
    [
        ("hull", HULL),
        ("command_delay_s", float),
        ("full_effort", float, 4),  # N, N, N and N m for a command of 1
        ("stiffness_n_m_rad", float, 3),  # of the autopilot's roll, pitch and heading loops
        ("damping_n_m_s", float, 3),
        ("integral_per_s", float, 3),
        ("fixed_mixer", bool),
        ("full_turn_rate_rad_s", float),  # 0: no heading hold
        ("range_n", float, 2),
        ("dead_band_n", float, 2),
        ("force_from_signal", _POLYLINE),
        ("signal_from_force", _POLYLINE),
        ("lag_s", float),
        ("allocation", float, (6, MAX_THRUSTERS)),  # thrusters that are not fitted have zeros
        ("thrust_matrix", float, (MAX_THRUSTERS, 6)),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("body", BODY),
        ("time_s", float),
        ("heading_error_rad", float),  # the autopilot's held heading minus the true one
        ("integral_n_m", float, 3),
        ("thrust_n", float, MAX_THRUSTERS),
        ("sent", float, (_SLOTS, 4)),  # a ring of commands, one for each MAX_STEP_S
    ],
    align=True,
)


def build_models(vehicle: Vehicle, density_kg_m3: float, count: int = 1) -> Records:
    """`count` like vehicles. Their fields may then be changed, each vehicle's on its own."""
    models = np.zeros(count, MODEL)
    _fill_hulls(models["hull"], vehicle, density_kg_m3)
    models["command_delay_s"] = vehicle.thrust.command_delay_s
    models["full_effort"] = vehicle.full_effort
    level, heading = vehicle.autopilot.level, vehicle.autopilot.heading
    for gain in ("stiffness_n_m_rad", "damping_n_m_s", "integral_per_s"):
        models[gain] = [getattr(hold, gain) if hold else 0.0 for hold in (level, level, heading)]
    models["fixed_mixer"] = vehicle.autopilot.mixer == "fixed"
    if heading:
        models["full_turn_rate_rad_s"] = math.radians(heading.full_turn_rate_deg_s)
    models["range_n"] = vehicle.thrust.range_n
    models["dead_band_n"] = vehicle.thrust.dead_band_n
    signals, forces_n = _curve_points(vehicle.thrust).T
    models["force_from_signal"] = _polyline(signals, forces_n)
    models["signal_from_force"] = _polyline(forces_n, signals)
    models["lag_s"] = vehicle.thrust.lag_s
    fitted = len(vehicle.thrusters)
    models["allocation"][:, :, :fitted] = vehicle.allocation.T
    models["thrust_matrix"][:, :fitted] = vehicle.thrust_matrix.T
    return models


def _curve_points(thrust: Thrust) -> Floats:
    """The ends and the dead band's edges are always among them."""
    curve = np.array(thrust.curve)
    halves = curve[curve[:, 0] < 0], curve[curve[:, 0] > 0]
    picks = np.linspace(0, 1, _CURVE_POINTS // 2)
    points = [half[np.rint(picks * (len(half) - 1)).astype(int)] for half in halves]
    return np.unique(np.concatenate(points), axis=0)


def _polyline(xs: Floats, ys: Floats) -> Record:
    line = np.zeros((), _POLYLINE)
    bends = np.diff(np.diff(ys) / np.diff(xs), prepend=0, append=0)
    line["count"], line["offset"] = len(xs), ys[0] - bends @ xs
    line["knots"][: len(xs)], line["bends"][: len(xs)] = xs, bends
    return line


def _fill_hulls(hulls: Records, vehicle: Vehicle, density_kg_m3: float) -> None:
    hull = vehicle.hull
    hulls["inertia"] = hull.inertia
    hulls["linear_drag"] = hull.linear_drag
    hulls["quadratic_drag"] = hull.quadratic_drag
    hulls["weight_n"] = hull.mass_kg * GRAVITY_M_S2
    hulls["buoyancy_n"] = hull.volume_m3 * density_kg_m3 * GRAVITY_M_S2
    hulls["buoyancy_centre_m"] = hull.buoyancy_centre_m
    hulls["height_m"] = hull.size_m[2]


def build_states(count: int = 1) -> Records:
    """Vehicles at rest at the origin, level and heading north."""
    states = np.zeros(count, STATE)
    states["body"]["quaternion"][:, 3] = 1.0
    return states


def physics_steps(period_s: float) -> int:
    """Into how many equal steps a control period is cut."""
    return math.ceil(round(period_s / MAX_STEP_S, 6))


@kernel
def advance(
    models: Records,
    states: Records,
    commands: Floats,
    currents_m_s: Floats,
    dt_s: float,
    steps: int,
) -> None:
    """Move a fleet through open water, with N x 4 commands and N x 3 currents held throughout."""
    for i in range(len(states)):
        for _ in range(steps):
            drive(models[i], states[i], commands[i], currents_m_s[i], dt_s)
            integrate(states[i].body, dt_s)


@inlined
def drive(model: Record, state: Record, command: Floats, current_m_s: Floats, dt_s: float) -> None:
    """Run the vehicle's insides for one step, and set its body's accelerations.

    `command` is surge, sway, heave and yaw, each from -1 to 1.
    """
    drive_variant(model, model, state, command, current_m_s, dt_s)


@inlined
def drive_variant(
    model: Record, own: Record, state: Record, command: Floats, current_m_s: Floats, dt_s: float
) -> None:
    """As `drive`, with the `hull` and `command_delay_s` of `own`.

    All but `model` and `dt_s` may hold lanes, whose clocks must then agree.
    """
    surge, sway, heave, yaw = _through_link(own.command_delay_s, state, command, dt_s)
    force = (
        surge * model.full_effort[_SURGE],
        sway * model.full_effort[_SWAY],
        heave * model.full_effort[_HEAVE],
    )
    _run_thrusters(model, state, Wrench(force, _autopilot(model, state, yaw, dt_s)), dt_s)
    accelerate(own.hull, state.body, load(current_m_s), _thrust(model, state))
    state.time_s += dt_s


@inlined
def drive_motors(
    model: Record, state: Record, signals: Floats, current_m_s: Floats, dt_s: float
) -> None:
    """As `drive`, for an autopilot outside the twin that gives each motor a signal from -1 to 1."""
    for i in range(len(signals)):
        _spin_toward(model, state, i, _interp(signals[i], model.force_from_signal), dt_s)
    accelerate(model.hull, state.body, load(current_m_s), _thrust(model, state))
    state.time_s += dt_s


@inlined
def _through_link(
    delay_s: float, state: Record, command: Floats, dt_s: float
) -> tuple[float, float, float, float]:
    """Send this command, and receive that of `delay_s` ago, interpolated between two slots."""
    sent = state.sent
    now = int((highest(state.time_s) + dt_s / 2) / MAX_STEP_S) % _SLOTS
    for axis in range(4):
        sent[now, axis] = min(max(command[axis], -1.0), 1.0)
    slots_back = min(max(delay_s, 0.0), MAX_COMMAND_DELAY_S) / MAX_STEP_S
    surge = sway = heave = yaw = 0.0
    for back in range(int(highest(slots_back)) + 2):
        weight, slot = max(1.0 - abs(slots_back - back), 0.0), now - back  # negative ones wrap
        surge, sway = surge + weight * sent[slot, _SURGE], sway + weight * sent[slot, _SWAY]
        heave, yaw = heave + weight * sent[slot, _HEAVE], yaw + weight * sent[slot, _YAW]
    return surge, sway, heave, yaw


@inlined
def _autopilot(model: Record, state: Record, yaw: float, dt_s: float) -> Vector:
    """The moments that the vehicle asks of its thrusters."""
    roll_rate, pitch_rate, yaw_rate = load(state.body.spin_rad_s)
    down = to_body(state.body.quaternion, (0.0, 0.0, 1.0))  # (-pitch, roll, 1) for small angles
    roll_n_m = _hold(model, state, 0, -down[1], -roll_rate, dt_s)
    pitch_n_m = _hold(model, state, 1, down[0], -pitch_rate, dt_s)
    if model.full_turn_rate_rad_s == 0:
        return roll_n_m, pitch_n_m, yaw * model.full_effort[_YAW]

    rate_error = yaw * model.full_turn_rate_rad_s - yaw_rate
    error = state.heading_error_rad + rate_error * dt_s
    state.heading_error_rad = min(max(error, -MAX_ERROR_RAD), MAX_ERROR_RAD)
    return roll_n_m, pitch_n_m, _hold(model, state, 2, state.heading_error_rad, rate_error, dt_s)


@inlined
def _hold(
    model: Record, state: Record, axis: int, error_rad: float, rate_error: float, dt_s: float
) -> float:
    """The moment of one angle's PID loop."""
    stiffness = model.stiffness_n_m_rad[axis]
    moment_n_m: float = stiffness * error_rad + model.damping_n_m_s[axis] * rate_error
    integral_n_m: float = state.integral_n_m[axis] + model.integral_per_s[axis] * moment_n_m * dt_s
    limit_n_m = stiffness * MAX_ERROR_RAD
    state.integral_n_m[axis] = min(max(integral_n_m, -limit_n_m), limit_n_m)
    return moment_n_m + integral_n_m


@inlined
def _run_thrusters(model: Record, state: Record, wanted: Wrench, dt_s: float) -> None:
    """Share out a wrench, and let each thruster follow its part.

    A force goes through the inverse of the thrust curve, of which only the ends and the dead band
    then remain. So do the moments, unless the mixer is fixed.
    """
    reverse_n, forward_n = model.range_n[0], model.range_n[1]
    # Where the forces ask too much they shrink together, which keeps their direction.
    overload, per_reverse_n, per_forward_n = 1.0, 1 / reverse_n, 1 / forward_n
    for i in range(MAX_THRUSTERS):
        pushing_n = _share(model, i, 0, wanted.force_n)
        overload = max(overload, max(pushing_n * per_reverse_n, pushing_n * per_forward_n))
    force = scale(wanted.force_n, 1 / overload)

    for i in range(MAX_THRUSTERS):
        pushing_n, turning_n = _share(model, i, 0, force), _share(model, i, 3, wanted.moment_n_m)
        target_n = pushing_n + turning_n
        if model.fixed_mixer:
            signal = _interp(pushing_n, model.signal_from_force)
            signal += turning_n * max(-per_reverse_n, per_forward_n)
            target_n = _interp(signal, model.force_from_signal)
        _spin_toward(model, state, i, min(max(target_n, reverse_n), forward_n), dt_s)


@inlined
def _spin_toward(model: Record, state: Record, thruster: int, target_n: float, dt_s: float) -> None:
    target_n *= (target_n <= model.dead_band_n[0]) + (target_n >= model.dead_band_n[1])
    follow = min(dt_s / (model.lag_s + dt_s / 2), 1.0)  # the bilinear form of 1 - exp(-dt / lag)
    state.thrust_n[thruster] += follow * (target_n - state.thrust_n[thruster])


@inlined
def _interp(x: float, line: Record) -> float:
    y: float = line.offset
    for knot in range(line.count):
        y += line.bends[knot] * max(line.knots[knot], x)
    return y


@inlined
def _share(model: Record, thruster: int, first_axis: int, wanted: Vector) -> float:
    share_n = 0.0
    for axis in range(3):
        share_n += model.allocation[first_axis + axis, thruster] * wanted[axis]
    return share_n


@inlined
def _thrust(model: Record, state: Record) -> Wrench:
    grip = min(max(state.body.position_m[2] / VENTILATION_DEPTH_M, 0.0), 1.0)
    force = moment = (0.0, 0.0, 0.0)
    for i in range(MAX_THRUSTERS):
        force = add(force, scale(load(model.thrust_matrix[i]), state.thrust_n[i]))
        moment = add(moment, scale(load(model.thrust_matrix[i], 3), state.thrust_n[i]))
    return Wrench(scale(force, grip), scale(moment, grip))
