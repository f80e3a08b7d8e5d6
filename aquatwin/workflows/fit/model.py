"""The twin's own force model, run free on a log's commands.

Its attitude is not predicted. It is kept level, on the logged heading.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.compiled import kernel
from aquatwin.core.settings import merged, validate
from aquatwin.sim.physics.body import Records, integrate
from aquatwin.sim.physics.hull import GRAVITY_M_S2
from aquatwin.sim.physics.vectors import load, store, to_body, to_world
from aquatwin.sim.rov.dynamics import build_models, build_states, drive
from aquatwin.sim.rov.vehicle import MAX_STEP_S, Autopilot, Vehicle
from aquatwin.workflows.fit.motion import Motion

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
        mass_kg = min(vehicle.hull.mass_kg, *_rounded(self[MASSES]))
        hull = {
            "mass_kg": mass_kg,
            "volume_m3": round((mass_kg + self.net_buoyancy_n / GRAVITY_M_S2) / density_kg_m3, 7),
            "added_mass_kg": _rounded(tuple(max(kg - mass_kg, 0.0) for kg in self[MASSES])),
            "linear_drag_n_s_m": _rounded(self[LINEAR_DRAGS]),
            "quadratic_drag_n_s2_m2": _rounded(self[QUADRATIC_DRAGS]),
        }
        changes = {"hull": hull, "thrust": {"command_delay_s": round(self.command_delay_s, 3)}}
        return validate(Vehicle, merged(vehicle.model_dump(), changes), source)


MASSES, LINEAR_DRAGS, QUADRATIC_DRAGS = slice(0, 3), slice(3, 6), slice(6, 9)
BUOYANCY, DELAY, CURRENT, VIDEO_DELAY = 9, 10, slice(11, 13), 13
OF_THE_VEHICLE = slice(0, 11)


def _rounded(values: tuple[float, ...]) -> list[float]:
    return [round(float(value), 2) for value in values]


class FreeRun:
    """Predicts a log's speeds from nothing but its first ones, its commands and its heading."""

    def __init__(self, motion: Motion, vehicle: Vehicle) -> None:
        self.motion = motion
        steps = math.ceil(motion.commands.time_s[-1] / MAX_STEP_S) + 1
        self._edges_s = MAX_STEP_S * np.arange(-1.0, steps + 1)
        self._commands = _step_means(*motion.commands, self._edges_s[1:])
        heading = motion.heading_rad
        self._heading_rad = np.interp(self._edges_s[1:], *(heading or ([0.0], [0.0])))
        self._first_m_s = np.array([s.m_s[0] if len(s.m_s) else 0.0 for s in motion.speeds])
        self._models = build_models(vehicle.model_copy(update={"autopilot": Autopilot()}), 0.0)

    def speeds_m_s(self, parameters: Parameters) -> list[Floats]:
        """For each axis, over the same spans as the measured ones."""
        hull = self._models["hull"][0]
        hull["inertia"][:3] = parameters[MASSES]
        hull["linear_drag"][:3] = parameters[LINEAR_DRAGS]
        hull["quadratic_drag"][:3] = parameters[QUADRATIC_DRAGS]
        hull["buoyancy_n"] = hull["weight_n"] + parameters.net_buoyancy_n
        self._models["command_delay_s"] = parameters.command_delay_s
        velocities_m_s = np.zeros((len(self._edges_s), 3))
        velocities_m_s[1] = self._first_m_s
        current_m_s = np.array([*parameters[CURRENT], 0.0])
        inputs = self._commands, self._heading_rad, current_m_s
        _run(self._models, build_states(), *inputs, velocities_m_s[1:])

        predicted = []
        for speeds, way_m in zip(
            self.motion.speeds, velocities_m_s.T.cumsum(axis=1) * MAX_STEP_S, strict=True
        ):
            late_s = parameters.video_delay_s if speeds.by_camera else 0.0
            start_m, end_m = (np.interp(t - late_s, self._edges_s, way_m) for t in speeds[:2])
            predicted.append((end_m - start_m) / (speeds.end_s - speeds.start_s))
        return predicted

    def errors_m_s(self, parameters: Parameters) -> list[Floats]:
        pairs = zip(self.speeds_m_s(parameters), self.motion.speeds, strict=True)
        return [predicted - measured.m_s for predicted, measured in pairs]


def _step_means(time_s: Floats, commands: Floats, edges_s: Floats) -> Floats:
    """Each physics step's mean command, with no yaw. A log's times do not fall on the steps."""
    impulses = np.zeros((len(time_s), 4))
    impulses[1:, :3] = np.cumsum(commands[:-1] * np.diff(time_s)[:, None], axis=0)
    at_edges = np.column_stack([np.interp(edges_s, time_s, axis) for axis in impulses.T])
    return np.diff(at_edges, axis=0) / MAX_STEP_S


@kernel
def _run(
    models: Records,
    states: Records,
    commands: Floats,
    heading_rad: Floats,
    current_m_s: Floats,
    velocities_m_s: Floats,
) -> None:
    """Fill in the body's velocities after the first."""
    body = states[0].body
    for step in range(len(commands)):
        store(body.quaternion, (0.0, 0.0, math.sin(heading_rad[step] / 2)))
        body.quaternion[3] = math.cos(heading_rad[step] / 2)
        turn_rate_rad_s = (heading_rad[step + 1] - heading_rad[step]) / MAX_STEP_S
        store(body.spin_rad_s, (0.0, 0.0, turn_rate_rad_s))
        store(body.velocity_m_s, to_world(body.quaternion, load(velocities_m_s[step])))
        body.position_m[2] = DEEP_M
        drive(models[0], states[0], commands[step], current_m_s, MAX_STEP_S)
        store(body.spin_up_rad_s2, (0.0, 0.0, 0.0))
        integrate(body, MAX_STEP_S)
        store(velocities_m_s[step + 1], to_body(body.quaternion, load(body.velocity_m_s)))
