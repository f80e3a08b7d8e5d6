"""The folding arm's geometry. Points are in the fish's body frame, from its centre of gravity."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.fish import ArmJoints

SHOULDER_M: Floats = np.array([0.20, 0.0, 0.05])  # assumed: under the chin
CAMERA_M: Floats = np.array([0.22, 0.0, 0.0])  # assumed: in the nose, above the arm
UPPER_ARM_M = 0.07  # assumed; with the forearm, the paper's reach of 15 cm
FOREARM_M = 0.08  # to the middle of the jaws

OPEN, CLOSED = 0.0, 1.0
STOWED = ArmJoints(0.0, math.radians(175), math.radians(-155), CLOSED)


def elbow_and_jaws(joints: ArmJoints) -> tuple[Floats, Floats]:
    """Where these two are."""

    def direction(below_rad: float) -> Floats:
        out, turn = math.cos(below_rad), joints.turn_rad
        return np.array([out * math.cos(turn), out * math.sin(turn), math.sin(below_rad)])

    elbow_m = SHOULDER_M + UPPER_ARM_M * direction(joints.shoulder_rad)
    return elbow_m, elbow_m + FOREARM_M * direction(joints.shoulder_rad + joints.elbow_rad)


def reach(point_m: Floats, grip: float) -> ArmJoints | None:
    """The joints that put the jaws at a point, with the elbow trailing; None if none do."""
    ahead_m, right_m, below_m = (point_m - SHOULDER_M).tolist()
    out_m = math.hypot(ahead_m, right_m)
    bend = (out_m**2 + below_m**2 - UPPER_ARM_M**2 - FOREARM_M**2) / (2 * UPPER_ARM_M * FOREARM_M)
    if abs(bend) > 1 or below_m < 0:  # above the shoulder is the hull
        return None
    elbow_rad = -math.acos(bend)
    lead_rad = math.atan2(FOREARM_M * math.sin(elbow_rad), UPPER_ARM_M + FOREARM_M * bend)
    shoulder_rad = math.atan2(below_m, out_m) - lead_rad
    if shoulder_rad > math.pi:
        return None
    return ArmJoints(math.atan2(right_m, ahead_m), shoulder_rad, elbow_rad, grip)
