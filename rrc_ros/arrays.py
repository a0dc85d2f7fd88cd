"""The array types used throughout."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.intp]


def rows(numbers: ArrayLike) -> Array:
    """A copy in the one form that the compiled kernels take: doubles, row after row."""
    return np.array(numbers, dtype=float, order="C")


def single(array: Array | Singles) -> Array:
    """Single precision, which halves the time of the belief's inner loop."""
    return cast(Array, np.ascontiguousarray(array, dtype=np.float32))
