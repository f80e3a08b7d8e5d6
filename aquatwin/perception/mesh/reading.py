"""Where a picture shows a mesh, and the shape of its cells there. No camera model is needed."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32, Image, Mask
from aquatwin.core.numerics.images import to_grey
from aquatwin.perception.mesh.peaks import find_peaks
from aquatwin.perception.mesh.regions import Patches, follow_mesh
from aquatwin.perception.mesh.spectra import octaves

MAX_WORKING_PIXELS = 1600 * 1000  # a larger picture is halved until it fits
AMPLE_EVIDENCE = 40.0  # with less than this in brightness, colour is tried as well
SCANT_EVIDENCE = 10.0  # with less than this in either, more patches are tried
QUICK_PATCHES, THOROUGH_PATCHES = 40, 100  # to an octave
_SHARE_GRID = (48, 32)


@dataclass(frozen=True)
class MeshReading:
    """The N patches of one picture in which a mesh could be read, coarsest first."""

    width: int
    height: int
    centres_px: Floats  # N x 2
    spans_px: Floats  # the side of each patch
    bars_px: Floats  # N x 2 x 2: the two vectors from a knot to its neighbours
    prominence: Floats  # the weaker family's power, over what it would be without a mesh

    @property
    def found(self) -> bool:
        return len(self.centres_px) > 0

    @cached_property
    def periods_px(self) -> Floats:
        """The side of a square as large as each patch's cell."""
        periods: Floats = np.sqrt(np.abs(np.linalg.det(self.bars_px)))
        return periods

    @cached_property
    def share(self) -> float:
        """How much of the picture shows a readable mesh."""
        return float(np.isfinite(self.period_map(*_SHARE_GRID)).mean())

    def select(self, patches: Mask) -> "MeshReading":
        fields = self.centres_px, self.spans_px, self.bars_px, self.prominence
        return MeshReading(self.width, self.height, *(field[patches] for field in fields))

    def period_map(self, width: int, height: int) -> Floats32:
        """The period in source pixels over a grid of any size; NaN where there is none."""
        periods = np.full((height, width), np.nan, np.float32)
        # Neighbouring patches meet, although their centres are drawn towards the clearest twine.
        reach = 0.6 * self.spans_px[:, None]
        edges = np.hstack([self.centres_px - reach, self.centres_px + reach])
        edges *= (width / self.width, height / self.height) * 2
        boxes = edges.round().clip(0).astype(int).tolist()
        for (x0, y0, x1, y1), period in zip(boxes, self.periods_px, strict=True):
            periods[y0:y1, x0:x1] = period
        return periods


def read_mesh(image: Image) -> MeshReading:
    """Read a colour or grey picture of any size."""
    height, width = image.shape[:2]
    scale = 1
    while width * height > MAX_WORKING_PIXELS * scale**2:
        scale *= 2
    patches = _best_look(image, scale)
    patches = patches.select(np.argsort(-patches.spans_px, kind="stable"))
    return MeshReading(
        width=width,
        height=height,
        centres_px=patches.centres_px * scale,
        spans_px=patches.spans_px * scale,
        bars_px=np.linalg.inv(patches.waves).transpose(0, 2, 1) * scale,
        prominence=patches.prominence,
    )


def _best_look(image: Image, scale: int) -> Patches:
    """A quick look at brightness serves for most frames. A hard one gets two more."""
    grey = _reduced(to_grey(image), scale)
    looks = [_look(grey, QUICK_PATCHES)]
    if image.ndim == 3 and looks[0].evidence < AMPLE_EVIDENCE:
        # Fouled twine can be just as bright as the water behind it, but it is still redder.
        redness = _reduced(np.subtract(image[..., 0], image[..., 2], dtype=np.int16), scale)
        looks.append(_look(redness, QUICK_PATCHES))
    if all(look.evidence < SCANT_EVIDENCE for look in looks):
        looks.append(_look(grey, THOROUGH_PATCHES))
    return max(looks, key=lambda look: look.evidence)


def _reduced(plane: NDArray[np.integer], scale: int) -> Floats32:
    """A level of the Gaussian pyramid."""
    if scale == 1:
        return plane.astype(np.float32)
    return _reduced(np.asarray(cv2.pyrDown(plane)), scale // 2)


def _look(picture: Floats32, patch_count: int) -> Patches:
    return follow_mesh(find_peaks(octaves(picture, patch_count)), math.hypot(*picture.shape))
