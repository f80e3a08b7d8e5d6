"""The camera's place on a net, from odometry, depth, compass and the net's pose."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, rotation_from_euler
from aquatwin.core.net import NetPlace, NetPose, WallLean
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.localisation.kalman import ALONG, STEERED_M_S, UNMEASURED_M_S
from aquatwin.missions.inspector.localisation.lean import LeanMap
from aquatwin.missions.inspector.localisation.surfaces import (
    DEVIATION_RAD,
    Facing,
    SquareWall,
    surface_of,
)
from aquatwin.missions.inspector.odometry import SPEED_SMOOTHING_S
from aquatwin.missions.inspector.viewpoint import roll_against
from aquatwin.perception.mesh.crease import Across, Crease
from aquatwin.perception.mesh.shear import AT_REST, Shear
from aquatwin.perception.odometry import NetShift, net_axes

DEPTH_SMOOTHING_S = 3.0  # waves lift the net and fool the depth sensor, but not the odometry
MAX_WALL_SLOPE_RAD = math.radians(65)  # anything flatter is the bottom
# Near the bottom, netting is the wall if it slopes by under this share as much.
WALL_SLOPE_SHARE = 1 / 3
FOOT_RANGES = 0.5  # this near the wall's foot, the bottom is in the picture and bends the pose
CREASE_RAD = math.radians(20)  # the net's normal turns less from one view of a face to the next
CORNER_SHOWS, FOOT_SHOWS = 1.3, 0.5  # within this many ranges of the boresight, as two planes
UPRIGHT_SINE = 0.6  # of a normal's slope: one side of such a crease is a wall if it has less
FOOT_SMOOTHING_S = 0.4
COAST_S = 1.0  # without odometry the last speed is kept for this long, and fades over as long again
DEPTH_SIGMA, STORM_DEPTH_SIGMA = 0.02, 0.08  # of the depth
BOTTOM_WALK_M2_M = 0.06**2  # the variance that each metre adds while the bottom is in view
VIEWS_PER_KEYFRAME = 8  # roughly; a dive records the lean of its keyframes alone
VIEW_SIGMA_M = 0.05  # of a pixel's place, from the net's range and angles


@dataclass(frozen=True)
class NetFix:
    """Vectors are north, east and down. `along_m` counts on past a whole turn."""

    place: NetPlace  # the foot of the perpendicular from the camera to the net
    roll_rad: float  # of the camera, against the way that `along_m` runs there
    error_m: float  # about 95% of places are within this
    depth_error_m: float  # likewise, for the depth alone
    boresight: NetPlace  # in the middle of the picture
    sight_m: Floats  # from the camera to that
    normal: Floats  # into the net
    camera_depth_m: float
    odometer_m: float = 0.0  # the boresight's travel along the net, free of any correction
    lean: WallLean | None = None  # at the boresight

    @property
    def is_upright(self) -> bool:
        """Whether the netting is steep enough to face a heading. A ripple turns a flat one's."""
        return bool(abs(self.normal[2]) < math.sin(MAX_WALL_SLOPE_RAD))


class _View(NamedTuple):
    """The net as one frame shows it. Vectors are north, east and down."""

    axes: Floats  # those of the odometry
    offset_m: Floats  # from the foot of the perpendicular to the boresight, along and down
    range_m: float

    @classmethod
    def of(cls, pose: NetPose, camera: CameraState) -> Self:
        axes = net_axes(pose, camera.attitude)
        offset_m = axes[:2, 2] * pose.range_m / axes[2, 2]
        return cls(axes @ _world_from(camera).T, offset_m, pose.range_m)

    def breaks_from(self, last: Self) -> bool:
        """Whether the two show different faces of the netting."""
        return bool(self.axes[2] @ last.axes[2] < math.cos(CREASE_RAD))

    @property
    def sight_m(self) -> Floats:
        sight_m: Floats = np.append(self.offset_m, self.range_m) @ self.axes
        return sight_m

    @property
    def slope_rad(self) -> float:
        return -math.asin(self.axes[2, 2])


_FACING_NORTH = _View(BODY_FROM_CAMERA.T, np.zeros(2), 0.0)


class Localiser:
    """Takes every frame of a dive, in order. Without a pen, the net is a plumb plane.

    It tracks the boresight, whose place stays true while the picture holds a corner or the wall's
    foot. Those correct it, as do the wall's depth and direction. The rest is dead reckoning.
    """

    def __init__(self, pen: PenLayout | None) -> None:
        self.velocity_m_s: Floats = np.zeros(3)  # of the camera; a guess while there is no odometry
        self._pen, self._surface, self._lean = pen, surface_of(pen), LeanMap(pen) if pen else None
        self._view, self._seen = _FACING_NORTH, NetPlace(0.0, 0.0)  # the last, and its boresight
        self.drift_m: Floats = np.zeros(3)  # of the camera since then
        self._depth_m = self._camera_depth_m = self._odometer_m = 0.0
        self._unmeasured_s = self._unseen_s = self._travelled_m = 0.0
        self._since_wall_s, self._wall_views = math.inf, 0
        self._on_bottom = False

    @property
    def along_m(self) -> float:
        return self._surface.filter.along_m - float(self._view.offset_m[0])

    @property
    def creases_in_reach(self) -> Iterator[Across]:
        """The ways across the next picture in which to seek one. Only inside do they show."""
        pen, (along_m, depth_m), range_m = self._pen, self._boresight, self._view.range_m
        if pen is None or pen.side == "outside" or not self._wall_views:
            return
        error_m, depth_error_m = self._errors_m()
        if abs(depth_m - pen.depth_m) < FOOT_SHOWS * range_m + depth_error_m:
            yield "rows"
        to_corner_m = abs(pen.past_corner_m(along_m))
        if depth_m < pen.depth_m and to_corner_m < CORNER_SHOWS * range_m + error_m:
            yield "columns"

    def recall(self, lean: WallLean) -> None:
        """From an earlier dive, since this one may go on below netting that it never sees."""
        if self._lean:
            self._lean.note(lean, VIEWS_PER_KEYFRAME)

    def update(
        self,
        shift: NetShift | None,
        dt_s: float,
        pose: NetPose | None,
        camera: CameraState | None,
        shear: Shear = AT_REST,
        steered_m_s: Floats | None = None,
        crease: Crease | None = None,
    ) -> NetFix | None:
        """`shift` is the odometry's since the last call. A fix needs a pose and the sensors.

        `steered_m_s` is the velocity north and east that the thrust should give, if known.
        """
        depth_m = camera.depth_m if camera else self._camera_depth_m
        sunk_m, self._camera_depth_m = depth_m - self._camera_depth_m, depth_m
        view = _View.of(pose, camera) if pose and camera else self._view
        step_m = self._step_m(shift, view, dt_s, sunk_m, steered_m_s)
        stray_m_s = UNMEASURED_M_S if steered_m_s is None else STEERED_M_S
        self._predict(step_m, view, shear, dt_s, stray_m_s)
        last, self._view, self._unseen_s = self._view, view, self._unseen_s + dt_s
        if pose is None or camera is None:
            return None
        if (
            self._pen
            and self._wall_views
            and (self._unseen_s > COAST_S + dt_s or view.breaks_from(last))
        ):
            self._relocate(self._pen, self.drift_m + view.sight_m - last.sight_m)
        if self._pen and crease:
            self._measure_crease(self._pen, crease, camera, dt_s)
        if self._pen and self._has_bottom:
            self._keep_flat_netting_below_the_foot(self._pen)
        self._on_bottom = not self._shows_wall()
        lean = None if self._on_bottom else self._correct(shear, dt_s)
        self._seen, self.drift_m, self._unseen_s = self._boresight, np.zeros(3), 0.0
        is_placed = self._wall_views and (not self._on_bottom or self._has_bottom)
        return self._fix(pose, camera, lean) if is_placed else None

    @property
    def _boresight(self) -> NetPlace:
        return NetPlace(self._surface.filter.along_m, self._depth_m)

    @property
    def _has_bottom(self) -> bool:
        return self._pen is not None and self._pen.bottom_m > 0

    @property
    def _is_deformed(self) -> bool:
        return self._lean is not None and not self._lean.is_mild

    def _step_m(
        self,
        shift: NetShift | None,
        view: _View,
        dt_s: float,
        sunk_m: float,
        steered_m_s: Floats | None,
    ) -> Floats:
        """The boresight's, along and down: by odometry, or else by the velocity and the depth."""
        last, swing_m = self._view, view.offset_m - self._view.offset_m
        if shift is not None:
            self._unmeasured_s, step_m = 0.0, swing_m + shift
            moved_m = step_m @ view.axes[:2] - (view.sight_m - last.sight_m)
            if dt_s > 0 and last is not _FACING_NORTH and not view.breaks_from(last):
                weight = smoothing_weight(dt_s, SPEED_SMOOTHING_S)
                self.velocity_m_s += weight * (moved_m / dt_s - self.velocity_m_s)
        else:
            self._unmeasured_s += dt_s
            if steered_m_s is not None:
                weight = smoothing_weight(dt_s, SPEED_SMOOTHING_S)
                self.velocity_m_s[:2] += weight * (steered_m_s - self.velocity_m_s[:2])
            elif self._unmeasured_s > COAST_S:
                self.velocity_m_s *= math.exp(-dt_s / COAST_S)
            moved_m = np.append(self.velocity_m_s[:2] * dt_s, sunk_m)
            if self._pen and last is not _FACING_NORTH:  # at a crease, the plane itself turns
                swing_m = view.axes[:2] @ (view.sight_m - last.sight_m)
            step_m = swing_m + view.axes[:2] @ moved_m
        self.drift_m = self.drift_m + moved_m
        return np.asarray(step_m)

    def _predict(
        self, step_m: Floats, view: _View, shear: Shear, dt_s: float, stray_m_s: float
    ) -> None:
        pen, last, kalman = self._pen, self._boresight, self._surface.filter
        if pen and self._bottom_is_in_view(pen, last.depth_m):
            shear = AT_REST  # bars that are read through a blended pose seem stretched
            kalman.covariance[ALONG, ALONG] += BOTTOM_WALK_M2_M * math.hypot(*step_m)
        if pen and pen.is_bottom(last.depth_m):  # the bottom's mesh runs any way, so by the compass
            along_m, down_m = _turned(step_m, view.axes[:2] @ pen.axes(last)[0])
        else:
            along_m, down_m = shear.over_netting(NetShift(*step_m))
        kalman.predict(along_m, dt_s, self._unmeasured_s, stray_m_s)
        offset_m = kalman.along_m - last.along_m, down_m
        place_m = pen.moved(last, offset_m) if pen else np.add(last, offset_m)
        kalman.state[ALONG], self._depth_m = place_m.tolist()
        self._odometer_m += along_m
        self._travelled_m += abs(along_m)
        self._since_wall_s += dt_s

    def _relocate(self, pen: PenLayout, moved_m: Floats) -> None:
        """After a gap, the camera may face another part: the one that dead reckoning puts there."""
        along_m, self._depth_m = pen.nearest(pen.point(self._seen) + moved_m).places_m.tolist()
        last_m = self._seen.along_m
        self._surface.filter.state[ALONG] = last_m + pen.offset_m(along_m, last_m)

    def _measure_crease(
        self, pen: PenLayout, crease: Crease, camera: CameraState, dt_s: float
    ) -> None:
        first, second = (_world_from(camera) @ side.normal for side in crease)
        if abs(first[2]) > UPRIGHT_SINE:
            return
        if second[2] > UPRIGHT_SINE:
            innovation_m = pen.depth_m + crease.past_m - self._depth_m
            self._depth_m += smoothing_weight(dt_s, FOOT_SMOOTHING_S) * innovation_m
        elif isinstance(self._surface, SquareWall) and abs(first[2] - second[2]) < UPRIGHT_SINE / 2:
            north, east, _ = first + second
            self._surface.measure_crease(math.atan2(east, north), crease.angle_rad, crease.past_m)

    def _keep_flat_netting_below_the_foot(self, pen: PenLayout) -> None:
        """In a storm, the foot may come sooner than the wall's lean has led it to expect."""
        is_near = pen.depth_m - self._depth_m < self._view.range_m + self._errors_m()[1]
        if is_near and abs(self._view.slope_rad) > MAX_WALL_SLOPE_RAD:
            self._depth_m = max(self._depth_m, pen.depth_m)

    def _bottom_is_in_view(self, pen: PenLayout, depth_m: float) -> bool:
        return self._has_bottom and depth_m > pen.depth_m - FOOT_RANGES * self._view.range_m

    def _shows_wall(self) -> bool:
        pen, slope_rad = self._pen, abs(self._view.slope_rad)
        depth_m = self._depth_m if self._wall_views else self._water_depth_m
        if pen and self._bottom_is_in_view(pen, depth_m):
            return slope_rad < WALL_SLOPE_SHARE * abs(float(pen.slope_rad(pen.length_m)))
        return slope_rad < MAX_WALL_SLOPE_RAD

    @property
    def _water_depth_m(self) -> float:
        """Of the boresight."""
        return self._camera_depth_m + float(self._view.sight_m[2])

    def _correct(self, shear: Shear, dt_s: float) -> WallLean | None:
        """By the wall's direction and depth. Returns the lean that it has mapped."""
        north, east, _ = self._view.axes[2]
        has_left = self._since_wall_s > self._unseen_s + dt_s  # for the bottom
        seen = math.atan2(east, north), self._view.range_m, self._water_depth_m
        self._surface.update(Facing(*seen, self._travelled_m, self._since_wall_s, has_left))
        # After a gap, such as a corner, the wall may lean another way, so the mean begins afresh.
        # A deformed wall's depth is known too roughly to replace dead reckoning at once.
        is_afresh = self._since_wall_s > COAST_S + dt_s and not self._is_deformed
        self._wall_views = 1 if is_afresh else self._wall_views + 1
        self._travelled_m = self._since_wall_s = 0.0
        weight = max(smoothing_weight(dt_s, DEPTH_SMOOTHING_S), 1 / self._wall_views)
        lean = self._map_lean(shear)
        self._depth_m += weight * (self._netting_above_m() - self._depth_m)
        return lean

    def _map_lean(self, shear: Shear) -> WallLean | None:
        pen, view, (along_m, depth_m) = self._pen, self._view, self._boresight
        if pen is None or self._lean is None or self._bottom_is_in_view(pen, depth_m):
            return None
        lean = WallLean(along_m, self._water_depth_m, math.cos(view.slope_rad) * shear.down.down_m)
        self._lean.note(lean)
        return lean

    def _netting_above_m(self) -> float:
        """The estimate so far, where a leaning wall has not been seen from the top."""
        lean, (along_m, depth_m) = self._lean, self._boresight
        if lean is None:
            return self._water_depth_m
        if lean.is_mild or lean.is_seen_from_the_top(along_m):
            return lean.netting_above_m(along_m, self._water_depth_m)
        return depth_m

    def _fix(self, pose: NetPose, camera: CameraState, lean: WallLean | None) -> NetFix:
        pen, view, boresight = self._pen, self._view, self._boresight
        offset_m, along = view.offset_m, view.axes[0]
        if pen and pen.is_bottom(boresight.depth_m):
            offset_m = _turned(offset_m, view.axes[:2] @ pen.axes(boresight)[0])
        place_m = pen.moved(boresight, -offset_m) if pen else boresight - offset_m
        if pen and pen.is_bottom(place_m[1]):
            along = pen.axes(place_m)[0]
        return NetFix(
            NetPlace(*place_m.tolist()),
            roll_against(pose, along @ _world_from(camera)),
            *self._errors_m(),
            boresight,
            view.sight_m,
            view.axes[2],
            self._camera_depth_m,
            self._odometer_m,
            lean,
        )

    def _errors_m(self) -> tuple[float, float]:
        """Of the place, and of its depth."""
        depth_share = STORM_DEPTH_SIGMA if self._is_deformed else DEPTH_SIGMA
        depth_sigma_m = abs(self._depth_m) * depth_share
        inward_m = max(self._depth_m - self._pen.depth_m, 0.0) if self._pen else 0.0
        along_sigmas_m = self._surface.filter.sigma_m, self._surface.bias_sigma_m
        others_m = depth_sigma_m, DEVIATION_RAD * inward_m, VIEW_SIGMA_M
        reckoned_m = self._surface.filter.sigma_m * self._on_bottom  # alike in every direction
        return 2 * math.hypot(*along_sigmas_m, *others_m), 2 * math.hypot(depth_sigma_m, reckoned_m)


def _world_from(camera: CameraState) -> Floats:
    return rotation_from_euler(*camera.attitude, camera.heading_rad) @ BODY_FROM_CAMERA


def _turned(vector: Floats, along: Floats) -> Floats:
    """A vector in the net's plane, on axes of which the first points `along`."""
    cos, sin = along / np.linalg.norm(along)
    return np.array([cos * vector[0] + sin * vector[1], cos * vector[1] - sin * vector[0]])
