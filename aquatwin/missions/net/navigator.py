"""Where the vehicle is relative to the net, from the camera and the other sensors."""

import math
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.frames import wrap_angle
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.protocols import Estimator
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.net.history import SensorHistory
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading, read_mesh
from aquatwin.perception.odometry import NetOdometer, NetShift

MAX_SENSOR_AGE_S = 0.5
MAX_POSE_AGE_S = 0.7  # a video link's delay, plus a few unreadable frames
MAX_COAST_S = 1.5  # how long the last speed may stand in for odometry
BEARING_SMOOTHING_S = 0.4  # a net's bearing changes slowly, and the compass is the quieter sensor
SPEED_SMOOTHING_S = 0.3
RANGE_SMOOTHING_S, MAX_RANGE_SMOOTHING_S = 0.15, 1.0  # at the stand-off, and far from it
MAX_RANGE_JUMP = 0.1  # as a share of the range; more than that from one frame is blur
# Of the way to go. Setting off tilts the camera and the net seems to recede, which would wind up a
# controller's integral. So the filter starts high, and falls from the first.
FIRST_RANGE_MARGIN = 0.4
# Stand-offs. Further out, the picture shows the mesh's size but too little to tell its motion.
ODOMETRY_FROM = 2.0
# What can take a frame's shift away from the expected one: errors in the pose, and acceleration.
SHIFT_ERROR_M, ACCELERATION_M_S2 = 0.04, 0.3
FIRST_DOUBT_M_S = 1.0


@dataclass(frozen=True)
class Fix:
    """The vehicle's place. What is not known at present is NaN."""

    range_m: float
    yaw_rad: float
    along_m: float  # from the origin
    depth_m: float
    untracked_s: float  # since the motion along the net was last measured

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
    ) -> None:
        """Places count from where the net first shows, or given a stand-off, first nears that."""
        self.history = SensorHistory()
        self.frame_s = -math.inf  # when the newest frame was exposed; the next three are of it
        self.pose: NetPose | None = None  # always metric, whatever the estimator steers by
        self.mesh: MeshReading | None = None
        self.shift: NetShift | None = None  # since the frame before, unless that was not measured
        self.velocity_m_s = np.zeros(2)  # along the net and down it
        self._along_m = math.nan
        self._standoff_m = standoff_m
        self._origin_range_m = ODOMETRY_FROM * (standoff_m or math.inf)
        self._estimator = estimator
        self._mesh_estimator = MeshEstimator(camera, mesh_m)
        self._odometer = NetOdometer(camera, mesh_m)
        self._last_pose: Reading[NetPose] | None = None
        self._measured_s = -math.inf
        self._doubt_m_s = FIRST_DOUBT_M_S  # of the velocity
        self._bearing_rad: float | None = None  # the heading that faces the net squarely

    def update(self, observation: Observation) -> Fix:
        self.history.add(observation)
        frame = observation.image
        if frame is not None and frame.time_s > self.frame_s:
            self._read(frame, observation)
        depth_m = observation.fresh(observation.depth_m, MAX_SENSOR_AGE_S)
        pose = observation.fresh(self._last_pose, MAX_POSE_AGE_S)
        tracking = self.frame_s - self._measured_s <= MAX_COAST_S
        return Fix(
            range_m=pose.range_m if pose else math.nan,
            yaw_rad=self._yaw_rad(observation, pose),
            along_m=self._along_m if pose and tracking else math.nan,
            depth_m=math.nan if depth_m is None else depth_m,
            untracked_s=observation.time_s - self._measured_s,
        )

    def viewpoint(self, place: NetPlace | None, error_m: float | None = None) -> Viewpoint:
        """Of the newest frame, with its mesh, which the inspector would otherwise read again."""
        roll_rad = self.history.attitude(self.frame_s).roll_rad
        return Viewpoint(self.pose, place, roll_rad, self.mesh, error_m)

    def _read(self, frame: Reading[Image], observation: Observation) -> None:
        dt_s, self.frame_s = frame.time_s - self.frame_s, frame.time_s
        steering = self._estimate(frame.value)
        if not math.isnan(self._along_m):
            self._track(frame, observation, dt_s)
        elif steering is not None and steering.range_m <= self._origin_range_m:
            self._along_m, self._measured_s = 0.0, frame.time_s
            self._track(frame, observation, 0.0)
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
        step_m = min(pose.range_m - last_m, MAX_RANGE_JUMP * last_m)
        weight = smoothing_weight(frame_s - last.time_s, min(smoothing_s, MAX_RANGE_SMOOTHING_S))
        return replace(pose, range_m=last_m + weight * step_m)

    def _estimate(self, image: Image) -> NetPose | None:
        """The estimator's pose. If that has no true scale, odometry and sizes get the mesh's.

        With a wrong range, odometry can lock onto the wrong cell and report motion backwards.
        """
        if isinstance(self._estimator, MeshEstimator):
            self.mesh = read_mesh(image)
            self.pose = self._estimator.pose_from(self.mesh)
            return self.pose
        self.mesh, self.pose = None, (steering := self._estimator.estimate(image))
        if steering is not None and not steering.metric:
            self.mesh = read_mesh(image)
            self.pose = self._mesh_estimator.pose_from(self.mesh)
        return steering

    def _track(self, frame: Reading[Image], observation: Observation, dt_s: float) -> None:
        """Move along the net by odometry, or else by the DVL, or else briefly at the last speed."""
        if (dvl_m_s := self._dvl_m_s(observation)) is not None:
            self.velocity_m_s = np.array(dvl_m_s)
        elif frame.time_s - self._measured_s > MAX_COAST_S:
            self.velocity_m_s, self._doubt_m_s = np.zeros(2), FIRST_DOUBT_M_S
        expected = NetShift(*(self.velocity_m_s * dt_s).tolist())
        attitude = self.history.attitude(frame.time_s)
        self._doubt_m_s += ACCELERATION_M_S2 * dt_s
        within_m = SHIFT_ERROR_M + self._doubt_m_s * dt_s
        seen = self._odometer.update(frame.value, self.pose, attitude, expected, within_m)
        self.shift = seen or (expected if dvl_m_s else None)
        self._along_m += (seen or expected).along_m
        if self.shift is not None and dt_s > 0:
            self._measured_s = frame.time_s
            weight = smoothing_weight(dt_s, SPEED_SMOOTHING_S)
            self._doubt_m_s *= 1 - weight
            self.velocity_m_s += weight * (np.divide(self.shift, dt_s) - self.velocity_m_s)

    def _dvl_m_s(self, observation: Observation) -> tuple[float, float] | None:
        velocity = observation.fresh(observation.velocity_m_s, MAX_SENSOR_AGE_S)
        if velocity is None or self._last_pose is None:
            return None
        yaw_rad = self._yaw_rad(observation, self._last_pose.value)
        along_m_s = velocity.forward * math.sin(yaw_rad) + velocity.right * math.cos(yaw_rad)
        return along_m_s, velocity.down

    def _follow_bearing(self, frame_s: float, pose: NetPose, dt_s: float) -> None:
        if (heading_rad := self.history.heading_rad(frame_s)) is None:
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
