"""Where a pen's netting is at one instant."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from aquatwin.core.arrays import Floats, Mask
from aquatwin.sim.net.settings import NetSettings
from aquatwin.sim.net.shapes import Hits, Located, Shape
from aquatwin.sim.net.sheet import Sheet, cast, feet, lap_m, nodes, padded, points_and_normals

COLUMNS, WALL_CELLS, CONE_CELLS = 40, 8, 4  # of the grid, whatever the pen's size
_SEAM_M = 1e-3  # by which the wall and the bottom overlap, so that no ray slips between them


class Clearance(NamedTuple):
    """The distance and direction from points to the nearest netting."""

    distance_m: Floats  # positive on the vehicle's side
    normal: Floats  # from the vehicle's side into the net


class Netting(Shape):
    """One smooth sheet, continued past its edges: a pen's wall, or its bottom."""

    def __init__(self, sheet: Sheet, velocities_m_s: Floats) -> None:
        self.sheet, self._velocities_m_s = sheet, velocities_m_s

    def moved(self, moves_m: Floats, velocities_m_s: Floats) -> "Netting":
        """By its nodes' displacements and velocities: rows x columns x 3."""
        return Netting(self.sheet._replace(moves_m=padded(moves_m)), velocities_m_s.copy())

    @property
    def node_points_m(self) -> Floats:
        """Rows x columns x 3."""
        return nodes(self.sheet)[..., 2:5]

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self.at(along_m, depth_m)[..., :3]

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self.at(along_m, depth_m)[..., 3:]

    def locate(self, points_m: Floats) -> Located:
        found = feet(self.sheet, self._landmarks, _rows(points_m))
        return Located(*found.T.reshape(3, *points_m.shape[:-1]))

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        found = cast(self.sheet, self._landmarks, _rows(origin_m)[0], _rows(directions))
        return Hits(*found.T.reshape(3, *directions.shape[:-1]))

    def velocity_m_s(self, along_m: float, depth_m: float) -> Floats:
        """That of the nearest node."""
        (rows, columns, _), sheet = self._velocities_m_s.shape, self.sheet
        row = round(min(max((depth_m - sheet.top_m) / sheet.length_m, 0), 1) * (rows - 1))
        column = round(along_m / lap_m(sheet) * columns) % columns
        velocity_m_s: Floats = self._velocities_m_s[row, column]
        return velocity_m_s

    def nearest(self, points_m: Floats, top_m: float) -> Floats:
        """For N x 3 points: N x 6, as `Located` and then the direction into the net.

        Only the netting between `top_m` and the sheet's lower edge counts.
        """
        along_m, depth_m, off_m = self.locate(points_m)
        depth_m = depth_m.clip(top_m, self.sheet.top_m + self.sheet.length_m)
        gaps_m, normals = np.hsplit(self.at(along_m, depth_m), 2)
        gaps_m -= points_m
        distance_m = np.copysign(np.linalg.norm(gaps_m, axis=1), off_m)
        np.divide(gaps_m.T, distance_m, out=normals.T, where=np.abs(distance_m) > _SEAM_M)
        return np.column_stack([along_m, depth_m, distance_m, normals])

    def at(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        """The points of these places, and then their normals: ... x 6."""
        places_m = np.empty((*np.broadcast(along_m, depth_m).shape, 2))
        places_m[..., 0], places_m[..., 1] = along_m, depth_m
        return points_and_normals(self.sheet, _rows(places_m)).reshape(*places_m.shape[:-1], 6)

    @cached_property
    def _landmarks(self) -> Floats:
        return _rows(nodes(self.sheet))


@dataclass(frozen=True)
class PenShape:
    """A wall and a bottom, on which `depth_m` runs on down the slope from the wall's foot.

    It never changes, so another thread can draw it while the sea moves on.
    """

    wall: Netting
    bottom: Netting

    @classmethod
    def in_still_water(cls, settings: NetSettings, refinement: int = 1) -> Self:
        pen, columns = settings.pen, refinement * COLUMNS
        outline = pen.straight_m, pen.corner_m, 1.0 if settings.side == "inside" else -1.0

        def at_rest(top_m: float, length_m: float, slope_deg: float, cells: int) -> Netting:
            zeros = np.zeros((refinement * cells + 1, columns, 3))
            sheet = Sheet(*outline, top_m, length_m, math.radians(slope_deg), padded(zeros))
            return Netting(sheet, zeros)

        return cls(
            at_rest(0.0, settings.depth_m, 90.0, WALL_CELLS),
            at_rest(settings.depth_m, pen.cone_length_m, pen.cone_slope_deg, CONE_CELLS),
        )

    @property
    def foot_m(self) -> float:
        return self.bottom.sheet.top_m

    @property
    def lap_m(self) -> float:
        return lap_m(self.wall.sheet)

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self._at(along_m, depth_m)[..., :3]

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return self._at(along_m, depth_m)[..., 3:]

    def locate(self, points_m: Floats) -> Located:
        return Located(*self._nearest(_rows(points_m)).T[:3].reshape(3, *points_m.shape[:-1]))

    def clearance(self, points_m: Floats) -> Clearance:
        """For N x 3 points. The wall goes on above the water, as a pen's jump net does."""
        nearest = self._nearest(points_m)
        return Clearance(nearest[:, 2], nearest[:, 3:])

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        """A miss has the place where the netting would have gone on, which keeps edges smooth."""
        rays = _rows(directions)
        mostly_wall = self._holds(self.wall, self.wall.intersect(origin_m, rays.mean(axis=0)))
        first, second = (self.wall, self.bottom) if mostly_wall else (self.bottom, self.wall)
        hits = np.array(first.intersect(origin_m, rays))
        if len(rest := np.flatnonzero(~self._holds(first, Hits(*hits)))):
            others = second.intersect(origin_m, rays[rest])
            held = self._holds(second, others)
            taken = held | np.isinf(hits[2, rest])
            hits[:, rest[taken]] = np.array(others)[:, taken]
            hits[2, rest[~held]] = np.inf
        return Hits(*hits.reshape(3, *directions.shape[:-1]))

    def faced(self, origin_m: Floats, direction: Floats) -> Shape:
        hit = self.intersect(origin_m, direction)
        depth_m = hit.depth_m if np.isfinite(hit.reach) else self.locate(origin_m).depth_m
        return self.part(float(depth_m))

    def part(self, depth_m: float) -> Netting:
        return self.bottom if depth_m > self.foot_m else self.wall

    def velocity_m_s(self, along_m: float, depth_m: float) -> Floats:
        return self.part(depth_m).velocity_m_s(along_m, depth_m)

    def _at(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        along_m, depth_m = np.broadcast_arrays(along_m, depth_m)
        if not (low := depth_m > self.foot_m).any():
            return self.wall.at(along_m, depth_m)
        found = np.empty((*low.shape, 6))
        found[~low] = self.wall.at(along_m[~low], depth_m[~low])
        found[low] = self.bottom.at(along_m[low], depth_m[low])
        return found

    def _nearest(self, points_m: Floats) -> Floats:
        wall = self.wall.nearest(points_m, -math.inf)
        bottom = self.bottom.nearest(points_m, self.foot_m)
        return np.where(np.abs(bottom[:, 2:3]) < np.abs(wall[:, 2:3]), bottom, wall)

    def _holds(self, part: Netting, hits: Hits) -> Mask:
        """Which hits on a continued part are on its own side of the wall's foot."""
        beyond_m = (hits.depth_m - self.foot_m) * (1 if part is self.wall else -1)
        held: Mask = np.isfinite(hits.reach) & (beyond_m < _SEAM_M)
        return held


def _rows(vectors: Floats) -> Floats:
    return np.ascontiguousarray(vectors, dtype=float).reshape(-1, vectors.shape[-1])
