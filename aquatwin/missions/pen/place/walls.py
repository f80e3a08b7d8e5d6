"""How far round a pen the camera is: odometry, held to the compass."""

import math

import numpy as np

from aquatwin.core.frames import wrap_angle
from aquatwin.core.numerics.scalars import within
from aquatwin.core.pen import QUARTER_RAD, PenLayout

# All errors are one sigma, and assumed.
COMPASS_BIAS_RAD = math.radians(1.5)  # turns the whole map, so no lap can reveal it
DEVIATION_RAD = math.radians(1.0)  # the part that varies with heading, for each harmonic
SCALE_ERROR = 0.02  # of the mesh size and the circumference that the user gave
ODOMETRY_WALK_M2_M = 0.015**2  # the variance that each metre of travel adds
UNMEASURED_M_S = 0.25  # how fast a vehicle may move while that cannot be seen
UNMEASURED_FOR_S = 1.0  # how long it takes to reach that speed

HARMONICS = np.arange(1, 4)
DISTORTION_M_M = 0.06  # of each harmonic, for each metre below the rigid collar
DISTORTION_WALK_M2_S = 0.004**2  # as the current changes
# The harmonics leave out folds and waves, whose effect lasts for about this far, or this long.
FOLD_RAD, FOLD_M, FOLD_S = math.radians(3), 1.5, 10.0
BOBBING_M = 0.3  # waves move a vehicle this far about one depth

CORNER_ERROR_M = 0.3  # of where a corner is seen to be
NEXT_WALL_RAD = math.radians(55)  # past 45 degrees, so that a corner is not turned back and forth

# The state: the place, the error of the scale, then the cosine and sine parts of each harmonic.
_ALONG, _SCALE, _DISTORTION = 0, 1, slice(2, None)


class RoundWall:
    """A Kalman filter of the place, the odometry's scale, and the pen's distortion.

    On a perfect circle, the way that the wall faces gives the place. A current pushes the wall out
    of round, and iron on the vehicle misleads the compass, but either error repeats with every lap.
    So they are learned, as a few harmonics, against the odometry, whose own drift does not repeat.
    """

    def __init__(self, pen: PenLayout) -> None:
        self._pen = pen
        self._state = np.zeros(2 + 2 * len(HARMONICS))
        variances = np.full(len(self._state), (DEVIATION_RAD * pen.radius_m) ** 2)
        variances[[_ALONG, _SCALE]] = pen.circumference_m**2, SCALE_ERROR**2
        self._covariance = np.diag(variances)
        # Views of one fold share its error, so the next counts as only this much of a new reading.
        self._novelty = 1.0
        self._lap_depth_m = 0.0

    @property
    def along_m(self) -> float:
        return float(self._state[_ALONG])

    @property
    def sigma_m(self) -> float:
        bias_m = COMPASS_BIAS_RAD * self._pen.radius_m
        return math.sqrt(self._covariance[_ALONG, _ALONG] + bias_m**2)

    def move(self, along_m: float, dt_s: float, unmeasured_s: float) -> None:
        """The filter's prediction. `unmeasured_s` is how long odometry has been missing."""
        transition = np.eye(len(self._state))
        transition[_ALONG, _SCALE] = along_m
        self._state = transition @ self._state
        self._state[_ALONG] += along_m
        noise = np.full(len(self._state), DISTORTION_WALK_M2_S * dt_s)
        noise[[_ALONG, _SCALE]] = _drift_m2(along_m, dt_s, unmeasured_s), 0.0
        self._covariance = transition @ self._covariance @ transition.T + np.diag(noise)
        self._novelty = min(self._novelty + abs(along_m) / FOLD_M + dt_s / FOLD_S, 1.0)

    def face(self, facing_rad: float, aim_m: float, depth_m: float) -> None:
        """The filter's update: the wall faces this way, at `aim_m` to the right of the place."""
        self._change_depth(depth_m)
        if self._novelty == 0:
            return
        pen, phases = self._pen, HARMONICS * facing_rad
        sensitivity = np.concatenate([[1.0, 0.0], np.cos(phases), np.sin(phases)])
        read_m = pen.handedness * facing_rad * pen.radius_m - aim_m
        surprise_m = pen.offset_m(read_m, float(sensitivity @ self._state))
        spread = self._covariance @ sensitivity
        noise_m2 = (FOLD_RAD * pen.radius_m) ** 2 / self._novelty
        gain = spread / (sensitivity @ spread + noise_m2)
        self._state += gain * surprise_m
        self._covariance -= np.outer(gain, spread)
        self._novelty = 0.0

    def _change_depth(self, depth_m: float) -> None:
        """Another depth has another distortion. Bobbing about one depth is no change."""
        if (change_m := abs(depth_m - self._lap_depth_m)) > BOBBING_M:
            self._lap_depth_m = depth_m
            growth_m2 = (DISTORTION_M_M * change_m) ** 2 + DISTORTION_M_M**2 * change_m
            self._covariance[_DISTORTION, _DISTORTION] += growth_m2 * np.eye(2 * len(HARMONICS))


class SquareWall:
    """The compass tells only which wall it is, so the place is in doubt up to a corner."""

    def __init__(self, pen: PenLayout) -> None:
        self.along_m = 0.0
        self._pen = pen
        self._middle_m: float | None = None  # of the wall in view
        self._variance_m2 = pen.wall_m**2 / 12  # of a place that may be anywhere along a wall
        self._since_corner_m = 0.0
        self._aimed_m = 0.0  # the place in the middle of the last view

    @property
    def sigma_m(self) -> float:
        return math.sqrt(self._variance_m2 + (SCALE_ERROR * self._since_corner_m) ** 2)

    def move(self, along_m: float, dt_s: float, unmeasured_s: float) -> None:
        self.along_m += along_m
        self._since_corner_m += along_m
        self._variance_m2 += _drift_m2(along_m, dt_s, unmeasured_s)

    def face(self, facing_rad: float, aim_m: float, depth_m: float) -> None:
        """Keep the place on the wall that faces this way, and set it anew at each corner."""
        pen, half_m = self._pen, self._pen.wall_m / 2
        turn_rad = pen.handedness * wrap_angle(facing_rad - pen.facing_rad(self._middle_m or 0.0))
        walls_on = round(turn_rad / QUARTER_RAD)
        if self._middle_m is None:
            self.along_m = self._middle_m = walls_on * pen.wall_m
        elif abs(turn_rad) > NEXT_WALL_RAD:
            self._middle_m += walls_on * pen.wall_m
            # A corner has no plane to read, so it lay somewhere between this view and the last.
            unread_m = min(abs(self.along_m + aim_m - self._aimed_m), half_m)
            aimed_m = self._middle_m - math.copysign(half_m - unread_m / 2, walls_on)
            self._turn_corner(aimed_m - aim_m, CORNER_ERROR_M**2 + unread_m**2 / 12)
        from_middle_m = within(self.along_m + aim_m - self._middle_m, half_m)
        self._aimed_m = self._middle_m + from_middle_m
        self.along_m = self._aimed_m - aim_m

    def _turn_corner(self, along_m: float, doubt_m2: float) -> None:
        variance_m2 = self.sigma_m**2
        gain = variance_m2 / (variance_m2 + doubt_m2)
        self.along_m += gain * (along_m - self.along_m)
        self._variance_m2, self._since_corner_m = gain * doubt_m2, 0.0


def _drift_m2(along_m: float, dt_s: float, unmeasured_s: float) -> float:
    """What one step adds to the variance of the place."""
    before_s = max(unmeasured_s - dt_s, 0.0)
    return ODOMETRY_WALK_M2_M * abs(along_m) + _blind_m(unmeasured_s) ** 2 - _blind_m(before_s) ** 2


def _blind_m(time_s: float) -> float:
    """How far a vehicle may have strayed in this time without odometry."""
    return UNMEASURED_M_S * time_s**2 / (time_s + UNMEASURED_FOR_S)
