"""The three products of a convolution, arranged to move as little memory as possible.

Kernels w are (..., filters, channels, k, k), and x and z are feature maps.
"""

import numpy as np

from melonnet.core.layer import Array, Shape

FEW = 8  # filters, too few to fill BLAS's registers on processors without AVX-512


class Windows:
    """Each k × k window of x as a column, in one matrix for each row of the output.

    Only the k shifts along the width are copied. The k rows are a view of them.
    With few filters, one matrix serves two rows of the output, and has k + 1 rows of x.
    """

    def __init__(self, x: Array, k: int, filters: int) -> None:
        self.maps, self.size = x.shape[-4:], k
        self.whole = x.shape[-4::2] == (k, k)
        if self.whole:  # as 1 × 1 kernels, the many weights need no new order
            x, k = x.swapaxes(-4, -3).reshape(*x.shape[:-4], 1, -1, 1, x.shape[-1]), 1
        *outer, height, channels, width, n = x.shape
        rows, run, line = height - k + 1, (width - k + 1) * n, channels * k
        served = 2 if filters <= FEW and rows % 2 == 0 else 1
        lines = x.reshape(*outer, height, channels, -1)
        shifts = _overlapping(lines, (k, run), (n, 1)).reshape(*outer, -1)
        shape = rows // served, (k + served - 1) * line, run
        self.columns = _overlapping(shifts, shape, (served * line * run, run, 1))
        self.k, self.channels, self.n, self.paired = k, channels, n, served == 2
        # Where a pair's matrix has the kernels of its upper and of its lower row.
        self.upper, self.lower = (
            np.s_[..., :filters, :-line],
            np.s_[..., filters:, line:],
        )

    def product(self, w: Array) -> Array:
        """z: every kernel times every window."""
        *outer, filters, _, _, _ = w.shape
        matrix = self._kernels(w).swapaxes(-3, -2).reshape(*outer, 1, filters, -1)
        if self.paired:
            both = np.zeros((*outer, 1, 2 * filters, self.columns.shape[-2]), w.dtype)
            both[self.upper] = both[self.lower] = matrix
            matrix = both
        z = matrix @ self.columns
        return z.reshape(*z.shape[:-3], -1, filters, z.shape[-1] // self.n, self.n)

    def weight_gradient(self, grad: Array) -> Array:
        """∂E/∂w, from ∂E/∂z."""
        (*outer, _, filters, _, _), k = grad.shape, self.k
        matrices, depth, run = self.columns.shape[-3:]
        grad = grad.reshape(*outer, matrices, -1, run)
        if filters < min(depth, run) and not self.paired:  # BLAS's quicker order
            w = (self.columns @ grad.mT).sum(axis=-3).mT
        else:
            w = (grad @ self.columns.mT).sum(axis=-3)
        if self.paired:
            w = w[self.upper] + w[self.lower]
        kernels = w.reshape(*outer, filters, k, -1, k).swapaxes(-3, -2)
        return kernels.reshape(*outer, filters, -1, self.size, self.size)

    def input_gradient(self, w: Array, grad: Array) -> Array:
        """∂E/∂x, a row at a time. Each pixel adds up the windows that cover it."""
        *outer, rows, filters, columns, n = grad.shape
        k, line = self.k, (columns + self.k - 1) * n
        upturned = np.einsum("...fcij->...ifjc", self._kernels(w)[..., ::-1, :])
        back = upturned.reshape(*outer, k * filters, -1).mT
        grad = grad.reshape(*outer, rows * filters, -1)
        # Column j of the kernels gives shifts[j], which belongs j pixels to the right.
        # Reading it that much early takes in the zeros that end the line before.
        shifts = np.zeros((*outer, k * self.channels, line), grad.dtype)
        row = self.channels * line
        aligned = _overlapping(shifts.reshape(*outer, -1), (k, row), (row - n, 1))
        x = np.empty((*outer, rows + k - 1, row), grad.dtype)
        for h in range(rows + k - 1):
            # The rows of z that row h of x reaches, and the kernels' rows that do so.
            near = grad[..., max(0, h - k + 1) * filters : (h + 1) * filters, :]
            kernels = back[..., max(0, k - 1 - h) * filters :][..., : near.shape[-2]]
            np.matmul(kernels, near, out=shifts[..., : columns * n])
            np.add.reduce(aligned, axis=-2, out=x[..., h, :])
        if self.whole:
            x = x.reshape(*outer, -1, self.size, self.size, n).swapaxes(-4, -3).copy()
        return x.reshape(*outer, *self.maps)

    def _kernels(self, w: Array) -> Array:
        return w.reshape(*w.shape[:-3], self.channels, self.k, self.k)


def _overlapping(x: Array, shape: Shape, steps: Shape) -> Array:
    """The last axis seen as `shape`, taking these steps along it for each new axis."""
    x = np.ascontiguousarray(x)
    strides = (*x.strides[:-1], *(step * x.itemsize for step in steps))
    return np.ndarray((*x.shape[:-1], *shape), x.dtype, x, 0, strides)
