"""A shoal in still, deep water, moved by the direct integrator."""

from typing import NamedTuple

import numpy as np

from aquatwin.controllers.fish.gait import TailWave, gait_numbers
from aquatwin.sim.fish.dynamics import STEP_S, advance_shoal, at_steps, build_fish
from aquatwin.sim.fish.vehicle import FishVehicle

FRESH_KG_M3 = 997.0
PAPER_FISH = FishVehicle()
SAMPLE_S = 0.02


class Track(NamedTuple):
    """Each column is samples x fish."""

    time_s: np.ndarray
    position_m: np.ndarray
    heading_rad: np.ndarray
    joints_rad: np.ndarray

    def slope(self, column):
        """Over the second half, by when the swimming is steady."""
        half = len(self.time_s) // 2
        return np.polyfit(self.time_s[half:], column[half:], 1)[0]

    @property
    def speed_m_s(self):
        return np.hypot(self.slope(self.position_m[..., 0]), self.slope(self.position_m[..., 1]))


def hovering(vehicle=PAPER_FISH, count=1, density_kg_m3=FRESH_KG_M3):
    """Neutral at 2 m, with hulls that do not shrink."""
    shoal = build_fish(vehicle, density_kg_m3, count)
    shoal["body"]["position_m"][:, 2] = 2.0
    shoal["shrinkage_m3_m"] = 0.0
    return shoal


def idle(shoal, duration_s):
    advance_shoal(shoal, np.zeros((len(shoal), round(duration_s / STEP_S), 2)), STEP_S)


def swim(gaits, vehicle=PAPER_FISH, duration_s=30.0, dt_s=STEP_S, shoal=None):
    shoal = hovering(vehicle, len(gaits)) if shoal is None else shoal
    wanted = np.array([gait_numbers(gait) for gait in gaits])
    targets_rad = at_steps(TailWave((len(gaits),)).advance(wanted, round(duration_s * 200)), dt_s)
    rows = []
    for part_rad in np.split(targets_rad, round(duration_s / SAMPLE_S), axis=1):
        advance_shoal(shoal, part_rad.copy(), dt_s)
        rows.append(shoal.copy())
    history = np.array(rows)
    quaternion = history["body"]["quaternion"]
    heading_rad = np.unwrap(2 * np.arctan2(quaternion[..., 2], quaternion[..., 3]), axis=0)
    time_s = SAMPLE_S * np.arange(1, len(rows) + 1)
    return Track(time_s, history["body"]["position_m"], heading_rad, history["joints"]["angle_rad"])
