"""Whether the mesh goes on across something in the picture, as it does in front of a sinker."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import to_grey
from aquatwin.perception.mesh.reading import MeshReading

MIDDLE_SHARE = 0.6  # of each side of a box: a rounded thing fills this much of it


def mesh_autocorrelation(image: Image, reading: MeshReading, box: Box) -> float:
    """How alike the fine detail in a box's middle is to that one bar away, from -1 to 1."""
    if not reading.found:
        return 0.0
    nearest = np.linalg.norm(reading.centres_px - box.centre, axis=1).argmin()
    period_px, grey = max(round(reading.periods_px[nearest]), 3), to_grey(image)
    size = [max(round(MIDDLE_SHARE * side), period_px) for side in (box.width, box.height)]

    def detail(centre_px: Floats) -> Floats32:
        patch = cv2.getRectSubPix(grey, size, centre_px.tolist(), patchType=cv2.CV_32F)
        return np.asarray(patch - cv2.blur(patch, (period_px, period_px)), np.float32)

    pairs = (
        (detail(box.centre - x / 2), detail(box.centre + x / 2)) for x in reading.bars_px[nearest]
    )
    return min(float(cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED)[0, 0]) for pair in pairs)
