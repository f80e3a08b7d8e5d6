"""A fleet follows a flat net that lies along north = 0, on noisy and late measurements."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from aquatwin.controllers.net_following import NetFollower
from aquatwin.sim.rov.dynamics import advance, build_models, build_states
from aquatwin.sim.rov.vehicle import PRESETS, load_vehicle

TICK_S = 0.1
STANDOFF_M = 1.0
SETTLING_TICKS = 200
NOISE = np.array([0.01, 0.01, 0.0024, np.radians(1)])  # the first is a share of the range

# Three passes at 0.3 m/s, with a step down at each reversal.
TIME_S = np.arange(0, 90, TICK_S)
ALONG_M = np.interp(TIME_S, [20, 40, 60, 80], [0, 6, 0, 6])
DEPTH_M = 2 + 0.6 * np.digitize(TIME_S, [40, 60])


class Case(NamedTuple):
    preset: str
    delay_s: float
    current_toward_deg: float
    start_range_m: float
    start_yaw_deg: float
    current_m_s: float = 0.15


CASES = [
    Case(preset, delay_s, toward_deg, *start)
    for preset, delay_s, toward_deg, start in itertools.product(
        PRESETS, [0.0, 0.3], [0, 90, 180, 225], [(2.25, 30.0), (0.3, 0.0)]
    )
]


class Trial(NamedTuple):
    errors: np.ndarray  # the true ones: ticks x cases x 4
    commands: np.ndarray

    @property
    def settled_rms(self):
        return np.sqrt(np.mean(self.errors[SETTLING_TICKS:] ** 2, axis=0))


def run_trial(gains, cases, seed=0, blind_from_s=np.inf):
    vehicles = {name: load_vehicle(name) for name in PRESETS}
    built = {name: build_models(vehicle, 1025) for name, vehicle in vehicles.items()}
    case = Case(*map(np.array, zip(*cases, strict=True)))
    models = np.concatenate([built[name] for name in case.preset])
    models["command_delay_s"] = case.delay_s
    mounts_m = np.array([vehicles[name].camera.position_m for name in case.preset])
    toward = np.radians(case.current_toward_deg)
    currents = np.column_stack([np.cos(toward), np.sin(toward), 0 * toward])
    currents *= case.current_m_s[:, None]

    states = build_states(len(cases))
    body = states["body"]
    start = Rotation.from_euler("z", case.start_yaw_deg[:, None], degrees=True)
    body["quaternion"] = start.as_quat()
    body["position_m"] = [[-range_m, 0, DEPTH_M[0]] for range_m in case.start_range_m]
    body["position_m"] -= start.apply(mounts_m)

    follower, rng = NetFollower(gains), np.random.default_rng(seed)
    trial = Trial(*np.zeros((2, len(TIME_S), len(cases), 4)))
    for tick, wanted in enumerate(zip(ALONG_M, DEPTH_M, strict=True)):
        attitude = Rotation.from_quat(body["quaternion"]).as_matrix()
        camera_m = body["position_m"] + np.einsum("nij,nj->ni", attitude, mounts_m)
        errors = trial.errors[tick]
        errors[:, :3] = np.array([-STANDOFF_M, *wanted]) - camera_m
        errors[:, 3] = -np.arctan2(attitude[:, 1, 0], attitude[:, 0, 0])
        noise = NOISE * rng.standard_normal(errors.shape)
        noise[:, 0] *= camera_m[:, 0]
        if TIME_S[tick] >= blind_from_s:
            noise[:, [0, 1, 3]] = np.nan
        trial.commands[tick] = follower.update(errors + noise, TICK_S)
        advance(models, states, trial.commands[tick], currents, TICK_S / 5, 5)
    return trial
