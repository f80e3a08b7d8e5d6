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

# From rendered corners. One first turns the pose by this angle, from about this many ranges off.
TURNED_RAD, TURNED_RANGES, TURNED_SIGMA_M = math.radians(15), 0.55, 0.35
# If it then hides the pose for this long, that returns this far past it, plus these ranges.
UNREAD_S, UNREAD_M, UNREAD_RANGES = 1.0, {"inside": 0.35, "outside": 0.05}, 0.35
CORNER_SIGMA_M = 0.2
# A corner whose two walls both show. Netting takes it in a bend, so the tangents of a part of that
# bend meet short of its middle. Successive frames share their errors, and odometry slips there.
BEND_RADIUS_M, CREASE_SIGMA_M, CREASE_BIAS_M, BEND_SLIP_M = 0.5, 0.25, 0.08, 0.025
NEXT_WALL_RAD = math.radians(55)  # past 45 degrees, so that a corner is not turned back and forth


class Facing(NamedTuple):
    """A measurement of the net in the middle of the picture."""

    heading_rad: float  # that faces it squarely
    range_m: float
    depth_m: float
    travelled_m: float  # since the last measurement
    elapsed_s: float
    from_bottom: bool  # the camera has been over the bottom since then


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
        measured_m = pen.handedness * facing.heading_rad * pen.radius_m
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

    bias_sigma_m = CREASE_BIAS_M

    def __init__(self, pen: PenLayout) -> None:
        self.filter = KalmanFilter(pen.wall_m / math.sqrt(12))  # anywhere along one wall
        self._pen = pen
        self._middle_m: float | None = None  # of the wall in view
        self._seen_m = 0.0  # the place in the middle of the last view
        self._creased_m = math.inf  # the corner that last showed both its walls

    def update(self, facing: Facing) -> None:
        pen, state = self._pen, self.filter.state
        turn_rad = wrap_angle(facing.heading_rad - pen.facing_rad(self._middle_m or 0.0))
        walls_on = round(pen.handedness * turn_rad / QUARTER_RAD)
        if self._middle_m is None:
            state[ALONG] = self._middle_m = walls_on * pen.wall_m
        elif abs(turn_rad) > NEXT_WALL_RAD:
            self._middle_m += walls_on * pen.wall_m
            corner_m = self._middle_m - walls_on * pen.wall_m / 2
            is_measured = abs(corner_m - self._creased_m) < pen.wall_m / 2
            if abs(walls_on) == 1 and not (facing.from_bottom or is_measured):
                self._measure_corner(corner_m, walls_on, facing)
        self._measure_turn(self._middle_m, facing)
        from_middle_m = within(pen.offset_m(state[ALONG], self._middle_m), pen.wall_m / 2)
        state[ALONG] = self._seen_m = self._middle_m + from_middle_m

    def measure_crease(self, heading_rad: float, angle_rad: float, past_m: float) -> None:
        """By two planes that meet at this angle. The heading lies midway between their normals."""
        pen, kalman = self._pen, self.filter
        walls = pen.handedness * wrap_angle(heading_rad - pen.facing_rad(0.0)) / QUARTER_RAD
        ahead_m = pen.offset_m((math.floor(walls) + 0.5) * pen.wall_m, kalman.along_m)
        if abs(ahead_m) < pen.wall_m:
            self._creased_m = kalman.along_m + ahead_m
            past_m += math.copysign(BEND_RADIUS_M * max(QUARTER_RAD - angle_rad, 0.0) / 2, past_m)
            kalman.covariance[ALONG, ALONG] += BEND_SLIP_M**2
            kalman.update(ahead_m + past_m, np.array([1.0, 0.0]), CREASE_SIGMA_M**2)

    def _measure_turn(self, middle_m: float, facing: Facing) -> None:
        """A corner in the picture turns the pose, which gives a rough place where there is none."""
        pen, kalman = self._pen, self.filter
        turn_rad = pen.handedness * wrap_angle(facing.heading_rad - pen.facing_rad(middle_m))
        if abs(turn_rad) > TURNED_RAD and kalman.sigma_m > 1.5 * TURNED_SIGMA_M:
            aside_m = math.copysign(pen.wall_m / 2 - TURNED_RANGES * facing.range_m, turn_rad)
            innovation_m = pen.offset_m(middle_m + aside_m, kalman.along_m)
            kalman.update(innovation_m, np.array([1.0, 0.0]), TURNED_SIGMA_M**2)

    def _measure_corner(self, corner_m: float, way: int, facing: Facing) -> None:
        """A corner that showed no plane lay somewhere between this view and the last."""
        predicted_m = self.filter.along_m
        unread_m = min(abs(predicted_m - self._seen_m), self._pen.wall_m / 2)
        past_m = unread_m / 2
        if facing.elapsed_s > UNREAD_S:
            past_m = UNREAD_M[self._pen.side] + UNREAD_RANGES * facing.range_m
        noise_m2 = CORNER_SIGMA_M**2 + max(unread_m - 2 * facing.range_m, 0.0) ** 2 / 3
        innovation_m = corner_m + way * past_m - predicted_m
        self.filter.update(innovation_m, np.array([1.0, 0.0]), noise_m2)


def surface_of(pen: PenLayout | None) -> Plane | RoundWall | SquareWall:
    if pen is None:
        return Plane()
    return RoundWall(pen) if pen.shape == "round" else SquareWall(pen)
