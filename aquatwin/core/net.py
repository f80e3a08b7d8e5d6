"""What perception says about a net."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.detection import Box, Detection
from aquatwin.core.step import Finding

DefectKind = Literal["hole", "plastic"]
VerdictWord = Literal["defects", "clear", "inconclusive"]
Hindrance = Literal["no net", "too far", "blurred", "blocked", "frozen"]


@dataclass(frozen=True)
class NetPose:
    """Where the net is, seen from the camera."""

    range_m: float  # perpendicular to the net's local plane
    yaw_rad: float  # positive: the camera points right of the net's normal
    pitch_rad: float = 0.0  # positive: the camera points above it
    confidence: float = 1.0
    metric: bool = True  # False: it tells which way to steer, but its range is not in true metres

    @property
    def normal(self) -> Floats:
        """The unit vector that points into the net, in the camera's frame."""
        level = math.cos(self.yaw_rad)
        down, ahead = level * math.sin(self.pitch_rad), level * math.cos(self.pitch_rad)
        return np.array([-math.sin(self.yaw_rad), down, ahead])


class NetPlace(NamedTuple):
    """A point on the unrolled net."""

    along_m: float  # to the right, for someone who faces the net
    depth_m: float


class WallLean(NamedTuple):
    """How steeply a pen's wall hangs at one point."""

    along_m: float
    water_depth_m: float
    steepness: float  # the depth that a metre of netting gains there


@dataclass(frozen=True)
class Defect(Finding):
    """One physical defect at its best frame. A later finding with the same id replaces it."""

    id: int
    kind: DefectKind
    time_s: float
    box: Box
    confidence: float
    size_m: float | None = None  # of a hole: the largest circle that passes through it
    place: NetPlace | None = None
    place_error_m: float | None = None  # about 95% of places are within this
    second_look: bool = False  # seen again from closer up


@dataclass(frozen=True)
class NetView(Finding):
    """What one analysed frame showed."""

    time_s: float
    net_visible: bool
    gradient: float  # the special mean gradient
    pose: NetPose | None = None
    fouling: float | None = None  # the blocked share of the openings
    judged_share: float = 0.0  # of the picture: where a hole would have shown
    hindrance: Hindrance | None = None  # why the frame counts as not judged
    smallest_hole_m: float | None = None  # that would have shown in the judged part
    sightings: tuple[Detection, ...] = ()  # of defects, confirmed or not
    footprint: tuple[NetPlace, ...] = ()  # the outline of the judged part, when the place is known
    blind_spots: tuple[tuple[NetPlace, ...], ...] = ()  # parts of the footprint that were hidden
    # Possible defects that are new or seen better. What 0.3.0 stored has None.
    candidates: tuple[Defect, ...] | None = None
    settled: tuple[int, ...] = ()  # the ids of those that are now confirmed or refuted
    place: NetPlace | None = None  # nearest to the camera
    roll_rad: float = 0.0  # of the camera, against the way that `along_m` runs
    lean: WallLean | None = None  # in the middle of the picture


@dataclass(frozen=True)
class Withdrawal(Finding):
    """A closer look showed whole, bare net where the defect with this id was reported."""

    id: int
    time_s: float


def standing_defects(findings: Iterable[Finding]) -> list[Defect]:
    """Each defect as it finally stood, less those that were withdrawn."""
    last = {found.id: found for found in findings if isinstance(found, Defect | Withdrawal)}
    return [found for found in last.values() if isinstance(found, Defect)]


def defect_ids(findings: Iterable[Finding]) -> Iterator[int]:
    """Those that defects and candidates have taken."""
    for found in findings:
        defects = (found.candidates or ()) if isinstance(found, NetView) else (found,)
        yield from (defect.id for defect in defects if isinstance(defect, Defect))
