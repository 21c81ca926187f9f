"""Names for the arrays that stages hand to one another."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]
"""A picture in uint8: [height, width, 3] in RGB order, or [height, width] if it is grey.

The element type is left open because OpenCV's annotations lose it at every call."""

Floats: TypeAlias = NDArray[np.float32]


def to_plain(of_numpy: Any) -> object:
    """A NumPy number or array as Python's own, for an encoder that knows no NumPy."""
    return of_numpy.tolist()
