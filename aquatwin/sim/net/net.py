"""One net, with the defects that its seed gives it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from aquatwin.core.arrays import Floats
from aquatwin.core.errors import InputError
from aquatwin.core.net import DefectKind, NetPlace
from aquatwin.core.numerics.randomness import stream
from aquatwin.sim.net import litter
from aquatwin.sim.net.folds import Folds
from aquatwin.sim.net.pen_shape import PenShape
from aquatwin.sim.net.settings import (
    FEWEST_RANDOM_BARS,
    SECTION_MARGIN_M,
    DefectSettings,
    NetSettings,
)
from aquatwin.sim.net.shapes import Cylinder, Flat, Hits, Located, Shape
from aquatwin.sim.net.tears import Tear, repair, tear
from aquatwin.sim.net.weave import make_weave
from aquatwin.sim.solids import Solid

RANDOM_PLASTIC_MM = (120.0, 320.0)  # from a wrapper to a carrier bag
DEFECT_SPACING_M = 0.7  # at least, between a random defect and any other
ROPE_CLEARANCE_M = 0.15  # a rope across a random hole would divide it
REPAIRED_BARS = (6, 40)
_CANDIDATE_PLACES = 2000
_CIRCLE_STEPS = 250  # across a hole, when its size is measured


@dataclass(frozen=True)
class NetDefect:
    """The truth about one defect."""

    kind: DefectKind
    place: NetPlace
    size_m: float  # of a hole: the largest circle that passes the twine; of plastic: its length
    outline_m: Floats  # N x 2 places, along and depth


class Net:
    """A pen hangs here as it would in still water."""

    def __init__(self, settings: NetSettings, seed: int) -> None:
        self.settings = settings
        self.mesh_m = settings.mesh_mm / 1000
        self.shape = _shape(settings)
        self.weave = make_weave(settings, stream(seed, "net weave"))
        self.folds = Folds(settings, stream(seed, "net folds"))
        self.tears: list[Tear] = []  # and repairs
        self.plastic: list[Solid] = []
        rng = stream(seed, "net defects")
        added = (
            self._add_hole(wanted, rng) if wanted.kind == "hole" else self._add_plastic(wanted, rng)
            for wanted in (*settings.defects, *_random_defects(settings, rng))
        )
        self.defects = tuple(filter(None, added))

    def moved(self, shape: Shape, plastic: Sequence[Solid]) -> Self:
        """The same netting, where the sea has carried it and its plastic."""
        moved = copy.copy(self)
        moved.shape, moved.plastic = shape, list(plastic)
        return moved

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        """Where these places are in the world."""
        return self.shape.point(along_m, depth_m)

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        """Unit vectors that point from the vehicle's side into the net."""
        return self.shape.normal(along_m, depth_m)

    def locate(self, points_m: ArrayLike) -> Located:
        """The nearest places to these points, and how far off they are."""
        return self.shape.locate(np.asarray(points_m, dtype=float))

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        """Where rays meet the net. One that passes its edge is a miss."""
        along_m, depth_m, reach = self.shape.intersect(origin_m, directions)
        on_net = (depth_m >= 0) & (depth_m <= self.settings.netting_depth_m)
        if self.settings.shape == "flat":
            on_net &= np.abs(along_m) <= self.settings.width_m / 2
        return Hits(along_m, depth_m, np.where(on_net, reach, np.inf))

    def _add_hole(self, wanted: DefectSettings, rng: np.random.Generator) -> NetDefect | None:
        place_m, _ = self.folds.flattened(np.array([wanted.along_m, wanted.depth_m]))
        if wanted.repaired:
            torn = repair(self.weave, place_m, wanted.broken_bars, rng)
        else:
            torn = tear(self.weave, place_m, wanted.broken_bars, wanted.shape, rng)
        self.tears.append(replace(torn, extent_m=self.folds.gathered(torn.extent_m)))
        if wanted.repaired:
            return None
        centre_m, size_m = _largest_circle(torn.opening_m)
        centre = NetPlace(*self.folds.gathered(centre_m).tolist())
        return NetDefect("hole", centre, size_m, self.folds.gathered(torn.opening_m))

    def _add_plastic(self, wanted: DefectSettings, rng: np.random.Generator) -> NetDefect:
        place, size_m = NetPlace(wanted.along_m, wanted.depth_m), wanted.size_mm / 1000
        piece = litter.plastic(self.shape, place, size_m, rng)
        self.plastic.append(piece)
        covered_m = np.column_stack(self.locate(piece.surface.vertices_m)[:2])
        outline_m = cv2.convexHull(covered_m.astype(np.float32))[:, 0].astype(float)
        return NetDefect("plastic", place, size_m, outline_m)


def _shape(settings: NetSettings) -> Shape:
    if settings.shape == "flat":
        return Flat()
    if settings.shape == "pen" and settings.pen.outline == "square":
        return PenShape.in_still_water(settings)
    radius_m = settings.pen.corner_m if settings.shape == "pen" else settings.diameter_m / 2
    return Cylinder(radius_m if settings.side == "inside" else -radius_m)


def _random_defects(settings: NetSettings, rng: np.random.Generator) -> list[DefectSettings]:
    """Holes spread evenly in the logarithm of their broken bars, then plastic and repairs."""
    places = _places_apart(settings, settings.random_count, rng)
    growth = settings.max_broken_bars / FEWEST_RANDOM_BARS
    defects = []
    for number, (along_m, depth_m) in enumerate(places):
        if number < settings.random_holes:
            rank = (number + rng.random()) / settings.random_holes if number else 0
            bars = round(FEWEST_RANDOM_BARS * growth**rank)
            shape = settings.hole_shapes[number % len(settings.hole_shapes)]
            defect = DefectSettings(along_m=along_m, depth_m=depth_m, broken_bars=bars, shape=shape)
        elif number >= settings.random_holes + settings.random_plastic:
            bars = int(rng.integers(*REPAIRED_BARS))
            defect = DefectSettings(
                along_m=along_m, depth_m=depth_m, broken_bars=bars, repaired=True
            )
        else:
            size_mm = rng.uniform(*RANDOM_PLASTIC_MM)
            defect = DefectSettings(
                kind="plastic", along_m=along_m, depth_m=depth_m, size_mm=size_mm
            )
        defects.append(defect)
    return defects


def _places_apart(settings: NetSettings, count: int, rng: np.random.Generator) -> list[Floats]:
    """Places in the section, clear of the ropes, of the chosen defects and of each other."""
    section = settings.random_section
    low, high = np.transpose([section.along_m, section.depth_m])
    free = rng.uniform(low + SECTION_MARGIN_M, high - SECTION_MARGIN_M, (_CANDIDATE_PLACES, 2))
    free = free[settings.clear_of_ropes(free, ROPE_CLEARANCE_M)]
    clearance_m = settings.hole_clearance_m(settings.max_broken_bars)
    spacing_m = max(DEFECT_SPACING_M, 2 * clearance_m)
    for chosen in settings.defects:
        apart_m = max(spacing_m, clearance_m + settings.hole_clearance_m(chosen.broken_bars))
        free = free[np.linalg.norm(free - (chosen.along_m, chosen.depth_m), axis=1) >= apart_m]
    places: list[Floats] = []
    while len(places) < count:
        if not len(free):
            raise InputError(
                f"the net's section has room for {len(places)} random defects {spacing_m:.1f} m "
                f"apart, not {count}: enlarge it, or lower random_holes or random_plastic"
            )
        places.append(free[0])
        free = free[np.linalg.norm(free - free[0], axis=1) >= spacing_m]
    return places


def _largest_circle(outline_m: Floats) -> tuple[Floats, float]:
    """The centre and the diameter of the largest circle inside an outline."""
    step_m = float(np.ptp(outline_m, axis=0).max()) / _CIRCLE_STEPS
    corner_m = outline_m.min(axis=0) - 2 * step_m
    outline = np.rint((outline_m - corner_m) / step_m).astype(np.int32)
    inside = cv2.fillPoly(np.zeros(outline.max(axis=0)[::-1] + 3, np.uint8), [outline], (1,))
    _, radius, _, centre = cv2.minMaxLoc(
        cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    )
    return corner_m + step_m * np.array(centre), 2 * radius * step_m
