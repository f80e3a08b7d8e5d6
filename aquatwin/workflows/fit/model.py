"""The twin's own force model, run free on a log's commands.

The attitude is not predicted, but follows the log.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.transform import Rotation

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import kernel
from aquatwin.core.settings import merged, validate
from aquatwin.sim.physics.body import Records
from aquatwin.sim.physics.hull import GRAVITY_M_S2
from aquatwin.sim.physics.vectors import add, load, scale, store
from aquatwin.sim.rov.dynamics import build_models, build_states, drive
from aquatwin.sim.rov.vehicle import MAX_STEP_S, Autopilot, Vehicle
from aquatwin.workflows.fit.motion import LoggedMotion

DEEP_M = 100.0  # clear of the surface, whose stretches of a log are not used


class Parameters(NamedTuple):
    """A mass includes the water that accelerates with the hull on that axis."""

    surge_mass_kg: float
    sway_mass_kg: float
    heave_mass_kg: float
    surge_linear_drag_n_s_m: float
    sway_linear_drag_n_s_m: float
    heave_linear_drag_n_s_m: float
    surge_quadratic_drag_n_s2_m2: float
    sway_quadratic_drag_n_s2_m2: float
    heave_quadratic_drag_n_s2_m2: float
    net_buoyancy_n: float
    command_delay_s: float
    # These belong to the dive, not to the vehicle.
    current_north_m_s: float = 0.0
    current_east_m_s: float = 0.0
    video_delay_s: float = 0.0

    @classmethod
    def of(cls, vehicle: Vehicle, density_kg_m3: float) -> Self:
        hull = vehicle.hull
        lift_n = (hull.volume_m3 * density_kg_m3 - hull.mass_kg) * GRAVITY_M_S2
        drags = (*hull.linear_drag_n_s_m, *hull.quadratic_drag_n_s2_m2)
        return cls._make(
            [*hull.inertia[:3], *drags, lift_n, vehicle.thrust.command_delay_s, 0, 0, 0]
        )

    def applied_to(self, vehicle: Vehicle, density_kg_m3: float, source: object) -> Vehicle:
        """Motion cannot tell a hull's own mass from the water's, so the former stays if it can."""
        values = np.round(self, 2)
        mass_kg = min(vehicle.hull.mass_kg, *values[MASSES].tolist())
        hull = {
            "mass_kg": mass_kg,
            "volume_m3": round((mass_kg + self.net_buoyancy_n / GRAVITY_M_S2) / density_kg_m3, 7),
            "added_mass_kg": (values[MASSES] - mass_kg).round(2).tolist(),
            "linear_drag_n_s_m": values[LINEAR_DRAGS].tolist(),
            "quadratic_drag_n_s2_m2": values[QUADRATIC_DRAGS].tolist(),
        }
        changes = {"hull": hull, "thrust": {"command_delay_s": round(self.command_delay_s, 3)}}
        return validate(Vehicle, merged(vehicle.model_dump(), changes), source)


MASSES, LINEAR_DRAGS, QUADRATIC_DRAGS = slice(0, 3), slice(3, 6), slice(6, 9)
BUOYANCY, DELAY, CURRENT, VIDEO_DELAY = 9, 10, slice(11, 13), 13
OF_THE_VEHICLE = slice(0, 11)


class FreeRun:
    """Predicts a log's speeds from nothing but its first ones, its commands and its attitude."""

    def __init__(self, motion: LoggedMotion, vehicle: Vehicle) -> None:
        self.motion = motion
        # Behind a fixed mixer, holding the hull level changes the thrust too.
        levelling = motion.attitude_rad and vehicle.autopilot.mixer == "fixed"
        autopilot = (
            Autopilot(mixer="fixed", level=vehicle.autopilot.level) if levelling else Autopilot()
        )
        self._models = build_models(vehicle.model_copy(update={"autopilot": autopilot}), 0.0)
        steps = math.ceil(motion.commands.time_s[-1] / MAX_STEP_S) + 1
        self._time_s = MAX_STEP_S * np.arange(steps + 1.0)
        self._commands = _step_means(*motion.commands, self._time_s)

        logged_s, logged_rad = motion.attitude_rad or (np.zeros(1), np.zeros((1, 3)))
        angles_rad = _interpolated(self._time_s, logged_s, logged_rad)
        attitudes = Rotation.from_euler("xyz", angles_rad)
        self._quaternions = attitudes.as_quat()
        self._spins_rad_s = (attitudes[:-1].inv() * attitudes[1:]).as_rotvec() / MAX_STEP_S
        axes = Rotation.from_euler("z", angles_rad[:, 2:]) if motion.level_axes else attitudes
        self._axes = axes.as_matrix()  # those that the log's speeds are along, in the world
        self._first_m_s = self._axes[0] @ [s.m_s[0] if len(s.m_s) else 0.0 for s in motion.speeds]

    def speeds_m_s(self, parameters: Parameters) -> list[Floats]:
        """For each axis, over the same spans as the measured ones."""
        along_axes_m_s = np.einsum("tw,twa->at", self._velocities_m_s(parameters), self._axes)
        ways_m = along_axes_m_s.cumsum(axis=1) * MAX_STEP_S
        predicted = []
        for speeds, way_m in zip(self.motion.speeds, ways_m, strict=True):
            late_s = parameters.video_delay_s if speeds.by_camera else 0.0
            spans_s = np.array([speeds.start_s, speeds.end_s]) - late_s
            start_m, end_m = np.interp(spans_s, self._time_s, way_m, left=0.0)
            predicted.append((end_m - start_m) / (speeds.end_s - speeds.start_s))
        return predicted

    def errors_m_s(self, parameters: Parameters) -> list[Floats]:
        pairs = zip(self.speeds_m_s(parameters), self.motion.speeds, strict=True)
        return [predicted - measured.m_s for predicted, measured in pairs]

    def _velocities_m_s(self, parameters: Parameters) -> Floats:
        hull = self._models["hull"][0]
        hull["inertia"][:3] = parameters[MASSES]
        hull["linear_drag"][:3] = parameters[LINEAR_DRAGS]
        hull["quadratic_drag"][:3] = parameters[QUADRATIC_DRAGS]
        hull["buoyancy_n"] = hull["weight_n"] + parameters.net_buoyancy_n
        self._models["command_delay_s"] = parameters.command_delay_s
        current_m_s = np.array([parameters.current_north_m_s, parameters.current_east_m_s, 0.0])
        states = build_states()
        states["body"]["position_m"][:, 2] = DEEP_M
        states["body"]["velocity_m_s"] = self._first_m_s
        attitude = self._quaternions, self._spins_rad_s
        return _run(self._models, states, self._commands, *attitude, current_m_s)


def _interpolated(at_s: Floats, time_s: Floats, rows: Floats) -> Floats:
    return np.column_stack([np.interp(at_s, time_s, column) for column in rows.T])


def _step_means(time_s: Floats, commands: Floats, edges_s: Floats) -> Floats:
    """Each physics step's mean command, with no yaw. A log's times do not fall on the steps."""
    impulses = np.zeros((len(time_s), 4))
    impulses[1:, :3] = np.cumsum(commands[:-1] * np.diff(time_s)[:, None], axis=0)
    return np.diff(_interpolated(edges_s, time_s, impulses), axis=0) / MAX_STEP_S


@kernel
def _run(
    models: Records,
    states: Records,
    commands: Floats,
    quaternions: Floats,
    spins_rad_s: Floats,
    current_m_s: Floats,
) -> Floats:
    """The velocity in the world, at the start and after each step. The body stays in its place."""
    body, velocities_m_s = states[0].body, np.empty((len(quaternions), 3))
    store(velocities_m_s[0], load(body.velocity_m_s))
    for step in range(len(commands)):
        for part in range(4):
            body.quaternion[part] = quaternions[step, part]
        store(body.spin_rad_s, load(spins_rad_s[step]))
        drive(models[0], states[0], commands[step], current_m_s, MAX_STEP_S)
        velocity = add(load(body.velocity_m_s), scale(load(body.acceleration_m_s2), MAX_STEP_S))
        store(body.velocity_m_s, velocity)
        store(velocities_m_s[step + 1], velocity)
    return velocities_m_s
