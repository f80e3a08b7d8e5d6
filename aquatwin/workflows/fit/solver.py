"""Least squares on free-run speeds, for those parameters that the log pins down."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from aquatwin.core.arrays import Floats, Mask
from aquatwin.sim.rov.vehicle import MAX_COMMAND_DELAY_S
from aquatwin.workflows.fit.logs import MAX_SPEED_M_S
from aquatwin.workflows.fit.model import (
    BUOYANCY,
    CURRENT,
    DELAY,
    LINEAR_DRAGS,
    MASSES,
    OF_THE_VEHICLE,
    QUADRATIC_DRAGS,
    VIDEO_DELAY,
    FreeRun,
    Parameters,
)
from aquatwin.workflows.fit.motion import AXES

MAX_RELATIVE_SIGMA = 0.25  # a parameter's standard error, as a share of its scale
LEAST_EXPLAINED = 0.5  # of an axis's variance; under this the model does not describe the log
FURTHEST = 10.0  # times the starting mass or drag; a value that runs off to this is not believed
BUOYANCY_SCALE_N, DELAY_SCALE_S, CURRENT_SCALE_M_S = 4.0, 0.2, 0.1
# Errors past f_scale (m/s) count for less. A tether snags gently; a misread frame is far out.
MEASURED_LOSS = {"loss": "soft_l1", "f_scale": 0.1}
DIFFERENCED_LOSS = {"loss": "cauchy", "f_scale": 0.02}
NOISE_FLOOR_M_S = 0.002  # no sensor is better, even if a simulated log is
MAX_CURRENT_M_S, CRUISE_M_S = 1.0, 0.25
_COUNT = len(Parameters._fields)


@dataclass(frozen=True)
class Fit:
    parameters: Parameters
    standard_errors: Floats
    unidentified: dict[str, str]  # with the reason; these keep their starting values

    @property
    def found_any(self) -> bool:
        masses_and_drags = Parameters._fields[: QUADRATIC_DRAGS.stop]
        return not self.unidentified.keys() >= set(masses_and_drags)


def fit_parameters(run: FreeRun, start: Parameters) -> Fit:
    """Fit all that could be, then give up the least certain one at a time, and fit again."""
    reasons = _unexercised(run)
    while True:
        free = _dive_parameters(run)
        free[OF_THE_VEHICLE] = [index not in reasons for index in range(_COUNT)[OF_THE_VEHICLE]]
        parameters, standard_errors = _solve(run, start, free)
        relative_sigmas = standard_errors / _scales(run, parameters)
        rejected = _unexplained(run, parameters, free) or _least_certain(relative_sigmas)
        if not rejected:
            named = {Parameters._fields[index]: why for index, why in sorted(reasons.items())}
            return Fit(parameters, standard_errors, named)
        reasons |= rejected


def in_its_own_water(run: FreeRun, parameters: Parameters) -> Parameters:
    """The same vehicle, with the current and the video delay of another dive."""
    return _solve(run, parameters, _dive_parameters(run))[0]


def _of_axis(axis: int) -> list[int]:
    own = [group.start + axis for group in (MASSES, LINEAR_DRAGS, QUADRATIC_DRAGS)]
    return [*own, BUOYANCY] if AXES[axis] == "heave" else own


def _dive_parameters(run: FreeRun) -> Mask:
    free, (surge, sway, _) = np.zeros(_COUNT, bool), run.motion.speeds
    free[CURRENT] = run.motion.attitude_rad is not None and len(surge.m_s) + len(sway.m_s) > 0
    free[VIDEO_DELAY] = surge.by_camera and len(surge.m_s) > 0
    return free


def _unexercised(run: FreeRun) -> dict[int, str]:
    reasons: dict[int, str] = {}
    for axis, (name, speeds) in enumerate(zip(AXES, run.motion.speeds, strict=True)):
        if not len(speeds.m_s):
            why = f"nothing in the log measures {name}"
        elif not speeds.shows_motion or not run.motion.commands.values[:, axis].round(3).any():
            why = f"the vehicle is not driven in {name}"
        else:
            continue
        reasons |= dict.fromkeys(_of_axis(axis), why)
    return reasons


def _unexplained(run: FreeRun, parameters: Parameters, free: Mask) -> dict[int, str]:
    for axis, errors_m_s in enumerate(run.errors_m_s(parameters)):
        own = [index for index in _of_axis(axis) if free[index]]
        measured_m_s = run.motion.speeds[axis].m_s
        if own and np.mean(errors_m_s**2) > (1 - LEAST_EXPLAINED) * measured_m_s.var():
            return dict.fromkeys(own, f"the commands explain too little of the {AXES[axis]}")
    return {}


def _least_certain(relative_sigmas: Floats) -> dict[int, str]:
    index = int(np.argmax(relative_sigmas[OF_THE_VEHICLE]))
    why = "the log does not tell it apart from the others"
    return {index: why} if relative_sigmas[index] > MAX_RELATIVE_SIGMA else {}


def _scales(run: FreeRun, parameters: Parameters) -> Floats:
    """Each parameter's scale, for its relative error. A drag's is its axis's whole drag."""
    values, scales = np.array(parameters), np.empty(_COUNT)
    usual_m_s = np.array([_usual_speed_m_s(speeds.m_s) for speeds in run.motion.speeds])
    scales[MASSES] = values[MASSES]
    scales[LINEAR_DRAGS] = values[LINEAR_DRAGS] + values[QUADRATIC_DRAGS] * usual_m_s
    scales[QUADRATIC_DRAGS] = scales[LINEAR_DRAGS] / usual_m_s
    scales[BUOYANCY], scales[CURRENT] = BUOYANCY_SCALE_N, CURRENT_SCALE_M_S
    scales[[DELAY, VIDEO_DELAY]] = DELAY_SCALE_S
    return scales


def _usual_speed_m_s(m_s: Floats) -> float:
    return max(float(np.percentile(np.abs(m_s), 90)) if len(m_s) else 0.0, NOISE_FLOOR_M_S)


def _bounds(start: Parameters) -> tuple[Floats, Floats]:
    values, low, high = np.array(start), np.zeros(_COUNT), np.empty(_COUNT)
    for group in (MASSES, QUADRATIC_DRAGS):
        low[group], high[group] = values[group] / FURTHEST, values[group] * FURTHEST
    low[QUADRATIC_DRAGS] /= FURTHEST  # a slow vehicle's drag may be nearly all linear
    high[LINEAR_DRAGS] = values[LINEAR_DRAGS] + high[QUADRATIC_DRAGS] * CRUISE_M_S
    low[BUOYANCY] = values[BUOYANCY] - FURTHEST * BUOYANCY_SCALE_N
    high[BUOYANCY] = values[BUOYANCY] + FURTHEST * BUOYANCY_SCALE_N
    low[CURRENT], high[CURRENT] = -MAX_CURRENT_M_S, MAX_CURRENT_M_S
    high[[DELAY, VIDEO_DELAY]] = MAX_COMMAND_DELAY_S
    return low, high


def _solve(run: FreeRun, start: Parameters, free: Mask) -> tuple[Parameters, Floats]:
    """The best values of the free parameters, and their standard errors."""
    standard_errors = np.zeros(_COUNT)
    if not free.any():
        return start, standard_errors
    low, high = (bound[free] for bound in _bounds(start))
    scales = _scales(run, start)[free]
    # An axis that is left as it was would only pull the shared parameters astray.
    axes = [axis for axis in range(len(AXES)) if free[_of_axis(axis)].any()] or range(len(AXES))

    def with_free(values: Floats) -> Parameters:
        every = np.array(start, float)
        every[free] = values
        return Parameters(*every.tolist())

    def residuals_m_s(values: Floats) -> Floats:
        each = run.errors_m_s(with_free(values))
        errors: Floats = np.concatenate([each[axis] for axis in axes])
        errors[np.isnan(errors)] = MAX_SPEED_M_S  # a wild guess can make the model diverge
        return errors.clip(-MAX_SPEED_M_S, MAX_SPEED_M_S)

    # From right on a bound, the solver's first steps are too short to go on with.
    first = np.clip(np.array(start)[free], low + 0.1 * scales, high)
    loss = DIFFERENCED_LOSS if run.motion.level_axes else MEASURED_LOSS
    best = least_squares(residuals_m_s, first, bounds=(low, high), x_scale=scales, **loss)
    standard_errors[free] = scales * _standard_errors(best.jac * scales, best.fun)
    standard_errors[free] += np.where(np.isclose(best.x, high, rtol=0.01), np.inf, 0.0)
    return with_free(best.x.round(4)), standard_errors


def _standard_errors(jacobian: Floats, residuals_m_s: Floats) -> Floats:
    """Sigmas from the covariance (J'J / variance)^-1, widened for autocorrelated residuals."""
    variance = np.mean(residuals_m_s**2) + NOISE_FLOOR_M_S**2
    correlation = np.clip(np.mean(residuals_m_s[1:] * residuals_m_s[:-1]) / variance, 0.0, 0.99)
    information = jacobian.T @ jacobian / variance * (1 - correlation) / (1 + correlation)
    covariance = np.linalg.inv(information + 1e-6 * np.eye(len(information)))
    return np.asarray(np.sqrt(np.diag(covariance)))
