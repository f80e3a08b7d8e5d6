"""Surface models: what the way that a net faces says of the place along it."""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.frames import wrap_angle
from aquatwin.core.numerics.scalars import within
from aquatwin.core.pen import QUARTER_RAD, PenLayout
from aquatwin.missions.inspector.localisation.kalman import ALONG, BIASES, KalmanFilter

# All errors are one sigma, and assumed.
COMPASS_BIAS_RAD = math.radians(1.5)  # turns the whole map, so no lap can reveal it
DEVIATION_RAD = math.radians(1.0)  # the part that varies with heading, for each harmonic

HARMONICS = np.arange(1, 4)
DISTORTION_M_M = 0.06  # of each harmonic, for each metre below the rigid collar
# The harmonics leave out folds and waves, whose effect lasts for about this far, or this long.
FOLD_RAD, FOLD_M, FOLD_S = math.radians(3), 1.5, 10.0
BOBBING_M = 0.3  # waves move a vehicle this far about one depth

CORNER_SIGMA_M = 0.3  # of where a corner is seen to be
NEXT_WALL_RAD = math.radians(55)  # past 45 degrees, so that a corner is not turned back and forth


class Facing(NamedTuple):
    """A measurement of the net in the middle of the picture."""

    heading_rad: float  # that faces it squarely
    offset_m: float  # how far that is to the right of the camera's place
    depth_m: float
    travelled_m: float  # since the last measurement
    elapsed_s: float


class Plane:
    """A flat net. Heading tells no place on it, so places count from the start, by odometry."""

    bias_sigma_m = 0.0  # of the whole map

    def __init__(self) -> None:
        self.filter = KalmanFilter(along_sigma_m=0.0)

    def update(self, facing: Facing) -> None:
        pass


class RoundWall:
    """A round pen's wall, on which the way that the net faces gives the place.

    A current pushes the wall out of round, and iron on the vehicle misleads the compass, but either
    error repeats with every lap. So they are learned, as a few harmonics, against the odometry,
    whose own drift does not repeat.
    """

    def __init__(self, pen: PenLayout) -> None:
        deviations_m = np.full(2 * len(HARMONICS), DEVIATION_RAD * pen.radius_m)
        self.filter = KalmanFilter(pen.circumference_m, deviations_m)
        self.bias_sigma_m = COMPASS_BIAS_RAD * pen.radius_m
        self._pen = pen
        self._lap_depth_m = 0.0

    def update(self, facing: Facing) -> None:
        self._change_depth(facing.depth_m)
        # Views of one fold share its error, so each counts as only this much of a new measurement.
        novelty = min(facing.travelled_m / FOLD_M + facing.elapsed_s / FOLD_S, 1.0)
        if novelty == 0:
            return
        pen, phases = self._pen, HARMONICS * facing.heading_rad
        jacobian = np.concatenate([[1.0, 0.0], np.cos(phases), np.sin(phases)])
        measured_m = pen.handedness * facing.heading_rad * pen.radius_m - facing.offset_m
        innovation_m = pen.offset_m(measured_m, float(jacobian @ self.filter.state))
        self.filter.update(innovation_m, jacobian, (FOLD_RAD * pen.radius_m) ** 2 / novelty)

    def _change_depth(self, depth_m: float) -> None:
        """Another depth has another distortion. Bobbing about one depth is no change."""
        if (change_m := abs(depth_m - self._lap_depth_m)) > BOBBING_M:
            self._lap_depth_m = depth_m
            growth_m2 = (DISTORTION_M_M * change_m) ** 2 + DISTORTION_M_M**2 * change_m
            self.filter.covariance[BIASES, BIASES] += growth_m2 * np.eye(2 * len(HARMONICS))


class SquareWall:
    """The compass tells only which wall it is, so each corner is a measurement of the place."""

    bias_sigma_m = 0.0

    def __init__(self, pen: PenLayout) -> None:
        self.filter = KalmanFilter(pen.wall_m / math.sqrt(12))  # anywhere along one wall
        self._pen = pen
        self._middle_m: float | None = None  # of the wall in view
        self._seen_m = 0.0  # the place in the middle of the last view

    def update(self, facing: Facing) -> None:
        pen, half_m, state = self._pen, self._pen.wall_m / 2, self.filter.state
        turn_rad = wrap_angle(facing.heading_rad - pen.facing_rad(self._middle_m or 0.0))
        walls_on = round(pen.handedness * turn_rad / QUARTER_RAD)
        if self._middle_m is None:
            state[ALONG] = self._middle_m = walls_on * pen.wall_m
        elif abs(turn_rad) > NEXT_WALL_RAD:
            self._middle_m += walls_on * pen.wall_m
            # A corner has no plane to read, so it lay somewhere between this view and the last.
            predicted_m = state[ALONG] + facing.offset_m
            unread_m = min(abs(predicted_m - self._seen_m), half_m)
            measured_m = self._middle_m - math.copysign(half_m - unread_m / 2, walls_on)
            noise_m2 = CORNER_SIGMA_M**2 + unread_m**2 / 12
            self.filter.update(measured_m - predicted_m, np.array([1.0, 0.0]), noise_m2)
        from_middle_m = within(state[ALONG] + facing.offset_m - self._middle_m, half_m)
        self._seen_m = self._middle_m + from_middle_m
        state[ALONG] = self._seen_m - facing.offset_m


def surface_of(pen: PenLayout | None) -> Plane | RoundWall | SquareWall:
    if pen is None:
        return Plane()
    return RoundWall(pen) if pen.shape == "round" else SquareWall(pen)
