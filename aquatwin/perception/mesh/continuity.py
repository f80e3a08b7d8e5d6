"""Whether the mesh goes on across something in the picture, as it does in front of a sinker."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import to_grey
from aquatwin.perception.mesh.reading import MeshReading

MIDDLE_SHARE = 0.6  # of each side of a box: a rounded thing fills this much of it


def mesh_autocorrelation(image: Image, reading: MeshReading, box: Box) -> float:
    """That of the fine detail in a box's middle at a lag of one bar, less that at half a diagonal.

    A mesh is like itself at the first and unlike itself at the second. Smooth things give 0.
    """
    if not reading.found:
        return 0.0
    nearest = np.linalg.norm(reading.centres_px - box.centre, axis=1).argmin()
    period_px, grey = max(round(reading.periods_px[nearest]), 3), to_grey(image)
    size = [max(round(MIDDLE_SHARE * side), period_px) for side in (box.width, box.height)]

    def detail(centre_px: Floats) -> Floats32:
        patch = cv2.getRectSubPix(grey, size, centre_px.tolist(), patchType=cv2.CV_32F)
        return np.asarray(patch - cv2.blur(patch, (period_px, period_px)), np.float32)

    def likeness(lag_px: Floats) -> float:
        pair = detail(box.centre - lag_px / 2), detail(box.centre + lag_px / 2)
        return float(cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED)[0, 0])

    bars_px = reading.bars_px[nearest]
    return float(np.mean([likeness(bar) for bar in bars_px])) - likeness(bars_px.mean(axis=0))
