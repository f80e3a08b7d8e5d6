"""The black bars that recorders put round a picture of another shape."""

import numpy as np

from aquatwin.core.arrays import Image

BLACK_LEVEL = 20  # video's black is 16
BAR_MISMATCH = 0.02  # of the width: how far the bars on the two sides may differ
EDGE_PX = 4  # compression smears a bar's edge this far


def inside_black_bars(image: Image) -> tuple[int, int, int, int]:
    """The left, top, width and height of the live picture."""
    height, width = image.shape[:2]
    step = max(min(height, width) // 16, 1)
    columns = np.flatnonzero(image[::step].max(axis=0).max(axis=1) > BLACK_LEVEL)
    rows = np.flatnonzero(image[:, ::step].reshape(height, -1).max(axis=1) > BLACK_LEVEL)
    if len(columns) < width / 4 or len(rows) < height / 4:  # a dark scene has no bars to speak of
        return 0, 0, width, height
    return columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]


def field_width_px(image: Image) -> int:
    """The width that the camera's field spans: all of it, unless there are bars at both sides.

    Bars are alike and end sharply. The dark beyond a lamp's beam or a dome's rim does not.
    """
    left, top, width, height = inside_black_bars(image)
    full_width: int = image.shape[1]
    if width <= 2 * EDGE_PX or abs(full_width - width - 2 * left) > BAR_MISMATCH * full_width:
        return full_width
    edges = image[top : top + height, [left + EDGE_PX, left + width - 1 - EDGE_PX]].max(axis=2)
    return int(width) if np.median(edges) > 1.5 * BLACK_LEVEL else full_width
