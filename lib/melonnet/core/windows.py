"""Copying out the windows that a kernel slides over, and the reverse."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from melonnet.core.layer import Array, Shape


class Windows:
    """The size × size windows, `stride` apart, of maps shaped (..., height, width, n).

    With the batch axis last, one pixel of all n images is one contiguous row. So
    unfolding is a copy of whole rows, and folding is a sum of whole rows.
    """

    def __init__(self, maps: Shape, size: int, stride: int, dtype: np.dtype) -> None:
        if min(maps[-2:]) < size:
            raise ValueError(
                f"Maps of {maps[-2:]} are too small for windows of {size}."
            )
        pixels = np.arange(np.prod(maps)).reshape(maps)
        view = sliding_window_view(pixels, (size, size), axis=(-2, -1))
        view = view[..., ::stride, ::stride, :, :]
        self.maps, self.grid = maps, view.shape[-4:-2]
        self.source = np.moveaxis(view, (-2, -1), (-4, -3)).copy()
        copies = np.arange(self.source.size)
        entries = np.ones(copies.size, dtype), (self.source.ravel(), copies)
        self.adder = csr_array(entries, shape=(pixels.size, copies.size))

    def unfold(self, x: Array) -> Array:
        """(..., height, width, n) to (..., size, size, *grid, n)."""
        return x.reshape(-1, x.shape[-1]).take(self.source, axis=0)

    def fold(self, grad: Array, n: int) -> Array:
        """The derivative of `unfold`: each pixel adds up its copies' gradients."""
        return (self.adder @ grad.reshape(-1, n)).reshape(*self.maps, n)


windows = lru_cache(maxsize=32)(Windows)
