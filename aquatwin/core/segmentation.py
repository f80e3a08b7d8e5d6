"""What a picture of a net shows at each place: the terms that the twin and the segmenter share."""

from enum import IntEnum

import numpy as np

STRIDE_PX = 4  # between the places at which a segmenter answers


class Region(IntEnum):
    NO_NET = 0
    MESH = 1  # whole, and clear enough for a hole in it to show
    HOLE = 2
    IN_FRONT = 3  # a fish, a rope, a board, a caption: anything but plastic
    PLASTIC = 4
    UNRESOLVED = 5  # net that is too fine, faint, blurred or clogged to judge


UNLABELLED = 255  # in a mask, where no answer would be wrong


class Measure(IntEnum):
    """Quantities that vary over the net."""

    FOULING = 0  # the share of the openings that growth blocks
    LOG_PITCH = 1  # the natural logarithm of a mesh's side, in pixels
    LOG_HOLE_WIDTH = 2  # that of the largest circle through a hole, in meshes


def at_stride(picture: np.ndarray) -> np.ndarray:
    """The pixels at which a segmenter answers."""
    return picture[STRIDE_PX // 2 :: STRIDE_PX, STRIDE_PX // 2 :: STRIDE_PX]
