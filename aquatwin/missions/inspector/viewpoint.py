"""Where a frame was taken from, and so where on the net its pixels lie."""

import math
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPlace, NetPose, WallLean
from aquatwin.core.observation import Attitude
from aquatwin.core.pen import PenLayout
from aquatwin.perception.mesh.reading import MeshReading
from aquatwin.perception.odometry import net_axes

MIN_INCIDENCE = 0.2  # a ray that grazes the net is taken to meet it five ranges away
MAX_HALF_VIEWS = 1.4


@dataclass(frozen=True)
class Viewpoint:
    """What a caller already knows about a frame, so that the inspector need not work it out."""

    pose: NetPose | None
    place: NetPlace | None = None  # of the foot of the perpendicular from the camera to the net
    roll_rad: float = 0.0  # against the way that `along_m` runs; positive: starboard side down
    reading: MeshReading | None = None
    place_error_m: float | None = None  # about 95% of places are within this
    pen: PenLayout | None = None  # that `place` is on; without one, the net is a plane
    lean: WallLean | None = None

    def locate(self, camera: CameraModel | None, pixels: Floats) -> tuple[NetPlace, ...]:
        """Where N x 2 pixels lie on the net; nothing when that cannot be told."""
        if camera is None or self.pose is None or self.place is None or not len(pixels):
            return ()
        axes = _rolled_axes(self.pose, self.roll_rad)
        rays = camera.rays(pixels) @ axes.T
        offsets_m = self.pose.range_m * rays[:, :2] / np.maximum(rays[:, 2:], MIN_INCIDENCE)
        places_m = self.pen.moved(self.place, offsets_m) if self.pen else offsets_m + self.place
        return tuple(NetPlace(*point) for point in places_m.tolist())

    def beyond_corner_m(self, place: NetPlace) -> float:
        """How far a place lies round a corner from the wall in view, and so off its plane."""
        pen, seen = self.pen, self.place
        if pen is None or seen is None or pen.shape == "round" or pen.is_bottom(seen.depth_m):
            return 0.0
        is_round_it = pen.facing_rad(place.along_m) != pen.facing_rad(seen.along_m)
        return is_round_it * abs(pen.past_corner_m(place.along_m))

    def shift_from(self, earlier: "Viewpoint", camera: CameraModel | None) -> float:
        """How far the net has moved across the picture, as a share of it; infinite if unknown."""
        if camera is None:
            return math.inf
        centre_px = np.array([[camera.cx, camera.cy]])
        places = earlier.locate(camera, centre_px)
        if not places or (pixels := self.project(camera, np.array(places), None)) is None:
            return math.inf
        return float(np.abs((pixels - centre_px) / (camera.width, camera.height)).max())

    def project(
        self, camera: CameraModel | None, places_m: Floats, pen: PenLayout | None
    ) -> Floats | None:
        """The pixels of N x 2 places that lie together, unless they are far outside the view."""
        if camera is None or self.pose is None or self.place is None:
            return None
        pixels = replace(self, pen=pen or self.pen).pixels(camera, places_m)
        return pixels if np.isfinite(pixels).all() else None

    def pixels(self, camera: CameraModel, places_m: Floats) -> Floats:
        """Those of ... x 2 places, and NaN far outside the view. It needs a pose and a place."""
        assert self.pose is not None
        assert self.place is not None
        pen = self.pen
        offsets_m = pen.offsets_m(places_m, self.place) if pen else places_m - self.place
        axes = _rolled_axes(self.pose, self.roll_rad)
        points_m = offsets_m @ axes[:2] + self.pose.range_m * axes[2]
        # Beyond this, a lens's distortion can fold a point back into the picture.
        reach = MAX_HALF_VIEWS * np.divide((camera.width, camera.height), 2 * camera.fx).max()
        in_reach = np.abs(points_m[..., :2]) < reach * points_m[..., 2:]
        return camera.project(np.where(in_reach.all(axis=-1, keepdims=True), points_m, np.nan))


def roll_against(pose: NetPose, along: Floats) -> float:
    """A viewpoint's roll, from the way that `along_m` runs in the camera's frame."""
    right, down, _ = _rolled_axes(pose, 0.0) @ along
    return math.atan2(-down, right)


def _rolled_axes(pose: NetPose, roll_rad: float) -> Floats:
    """Rows: along the net, down it and into it, in the camera's frame."""
    cos, sin = math.cos(roll_rad), math.sin(roll_rad)
    upright = net_axes(pose, Attitude(0.0, pose.pitch_rad))
    axes: Floats = np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]]) @ upright
    return axes
