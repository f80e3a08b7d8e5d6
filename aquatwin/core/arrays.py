"""Names for the arrays that cross module boundaries."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Floats32: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]

Image: TypeAlias = NDArray[np.uint8]
"""Height x width x 3: red, green and blue in sRGB."""
