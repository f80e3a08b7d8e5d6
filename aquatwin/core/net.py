"""What perception says about a net."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from aquatwin.core.detection import Box, Detection
from aquatwin.core.step import Finding

DefectKind = Literal["hole", "plastic"]
Hindrance = Literal["no net", "too far", "blurred", "blocked"]


@dataclass(frozen=True)
class NetPose:
    """Where the net is, seen from the camera.

    In the camera's frame, the unit normal that points into the net is
    (-sin yaw, cos yaw * sin pitch, cos yaw * cos pitch).
    """

    range_m: float  # perpendicular to the net's local plane
    yaw_rad: float  # positive: the camera points right of the net's normal
    pitch_rad: float = 0.0  # positive: the camera points above it
    confidence: float = 1.0


class NetPlace(NamedTuple):
    """A point on the unrolled net."""

    along_m: float  # to the right, for someone who faces the net
    depth_m: float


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
