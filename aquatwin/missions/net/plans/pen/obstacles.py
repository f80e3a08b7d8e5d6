"""What stands proud of the wall: loose ropes, told from sewn ones by parallax, and bulges."""

import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.perception.mesh.reading import MeshReading
from aquatwin.perception.ropes import find_ropes

CLEARANCE_M = 0.5  # from the camera to any obstacle
AVOIDED_WITHIN_M = 1.2  # far enough ahead to give way in time, and deep enough for the next lap
MIN_PROUD_M = 0.15  # less is within the error of the parallax

LEAST_INTERVAL_S = 0.18  # between the frames that are searched
SAME_ROPE_M = 0.15  # how far along the net a rope may seem to move from one frame to the next
ROPE_TIMEOUT_S = 0.7  # a rope that stays out of sight for longer is forgotten
MIN_ROPE_VIEWS = 4
MIN_PARALLAX = 0.25  # the change in the tangent of the angle to a rope
MAX_RESIDUAL_M = 0.02  # views that fit one rope worse than this are of several
MAX_PROUD = 0.75  # of the range: anything nearer would cross the picture in a frame or two
NEAREST_PERCENTILE = 10  # of the patches of mesh; single ones can be misread


class Obstacle(NamedTuple):
    place: NetPlace
    proud_m: float  # how far it stands off the wall, toward the camera


@dataclass
class _Rope:
    seen_s: float = 0.0
    behind_m: float = 0.0  # the place along the net that it last hid
    # From each frame: the place that it hid, and the tangent of the angle at which it was seen.
    views: list[tuple[float, float]] = field(default_factory=list)

    def locate(self, depth_m: float) -> Obstacle | None:
        """Where it hangs, and how far proud; None until parallax tells.

        A rope that stands proud by d at s hides the place s + d * tangent.
        """
        behind_m, tangents = np.transpose(self.views)
        if len(self.views) < MIN_ROPE_VIEWS or np.ptp(tangents) < MIN_PARALLAX:
            return None
        proud_m, along_m = np.polyfit(tangents, behind_m, 1).tolist()
        residual_m = np.std(behind_m - along_m - proud_m * tangents)
        return (
            Obstacle(NetPlace(along_m, depth_m), proud_m) if residual_m <= MAX_RESIDUAL_M else None
        )


class Obstacles:
    """Remembers each by its place on the pen, so that the next lap gives way before it shows."""

    def __init__(self, camera: CameraModel, pen: PenLayout) -> None:
        self.found: list[Obstacle] = []
        self._camera, self._pen = camera, pen
        self._ropes: list[_Rope] = []
        self._searched_s = -math.inf

    def least_range_m(self, vehicle: NetPlace) -> float:
        """The range from the wall that clears every obstacle known near this place."""
        near = itertools.compress(self.found, self._apart_m(vehicle) < AVOIDED_WITHIN_M)
        return max((obstacle.proud_m + CLEARANCE_M for obstacle in near), default=0.0)

    def see(self, image: Image, time_s: float, viewpoint: Viewpoint) -> None:
        pose, place = viewpoint.pose, viewpoint.place
        if pose is None or place is None or time_s - self._searched_s < LEAST_INTERVAL_S:
            return
        self._searched_s = time_s
        self._ropes = [rope for rope in self._ropes if time_s - rope.seen_s <= ROPE_TIMEOUT_S]
        hanging = find_ropes(image) if place.depth_m < self._pen.depth_m else np.empty((0, 2))
        for behind in viewpoint.locate(self._camera, hanging):
            rope = self._rope_that_hides(behind.along_m)
            rope.seen_s, rope.behind_m = time_s, behind.along_m
            rope.views.append((behind.along_m, (behind.along_m - place.along_m) / pose.range_m))
            obstacle = rope.locate(behind.depth_m)
            if obstacle and obstacle.proud_m < MAX_PROUD * pose.range_m:
                self._note(obstacle)
        if viewpoint.reading is not None and viewpoint.reading.found:
            self._note(Obstacle(place, self._bulge_m(viewpoint.reading, pose)))

    def _rope_that_hides(self, behind_m: float) -> _Rope:
        known = [rope for rope in self._ropes if abs(rope.behind_m - behind_m) < SAME_ROPE_M]
        if not known:
            self._ropes.append(_Rope())
            return self._ropes[-1]
        return min(known, key=lambda rope: abs(rope.behind_m - behind_m))

    def _bulge_m(self, reading: MeshReading, pose: NetPose) -> float:
        """How far the nearest mesh in view stands proud of the plane that fits most of it."""
        rays = self._camera.resized(reading.width, reading.height).rays(reading.centres_px)
        # At a given range, the mesh's period in the picture goes with this power of the slant.
        ranges = (rays @ pose.normal).clip(0) ** 1.5 / reading.periods_px
        nearest, usual = np.percentile(ranges, [NEAREST_PERCENTILE, 50])
        return float(pose.range_m * (1 - nearest / usual))

    def _note(self, new: Obstacle) -> None:
        """A newer measure of an obstacle replaces the older."""
        if new.proud_m >= MIN_PROUD_M:
            others = itertools.compress(self.found, self._apart_m(new.place) > SAME_ROPE_M)
            self.found = [*others, new]

    def _apart_m(self, place: NetPlace) -> Floats:
        places_m = np.reshape([obstacle.place for obstacle in self.found], (-1, 2))
        apart_m: Floats = np.linalg.norm(self._pen.offsets_m(places_m, place), axis=1)
        return apart_m
