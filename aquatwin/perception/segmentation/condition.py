"""How much of a picture shows net that can be judged, and how fouled that is."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.detection import Box
from aquatwin.core.net import Hindrance
from aquatwin.core.numerics.images import to_grey
from aquatwin.core.segmentation import STRIDE_PX, Measure, Region, at_stride
from aquatwin.perception.mesh.reading import MeshReading
from aquatwin.perception.segmentation.segmenter import Segmentation

JUDGED = [Region.MESH, Region.HOLE, Region.PLASTIC]
# Shares of the picture. A lamp at close range lights little more of it than the second.
MIN_NET_SHARE, MIN_JUDGED_SHARE = 0.06, 0.15
MIN_RIM_SHARE = 0.005  # of net, beside a tear that leaves room for little of it
MANY_CELLS = 600  # no chequerboard or grating has so many
CLOGGED = 0.5  # with this much fouling, growth may be why a mesh is not resolved
FAR_PITCH_PX = 7.0  # as the network is shown it
SMALLEST_HOLE_MESHES, EDGE_BLUR_PX = 1.35, 3.0  # what two broken bars open, and what blur hides
# Motion can smear one family of bars away and leave the other sharp. No tilt does as much.
MIN_ISOTROPY = 0.08
OUTLINE_STEP = 4  # places
MIN_BLIND_SPOT_STEPS = 6  # in area; a smaller one is only the ragged edge of the judged part
SURELY_MESH, INTACT_SHARE = 0.7, 0.85


@dataclass(frozen=True)
class NetCondition:
    """Pixels are the source picture's. Shares are of the picture inside any black bars."""

    hindrance: Hindrance | None = "no net"
    judged_share: float = 0.0
    judged_outline_px: Floats = field(default_factory=lambda: np.empty((0, 2)))  # convex
    blind_spots_px: tuple[Floats, ...] = ()  # the outline of each part of that which was not judged
    smallest_hole_meshes: float | None = None
    fouling: float | None = None
    window: Box = Box(0, 0, 1, 1)  # noqa: RUF009
    intact: Mask = field(default_factory=lambda: np.zeros((1, 1), bool))  # spans the window

    @property
    def is_visible(self) -> bool:
        return self.hindrance != "no net"

    def shows_intact(self, centre_px: Floats, reach_px: float) -> bool:
        """Whether whole, bare mesh lies this far round a point that is well inside the picture."""
        size = self.intact.shape[::-1]
        per_px = np.divide(size, (self.window.width, self.window.height))
        centre, reach = (centre_px - self.window[:2]) * per_px, reach_px * per_px
        if (np.minimum(centre, size - centre) < reach / 2).any():
            return False
        # The middle is tested by itself too, as a slit fills little of the square round it.
        corners = (np.array([centre - x, centre + x + 1], int).clip(0) for x in (reach, reach / 4))
        return all(
            self.intact[y0:y1, x0:x1].mean() > INTACT_SHARE for (x0, y0), (x1, y1) in corners
        )


def condition(seen: Segmentation, spectrum: MeshReading) -> NetCondition:
    mesh, unresolved = (seen.regions == region for region in (Region.MESH, Region.UNRESOLVED))
    if not _shows_net(seen, spectrum):
        return NetCondition()
    fouling = seen.measures[Measure.FOULING].clip(0, 1)
    clogged = unresolved & (fouling > CLOGGED)
    judged, measured = seen.probabilities[JUDGED].sum(axis=0), mesh | clogged
    share = float((judged > 0.5).mean())
    if mesh.mean() < MIN_NET_SHARE and spectrum.found:
        pitch_px = float(STRIDE_PX * np.median(spectrum.periods_px) / seen.step_px.mean())
    else:
        pitch_px = float(STRIDE_PX * np.median(seen.pitch[mesh]))
    hindrance: Hindrance | None = None
    if share < MIN_JUDGED_SHARE:
        hidden = clogged.mean() + (seen.regions == Region.IN_FRONT).mean()
        is_sharp = mesh.mean() > max(unresolved.mean(), MIN_NET_SHARE)
        if hidden > max(unresolved.mean() / 2, MIN_JUDGED_SHARE):
            hindrance = "blocked"
        elif pitch_px < FAR_PITCH_PX:
            hindrance = "too far"
        else:
            hindrance = "blocked" if is_sharp else "blurred"
    elif _isotropy(seen, mesh) < MIN_ISOTROPY:
        hindrance = "blurred"
    is_measured = measured.mean() >= MIN_JUDGED_SHARE and hindrance != "blurred"
    outline, *blind_spots = map(seen.in_source, _outlines(judged))
    return NetCondition(
        hindrance=hindrance,
        judged_share=share,
        judged_outline_px=outline,
        blind_spots_px=tuple(blind_spots),
        smallest_hole_meshes=SMALLEST_HOLE_MESHES + EDGE_BLUR_PX / pitch_px,
        fouling=float(fouling[measured].mean()) if is_measured else None,
        window=seen.window,
        intact=(seen.probabilities[Region.MESH] > SURELY_MESH) & (hindrance is None),
    )


def _shows_net(seen: Segmentation, spectrum: MeshReading) -> bool:
    """Net that is nowhere resolved counts only if the picture's spectrum shows a mesh too."""
    shares = np.bincount(seen.regions.ravel(), minlength=len(Region)) / seen.regions.size
    needed = MIN_RIM_SHARE if shares[Region.HOLE] > MIN_NET_SHARE else MIN_NET_SHARE
    if shares[Region.MESH] >= needed or not spectrum.found:
        return bool(shares[Region.MESH] >= needed)
    cells = spectrum.share * spectrum.width * spectrum.height / np.median(spectrum.periods_px) ** 2
    return bool(shares[Region.MESH] + shares[Region.UNRESOLVED] >= needed or cells >= MANY_CELLS)


def _isotropy(seen: Segmentation, mesh: Mask) -> float:
    """The ratio of the eigenvalues of the mesh's structure tensor."""
    gradients = cv2.spatialGradient(to_grey(seen.image))
    samples = np.array([at_stride(each)[mesh] for each in gradients], float)
    weaker, stronger = np.linalg.eigvalsh(samples @ samples.T)
    return float((weaker + 1) / (stronger + 1))


def _outlines(judged: np.ndarray) -> list[Floats]:
    """The hull of the judged places, and then each part of it that was not judged."""
    size = np.maximum(np.floor_divide(judged.shape[::-1], OUTLINE_STEP), 1)
    grid = (cv2.resize(judged, size.tolist(), interpolation=cv2.INTER_AREA) > 0.5).view(np.uint8)
    if not grid.any():
        return [np.empty((0, 2))]
    hull = cv2.convexHull(cv2.findNonZero(grid))
    left_out = cv2.fillConvexPoly(np.zeros_like(grid), hull, (1,)) * (1 - grid)
    parts, _ = cv2.findContours(left_out, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outlines = [hull, *(part for part in parts if cv2.contourArea(part) >= MIN_BLIND_SPOT_STEPS)]
    corners = (cv2.approxPolyDP(outline, 0.7, closed=True).reshape(-1, 2) for outline in outlines)
    return [(corner + 0.5) / size * judged.shape[::-1] for corner in corners]
