"""The defects that a segmentation proposes, checked against the mesh round them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from aquatwin.core.arrays import Mask
from aquatwin.core.detection import Box
from aquatwin.core.net import DefectKind
from aquatwin.core.segmentation import STRIDE_PX, Measure, Region, at_stride
from aquatwin.perception.segmentation.segmenter import Segmentation

REGIONS: dict[DefectKind, Region] = {"hole": Region.HOLE, "plastic": Region.PLASTIC}
NET = (Region.MESH, Region.UNRESOLVED)
FAINTEST = 0.15  # a proposal needs this probability somewhere, and reaches out to it
BRIDGED = 9  # places: two parts are one defect if only this much of something else divides them
RIM = 3  # places
MIN_RIM_ON_NET = 0.1  # of the rim that shows: with less, a thing is not in the net's surface
CUT_RIM = 0.25  # with more of its rim hidden, a defect may be larger than it looks
# A gap is an open question if it is this many meshes, this far inside the net and this well ringed.
MIN_GAP, WITHIN_SHARE, ENCLOSED_RIM = 9, 0.9, 0.6
SAME_COLOUR_LEVELS = 8  # about twice what noise and a codec give
PLAIN_SHARE, OPEN_SHARE, NEAR = 0.7, 0.25, 10  # the last in places


class Proposal(NamedTuple):
    kind: DefectKind
    box: Box
    probability: float  # the network's own, before calibration
    width_meshes: float | None  # of the largest circle through a hole
    whole: bool  # not cut by the picture's edge, or by something in front


class _Patch(NamedTuple):
    """A connected set of places, in a window that has room for its rim."""

    window: tuple[slice, slice]
    inside: Mask

    def rim_shares(self, seen: Segmentation) -> np.ndarray:
        """The share of its rim that each `Region` has."""
        rim = _grown(self.inside, RIM) & ~self.inside
        counts = np.bincount(seen.regions[self.window][rim], minlength=len(Region))
        return counts / max(int(rim.sum()), 1)

    def box(self, seen: Segmentation) -> Box:
        x, y, width, height = cv2.boundingRect(self.inside.view(np.uint8))
        corner = self.window[1].start + x, self.window[0].start + y
        return Box(*seen.in_source(np.cumsum([corner, (width, height)], axis=0)).ravel().tolist())


def proposals(seen: Segmentation) -> list[Proposal]:
    """Without those that lie within another: they are lobes of one tear, or folds of one bag."""
    found = list(_proposals(seen))
    return [part for part in found if not any(_is_part_of(part, other) for other in found)]


def _is_part_of(part: Proposal, other: Proposal) -> bool:
    smaller = part.box.width * part.box.height < other.box.width * other.box.height
    as_sure = other.probability >= min(part.probability, 0.9)
    return part.kind == other.kind and smaller and as_sure and other.box.holds(*part.box.centre)


def _proposals(seen: Segmentation) -> Iterator[Proposal]:
    hidden = seen.regions == Region.IN_FRONT
    for kind, region in REGIONS.items():
        likely = seen.probabilities[region] > FAINTEST
        for patch in _patches(likely, bridges=hidden & _grown(likely, BRIDGED // 2 + 1)):
            rim = patch.rim_shares(seen)
            on_net = rim[list(NET)].sum() / (1 - rim[Region.IN_FRONT] + 1e-6)
            if on_net < MIN_RIM_ON_NET:
                continue
            levels = seen.probabilities[region][patch.window] * patch.inside
            core = patch._replace(inside=levels > _edge_level(levels))
            box = core.box(seen)
            margin_px = np.abs(np.subtract(box, seen.window)).min()
            whole = bool(margin_px > seen.step_px.max() and rim[Region.IN_FRONT] < CUT_RIM)
            width = _width_meshes(seen, core) if kind == "hole" else None
            yield Proposal(kind, box, _strength(levels[patch.inside]), width, whole)


def unexplained_gaps(seen: Segmentation) -> Iterator[Box]:
    """Places within resolved mesh that show none, where no fade or visible occluder explains it."""
    mesh = seen.regions == Region.MESH
    if not mesh.any():
        return
    hull = cv2.convexHull(cv2.findNonZero(mesh.view(np.uint8)))
    within = cv2.fillConvexPoly(np.zeros(mesh.shape, np.uint8), hull, (1,)) > 0
    for region in (Region.NO_NET, Region.IN_FRONT):
        for patch in _patches(seen.regions == region):
            if (
                (seen.pitch[patch.window][patch.inside] ** -2).sum() > MIN_GAP
                and within[patch.window][patch.inside].mean() > WITHIN_SHARE
                and patch.rim_shares(seen)[Region.MESH] > ENCLOSED_RIM
                and (region == Region.NO_NET or _looks_like_water(seen, patch))
            ):
                yield patch.box(seen)


def _looks_like_water(seen: Segmentation, patch: _Patch) -> bool:
    """Whether it is of one colour, and that colour also shows through the meshes near it."""
    colours, inside = at_stride(seen.image), np.zeros(seen.regions.shape, bool)
    inside[patch.window] = patch.inside
    alike = np.abs(colours - np.median(colours[inside], axis=0)).max(axis=2) < SAME_COLOUR_LEVELS
    near = _grown(inside, NEAR) & (seen.regions == Region.MESH)
    return bool(alike[inside].mean() > PLAIN_SHARE and alike[near].mean() > OPEN_SHARE)


def _patches(places: Mask, bridges: Mask | None = None) -> Iterator[_Patch]:
    joined = places if bridges is None else places | bridges
    _, numbers = cv2.connectedComponents(joined.view(np.uint8))
    for number, bounds in enumerate(ndimage.find_objects(numbers), 1):
        rows, columns = (slice(max(span.start - RIM, 0), span.stop + RIM) for span in bounds)
        inside = (numbers[rows, columns] == number) & places[rows, columns]
        if inside.any():
            yield _Patch((rows, columns), inside)


def _strength(levels: np.ndarray) -> float:
    """The mean of the strongest quarter, so that neither a soft edge nor one place decides."""
    return float(np.sort(levels)[-max(len(levels) // 4, 2) :].mean())


def _width_meshes(seen: Segmentation, hole: _Patch) -> float:
    """The geometric mean of the largest circle in its outline, and of the network's own answer.

    The first is blind to a tilted view and to loose ends. The second expects those where none are.
    """
    levels = seen.probabilities[Region.HOLE][hole.window] * _grown(hole.inside, 1)
    outline = cv2.resize(levels, None, fx=STRIDE_PX, fy=STRIDE_PX) > _edge_level(levels)
    radius = (
        cv2.distanceTransform(np.pad(outline, 1).view(np.uint8), cv2.DIST_L2, 5).max() / STRIDE_PX
    )
    circle = 2 * radius / np.median(seen.pitch[hole.window])
    answer = np.exp(np.median(seen.measures[Measure.LOG_HOLE_WIDTH][hole.window][hole.inside]))
    return math.sqrt(circle * answer)


def _edge_level(levels: np.ndarray) -> float:
    return min(0.5, 0.6 * float(levels.max()))


def _grown(places: Mask, reach: int) -> Mask:
    return np.asarray(cv2.dilate(places.view(np.uint8), np.ones((2 * reach + 1,) * 2)) > 0)
