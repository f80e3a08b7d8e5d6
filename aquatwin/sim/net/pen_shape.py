"""Where a pen's netting is at one instant."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from aquatwin.core.arrays import Floats
from aquatwin.sim.net.settings import NetSettings
from aquatwin.sim.net.shapes import Hits, Located
from aquatwin.sim.net.sheet import Sheet, cast, feet, lap_m, nodes, padded, points_and_normals

COLUMNS, WALL_CELLS, CONE_CELLS = 40, 8, 4  # of the grid, whatever the pen's size


class Clearance(NamedTuple):
    """The distance and direction from points to the nearest netting."""

    distance_m: Floats  # positive on the vehicle's side; infinite where no netting lies abreast
    normal: Floats  # from the vehicle's side into the net


class Netting:
    """One sheet, with the methods of a `Shape`."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def moved(self, moves_m: Floats) -> "Netting":
        return Netting(self.sheet._replace(moves_m=padded(moves_m)))

    @property
    def node_points_m(self) -> Floats:
        """Rows x columns x 3."""
        return nodes(self.sheet)[..., 2:5]

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self._at(along_m, depth_m)[..., :3]

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self._at(along_m, depth_m)[..., 3:]

    def locate(self, points_m: Floats) -> Located:
        found = feet(self.sheet, self._landmarks, _rows(points_m))
        return Located(*found.T.reshape(3, *points_m.shape[:-1]))

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        found = cast(self.sheet, self._landmarks, _rows(origin_m)[0], _rows(directions))
        return Hits(*found.T.reshape(3, *directions.shape[:-1]))

    def clearance(self, points_m: Floats, top_m: float) -> Clearance:
        """Counting only the netting between `top_m` and the sheet's lower edge."""
        along_m, depth_m, distance_m = self.locate(points_m)
        abreast = (top_m <= depth_m) & (depth_m <= self.sheet.top_m + self.sheet.length_m)
        return Clearance(np.where(abreast, distance_m, np.inf), self.normal(along_m, depth_m))

    def _at(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        places_m = np.empty((*np.broadcast(along_m, depth_m).shape, 2))
        places_m[..., 0], places_m[..., 1] = along_m, depth_m
        return points_and_normals(self.sheet, _rows(places_m)).reshape(*places_m.shape[:-1], 6)

    @cached_property
    def _landmarks(self) -> Floats:
        return _rows(nodes(self.sheet))


@dataclass(frozen=True)
class PenShape:
    """Places are on the wall, which is continued past its edges, except where a ray meets the cone.

    It never changes, so another thread can draw it while the sea moves on.
    """

    wall: Netting
    cone: Netting
    velocities_m_s: Floats  # of the wall's nodes

    @classmethod
    def in_still_water(cls, settings: NetSettings, refinement: int = 1) -> Self:
        pen, columns = settings.pen, refinement * COLUMNS
        outline = pen.straight_m, pen.corner_m, 1.0 if settings.side == "inside" else -1.0
        wall_m, cone_m = (
            np.zeros((refinement * cells + 1, columns, 3)) for cells in (WALL_CELLS, CONE_CELLS)
        )
        wall = Sheet(*outline, 0.0, settings.depth_m, math.pi / 2, padded(wall_m))
        slope_rad = math.radians(pen.cone_slope_deg)
        cone = Sheet(*outline, settings.depth_m, pen.cone_length_m, slope_rad, padded(cone_m))
        return cls(Netting(wall), Netting(cone), wall_m)

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self.wall.point(along_m, depth_m)

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self.wall.normal(along_m, depth_m)

    def locate(self, points_m: Floats) -> Located:
        return self.wall.locate(points_m)

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        """From outside, the wall hides the cone."""
        hits = np.array(self.wall.intersect(origin_m, directions))
        _, depth_m, reach = hits
        below = np.where(np.isinf(reach), directions[..., 2] > 0, depth_m > self.cone.sheet.top_m)
        if self.wall.sheet.handedness > 0 and below.any():
            hits[:, below] = self.cone.intersect(origin_m, directions[below])
        return Hits(*hits)

    def velocity_m_s(self, along_m: float, depth_m: float) -> Floats:
        """That of the nearest node."""
        (rows, columns, _), sheet = self.velocities_m_s.shape, self.wall.sheet
        row = round(min(max(depth_m / sheet.length_m, 0), 1) * (rows - 1))
        column = round(along_m / lap_m(sheet) * columns) % columns
        velocity_m_s: Floats = self.velocities_m_s[row, column]
        return velocity_m_s

    def clearance(self, points_m: Floats) -> Clearance:
        """For N x 3 points. The wall goes on above the water, as a pen's jump net does."""
        wall = self.wall.clearance(points_m, -math.inf)
        cone = self.cone.clearance(points_m, self.cone.sheet.top_m)
        nearer = np.abs(cone.distance_m) < np.abs(wall.distance_m)
        return Clearance(
            np.where(nearer, cone.distance_m, wall.distance_m),
            np.where(nearer[:, None], cone.normal, wall.normal),
        )


def _rows(vectors: Floats) -> Floats:
    return np.ascontiguousarray(vectors, dtype=float).reshape(-1, vectors.shape[-1])
