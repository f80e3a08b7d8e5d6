"""Where something other than netting, such as a fish, fills part of a picture."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32
from aquatwin.core.numerics.statistics import quantile

# The window must span a mesh, or the water in each opening would pass for a fish's flank. It grows
# in steps, so that successive pictures are nearly always treated alike.
WINDOW_STEP_PX, PERIOD_STEP_PX = 7, 6
SMOOTH_SHARE = 0.5  # of the usual fine detail: with less, there is no twine
ODD_DEVIATIONS = 6.0  # median deviations of brightness; a lamp's fall-off stays within this
REACH_PX = 19  # takes in a fish's outline, spots and fins along with its flank


def netting_detail(grey: Floats32, period_px: float) -> Floats32:
    """A picture's fine detail, faded out round anything that is not netting."""
    cell = (WINDOW_STEP_PX * max(int(period_px / PERIOD_STEP_PX), 1),) * 2
    shade = np.asarray(cv2.blur(grey, cell), np.float32)
    detail = grey - shade
    strength = np.asarray(cv2.blur(np.abs(detail), cell), np.float32)
    oddness = np.abs(shade - _usual(shade))
    smooth = strength < SMOOTH_SHARE * _usual(strength)
    odd = oddness > ODD_DEVIATIONS * _usual(oddness)
    hidden = cv2.dilate((smooth | odd).view(np.uint8), np.ones((REACH_PX, REACH_PX), np.uint8))
    return np.asarray(detail * cv2.blur(1 - hidden.astype(np.float32), cell))


def _usual(picture: Floats32) -> float:
    return float(quantile(picture[::4, ::4].ravel(), 0.5))
