"""The range, speed and lanes of a survey, and the time that they will take."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.camera import CameraModel
from aquatwin.core.pen import PenLayout
from aquatwin.missions.net.plans.pen.creases import STANDING
from aquatwin.missions.net.plans.route import ACCELERATION_M_S2
from aquatwin.missions.net.settings import NetTask, PenSurvey

# The sizes in the picture, the share of the visibility and the motion at which the inspector is
# proved: those of the default camera, net and water, from 1 m at 0.3 m/s.
MESH_PX, HOLE_PX = 12.0, 17.5
VISIBILITY_SHARE = 1 / 6
RANGES_PER_S = 0.3
MESHES_PER_S = 18.0  # in 1/60 s, this smears a bar over less than a third of a mesh
SPEED_SHARE = 0.6  # of the top speed sideways, which leaves thrust for a current
MAX_RANGE_M = 2.5  # beyond this, too many fish pass between
PEN_SHARE = 0.55  # of the way from the wall to the middle
# In ranges above the wall's foot: a spoke begins where its picture holds only wall, and the laps
# leave it what lies below that.
SPOKE_TOP = 0.7
SPOKE_SHARE = 0.75  # of the way to the middle, on average: wedges overlap there
SETTLING_S = 1.5  # at the end of a leg


class Swath(NamedTuple):
    """What one square view shows of the net."""

    range_m: float
    width_m: float
    height_m: float

    @classmethod
    def of(cls, camera: CameraModel, range_m: float) -> Self:
        return cls(range_m, range_m * camera.width / camera.fx, range_m * camera.height / camera.fy)


class Schedule(NamedTuple):
    """Times are in calm water, with nothing to look at twice."""

    range_m: float
    speed_m_s: float
    laps: int
    wall_s: float
    spokes: int
    bottom_s: float

    @classmethod
    def of(
        cls, task: NetTask, pen: PenLayout, camera: CameraModel, mesh_m: float, top_sway_m_s: float
    ) -> Self:
        survey = task.survey or PenSurvey()
        range_m, speed_m_s = task.standoff_m, survey.speed_m_s
        if survey.smallest_hole_mm is not None:
            pixel_m = min(mesh_m / MESH_PX, survey.smallest_hole_mm / 1000 / HOLE_PX)
            range_m = min(camera.fx * pixel_m, *_furthest_m(survey, pen, camera))
            range_m = max(range_m, survey.closest_m)
            speed_m_s = min(
                RANGES_PER_S * range_m, MESHES_PER_S * mesh_m, SPEED_SHARE * top_sway_m_s
            )
        swath, fresh = Swath.of(camera, range_m), 1 - survey.overlap
        stop_s = speed_m_s / ACCELERATION_M_S2 + SETTLING_S
        end_m = wall_end_m(pen, swath)
        laps = math.ceil(end_m / (fresh * swath.height_m))
        lap_m = pen.circumference_m + math.tau * range_m * (pen.side == "outside")
        wall_s = (laps * lap_m + end_m) / speed_m_s + 2 * laps * stop_s
        spokes = len(spokes_along_m(pen, swath, fresh)) if pen.bottom_m else 0
        spoke_m = SPOKE_TOP * range_m + SPOKE_SHARE * pen.bottom_m + fresh * swath.width_m
        bottom_s = spokes * (spoke_m / speed_m_s + 2 * stop_s)
        return cls(range_m, speed_m_s, laps, wall_s, spokes, bottom_s)

    def __str__(self) -> str:
        parts = f"the wall in {self.laps} laps"
        if self.spokes:
            parts = (
                f"{self.wall_s / 60:.0f} min for {parts}, and "
                f"{self.bottom_s / 60:.0f} min for the bottom in {self.spokes} spokes"
            )
        return (
            f"Planned time {(self.wall_s + self.bottom_s) / 60:.0f} min: {parts}, "
            f"from {self.range_m:.1f} m at {self.speed_m_s:.2f} m/s. Second looks, current and "
            "cloudy water add to it."
        )


def wall_end_m(pen: PenLayout, swath: Swath) -> float:
    """How far down the laps must see."""
    if not pen.bottom_m:
        return pen.depth_m
    return max(pen.depth_m - SPOKE_TOP * swath.range_m, pen.depth_m / 2)


def spokes_along_m(pen: PenLayout, swath: Swath, fresh_share: float) -> Floats:
    """An even number, of which none begins in a corner."""
    spacing_m = fresh_share * swath.width_m
    if pen.shape == "round":
        count = 2 * math.ceil(pen.circumference_m / spacing_m / 2)
        return np.arange(count) * pen.circumference_m / count
    half_m = max(pen.wall_m / 2 - STANDING * swath.range_m, 0.0)
    on_wall_m = np.linspace(-half_m, half_m, math.ceil(2 * half_m / spacing_m) + 1)
    return np.concatenate([on_wall_m + wall * pen.wall_m for wall in range(4)])


def _furthest_m(survey: PenSurvey, pen: PenLayout, camera: CameraModel) -> Iterator[float]:
    """The limits on the range, whatever the camera resolves."""
    yield MAX_RANGE_M
    yield pen.depth_m * camera.fy / camera.height  # the wall fills the picture
    if survey.visibility_m is not None:
        yield VISIBILITY_SHARE * survey.visibility_m
    if pen.side == "inside":
        yield PEN_SHARE * pen.apothem_m
