"""Max pooling."""

from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from melonnet.core.checks import count
from melonnet.core.layer import Array, Layer


class MaxPool(Layer):
    """The largest value of each size × size block. Leftover edges are dropped.

    The gradient goes to the largest value alone; of equal ones, to the first.
    """

    def __init__(self, size: int = 2) -> None:
        self.size = count("size", size)

    def forward(self, x: Array) -> Array:
        if min(sides := x.shape[-4::2]) < self.size:
            raise ValueError(f"Maps of {sides} are too small to pool by {self.size}.")
        self._x = x
        self._rows = reduce(np.maximum, self._rivals(x, -4))
        return reduce(np.maximum, self._rivals(self._rows, -2))

    def backward(self, grad: Array) -> Array:
        return self._to_winner(self._to_winner(grad, self._rows, -2), self._x, -4)

    def _rivals(self, x: Array, axis: int) -> list[Array]:
        """Views of every block's first value along `axis`, its second, and so on."""
        k = self.size
        after: Any = (slice(None),) * (-1 - axis)
        places: list[Any] = [slice(i, x.shape[axis] // k * k, k) for i in range(k)]
        return [x[..., place, *after] for place in places]

    def _to_winner(self, grad: Array, x: Array, axis: int) -> Array:
        back = (np.zeros if x.shape[axis] % self.size else np.empty)(x.shape, x.dtype)
        *shares, last = self._rivals(back, axis)
        rivals = self._rivals(x, axis)
        later = list(accumulate(rivals[:0:-1], np.maximum))[::-1]  # the best after each
        for rival, best, share in zip(rivals, later, shares, strict=False):
            np.multiply(grad, rival >= best, out=share)
            grad = np.subtract(grad, share, out=last)  # what is left for the later ones
        if not shares:
            last[...] = grad
        return back
