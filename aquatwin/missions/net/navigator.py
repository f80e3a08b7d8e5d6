"""Where the vehicle is relative to the net, from the camera and the other sensors."""

import math
from dataclasses import dataclass, replace

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.frames import BODY_FROM_CAMERA, rotation_from_euler, wrap_angle
from aquatwin.core.net import NetPose, WallLean
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.pen import PenLayout
from aquatwin.core.protocols import Estimator
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.localisation.localiser import Localiser, NetFix
from aquatwin.missions.inspector.odometry import MAX_COAST_S, Odometry
from aquatwin.missions.net.history import SensorHistory
from aquatwin.perception.mesh.crease import Crease, find_crease
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading, read_mesh
from aquatwin.perception.mesh.shear import AT_REST, read_shear
from aquatwin.perception.odometry import net_axes

MAX_SENSOR_AGE_S = 0.5
MAX_POSE_AGE_S = 0.7  # a video link's latency, plus a few unreadable frames
BEARING_SMOOTHING_S = 0.4  # a net's bearing changes slowly, and the compass is the quieter sensor
RANGE_SMOOTHING_S, MAX_RANGE_SMOOTHING_S = 0.15, 1.0  # at the stand-off, and far from it
MAX_RANGE_JUMP = 0.04  # as a share of the range. Beyond the stand-off, more in a frame is blur
# Of the way to go. Setting off tilts the camera and the net seems to recede, which would wind up a
# controller's integral. So the filter starts high, and falls from the first.
FIRST_RANGE_MARGIN = 0.4
# Stand-offs. Further out, the picture shows the mesh's size but too little to tell its motion.
ODOMETRY_FROM = 2.0
# A view is left off a pen's map if the error of its place is over both of these.
MAX_MAPPED_ERROR_M, MAX_MAPPED_ERROR_TURNS = 1.5, 0.04


@dataclass(frozen=True)
class Fix:
    """The vehicle's place. What is not known at present is NaN, or None."""

    range_m: float
    yaw_rad: float
    along_m: float  # from the origin
    depth_m: float
    untracked_s: float = 0.0  # since anything last measured the place along the net
    on_net: NetFix | None = None
    heading_rad: float = 0.0  # without a compass, the vehicle is taken to face north
    drift_m: tuple[float, float] = (
        0.0,
        0.0,
    )  # north and east, by dead reckoning since the last pose

    @property
    def sees_net(self) -> bool:
        return not math.isnan(self.range_m)


class Navigator:
    def __init__(
        self,
        estimator: Estimator,
        camera: CameraModel,
        mesh_m: float,
        standoff_m: float | None = None,
        pen: PenLayout | None = None,
    ) -> None:
        """Without a pen, places count from where the net first shows, or nears a stand-off."""
        self.viewpoint = Viewpoint(None)  # of the newest frame
        self._estimator, self._camera, self._mesh_m, self._pen = estimator, camera, mesh_m, pen
        self._standoff_m = standoff_m
        self._origin_range_m = ODOMETRY_FROM * standoff_m if standoff_m and not pen else math.inf
        self._mesh_estimator = MeshEstimator(camera, mesh_m)
        self._odometry = Odometry(camera, mesh_m)
        self._localiser = Localiser(pen and pen.with_any_bottom())
        self._history = SensorHistory(needs_compass=pen is not None)
        self._frame_s = -math.inf  # when the newest frame was exposed
        self._has_origin = False
        self._last_pose: Reading[NetPose] | None = None
        self._last_fix: Reading[NetFix] | None = None
        self._heading_rad = 0.0
        self._bearing_rad: float | None = None  # the heading that faces the net squarely

    @property
    def velocity_m_s(self) -> Floats | None:
        """North and east, while odometry measures it."""
        is_measured = self._frame_s - self._odometry.measured_s <= MAX_COAST_S
        return self._localiser.velocity_m_s[:2] if is_measured and self._last_fix else None

    def recall(self, lean: WallLean) -> None:
        self._localiser.recall(lean)

    def update(self, observation: Observation, steered_m_s: Floats | None = None) -> Fix:
        """`steered_m_s` is the velocity north and east that the thrust should give."""
        if observation.heading_rad is not None:
            self._heading_rad = observation.heading_rad.value
        self._history.add(observation)
        frame = observation.image
        if frame is not None and frame.time_s > self._frame_s:
            self._read(frame, observation, steered_m_s)
        depth_m = observation.fresh(observation.depth_m, MAX_SENSOR_AGE_S)
        pose = observation.fresh(self._last_pose, MAX_POSE_AGE_S)
        # On a pen the compass measures the place too, and nothing can be flown until it has.
        measured_s = observation.time_s if self._pen else self._odometry.measured_s
        on_net = observation.fresh(self._last_fix, MAX_POSE_AGE_S if self._pen else math.inf)
        sees_net = pose is not None and (on_net is not None or not self._pen)
        tracking = sees_net and self._frame_s - measured_s <= MAX_COAST_S
        return Fix(
            range_m=pose.range_m if pose and sees_net else math.nan,
            yaw_rad=self._yaw_rad(observation, pose),
            along_m=self._localiser.along_m if tracking else math.nan,
            depth_m=math.nan if depth_m is None else depth_m,
            untracked_s=observation.time_s - measured_s,
            on_net=on_net if tracking else None,
            heading_rad=self._heading_rad,
            drift_m=tuple(self._localiser.drift_m[:2].tolist()),
        )

    def _read(
        self, frame: Reading[Image], observation: Observation, steered_m_s: Floats | None
    ) -> None:
        dt_s, self._frame_s = frame.time_s - self._frame_s, frame.time_s
        steering, pose, mesh = self._estimate(frame.value)
        if (crease := self._crease(mesh)) and steering is None:
            steering = pose = crease.pose
        roll_rad = self._history.attitude(frame.time_s).roll_rad
        self.viewpoint = Viewpoint(pose, None, roll_rad, mesh, pen=self._pen)
        if self._has_origin or (steering and steering.range_m <= self._origin_range_m):
            self._localise(
                frame, observation, dt_s if self._has_origin else 0.0, steered_m_s, crease
            )
            self._has_origin = True
        if steering is not None:
            self._follow_bearing(frame.time_s, steering, dt_s)
            self._last_pose = Reading(frame.time_s, self._steadied(steering, frame.time_s))

    def _steadied(self, pose: NetPose, frame_s: float) -> NetPose:
        """Low-pass a range with no true scale, the more the further it is, as it grows noisier.

        Motion blur reads as distance. The jolt that answers it would blur the next frame too.
        """
        if pose.metric or self._standoff_m is None:
            return pose
        if (last := self._last_pose) is None:
            beyond_m = max(pose.range_m - self._standoff_m, 0.0)
            return replace(pose, range_m=pose.range_m + FIRST_RANGE_MARGIN * beyond_m)
        last_m = last.value.range_m
        smoothing_s = RANGE_SMOOTHING_S * (last_m / self._standoff_m) ** 3
        step_m = min(pose.range_m, max((1 + MAX_RANGE_JUMP) * last_m, self._standoff_m)) - last_m
        weight = smoothing_weight(frame_s - last.time_s, min(smoothing_s, MAX_RANGE_SMOOTHING_S))
        return replace(pose, range_m=last_m + weight * step_m)

    def _estimate(self, image: Image) -> tuple[NetPose | None, NetPose | None, MeshReading | None]:
        """The estimator's pose to steer by; a pose with a true scale; and the mesh, if it was read.

        With a wrong range, odometry can lock onto the wrong cell and report motion backwards.
        """
        if isinstance(self._estimator, MeshEstimator):
            pose = self._estimator.pose_from(mesh := read_mesh(image))
            return pose, pose, mesh
        if (steering := self._estimator.estimate(image)) is None or steering.metric:
            return steering, steering, None
        return steering, self._mesh_estimator.pose_from(mesh := read_mesh(image)), mesh

    def _crease(self, mesh: MeshReading | None) -> Crease | None:
        if mesh is None:
            return None
        sought = (
            find_crease(self._mesh_estimator, mesh, x) for x in self._localiser.creases_in_reach
        )
        return next(filter(None, sought), None)

    def _localise(
        self,
        frame: Reading[Image],
        observation: Observation,
        dt_s: float,
        steered_m_s: Floats | None,
        crease: Crease | None,
    ) -> None:
        """The viewpoint gets a place only if this very frame gave a good one."""
        pose, mesh, pen = self.viewpoint.pose, self.viewpoint.reading, self._pen
        attitude, dvl_m_s = self._history.attitude(frame.time_s), self._dvl_m_s(observation)
        shift = self._odometry.update(frame.value, frame.time_s, pose, attitude, dvl_m_s)
        shear = AT_REST
        if pen and mesh and pose:
            shear = read_shear(mesh, pose, attitude, self._camera, self._mesh_m)
        camera = self._history.camera(frame.time_s)
        fix = self._localiser.update(shift, dt_s, pose, camera, shear, steered_m_s, crease)
        if fix is None:
            return
        self._last_fix = Reading(frame.time_s, fix)
        if pen:
            limit_m = max(MAX_MAPPED_ERROR_M, MAX_MAPPED_ERROR_TURNS * pen.circumference_m)
            is_good = fix.error_m <= limit_m
        else:
            is_good = frame.time_s - self._odometry.measured_s <= MAX_COAST_S
        if is_good:
            self.viewpoint = replace(
                self.viewpoint,
                place=fix.place,
                roll_rad=fix.roll_rad,
                place_error_m=fix.error_m,
                lean=fix.lean,
            )

    def _dvl_m_s(self, observation: Observation) -> tuple[float, float] | None:
        velocity = observation.fresh(observation.velocity_m_s, MAX_SENSOR_AGE_S)
        if velocity is None or self._last_pose is None:
            return None
        axes = net_axes(self._last_pose.value, self._history.attitude(self._frame_s))
        tilted = rotation_from_euler(0.0, self._history.tilt_rad(self._frame_s), 0.0)
        along_m_s, down_m_s, _ = (axes @ (velocity @ tilted @ BODY_FROM_CAMERA)).tolist()
        return along_m_s, down_m_s

    def _follow_bearing(self, frame_s: float, pose: NetPose, dt_s: float) -> None:
        if (heading_rad := self._history.heading_rad(frame_s)) is None:
            return
        seen_rad = heading_rad - pose.yaw_rad
        if self._bearing_rad is None or self._last_pose is None:
            self._bearing_rad = seen_rad
            return
        weight = smoothing_weight(dt_s, BEARING_SMOOTHING_S)
        self._bearing_rad += weight * wrap_angle(seen_rad - self._bearing_rad)

    def _yaw_rad(self, observation: Observation, pose: NetPose | None) -> float:
        """By compass where there is one: it has less delay, and outlasts a lost net."""
        heading_rad = observation.fresh(observation.heading_rad, MAX_SENSOR_AGE_S)
        if heading_rad is None:
            return pose.yaw_rad if pose else math.nan
        # Before the net shows, the first heading stands in for its bearing.
        if self._last_pose is None and self._bearing_rad is None:
            self._bearing_rad = heading_rad
        if self._bearing_rad is None:
            return math.nan
        return wrap_angle(heading_rad - self._bearing_rad)
