"""Names for the arrays that stages hand to one another."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture: [height, width, 3] in RGB order, or [height, width] if it is grey."""

Floats: TypeAlias = NDArray[np.float32]
