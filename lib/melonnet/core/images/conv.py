"""Convolution, as one matrix product for each row of the output."""

from collections.abc import Callable

import numpy as np

from melonnet.core.checks import count
from melonnet.core.images.pooling import MaxPool
from melonnet.core.layer import Array, Layer, Shape


class Conv(Layer):
    """z[f, r, s] = Σ_cij w[f, c, i, j] x[c, r + i, s + j] − θ[f].

    With each window unfolded into a column, this is a dense layer.
    `pool=2` is the same as a `MaxPool(2)` after it.
    """

    def __init__(self, channels: int, filters: int, size: int, pool: int = 1) -> None:
        self.shapes = {"w": (filters, channels, size, size), "theta": (filters, 1)}
        self.pool = count("pool", pool)

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        filters, channels, size, _ = self.shapes["w"]
        for name, p in self.params.items():
            fans = channels * size**2, filters * size**2
            p[...] = draw(p.shape, *fans, threshold=name == "theta")

    def forward(self, x: Array) -> Array:
        *outer, filters, channels, k, _ = self.params["w"].shape
        if x.shape[-3] != channels:
            raise ValueError(f"Conv expected {channels} channels, not {x.shape[-3]}.")
        self._w = _swapped(self.params["w"]).reshape(*outer, 1, filters, -1)
        self._columns = unfold(x, k)
        z = self._w @ self._columns  # (..., rows, filters, columns · n)
        z = z.reshape(*z.shape[:-1], -1, x.shape[-1])
        if self.pool > 1:
            self._pooling = MaxPool(self.pool)
            z = self._pooling.forward(z)
        return z - self.params["theta"][..., None, :, :, None]

    def fill_grads(self, grad: Array) -> None:
        """A shared parameter adds up its gradients over every position."""
        *outer, filters, channels, k, _ = self.params["w"].shape
        self.grads["theta"][..., 0] = -np.einsum("...rfsn->...f", grad)
        if self.pool > 1:
            grad = self._pooling.backward(grad)
        self._grad = grad.reshape(*grad.shape[:-2], -1)
        if filters < self._grad.shape[-1]:  # the same product, in its quicker order
            w = (self._columns @ self._grad.mT).sum(axis=-3).mT
        else:
            w = (self._grad @ self._columns.mT).sum(axis=-3)
        self.grads["w"][...] = _swapped(w.reshape(*outer, filters, k, channels, k))

    def backward(self, grad: Array) -> Array:
        self.fill_grads(grad)
        return fold(self._w, self._grad, self.shapes["w"][-1], grad.shape[-1])


def unfold(x: Array, k: int) -> Array:
    """Each k × k window as a column: (..., rows, k · channels · k, columns · n).

    Only the k shifts along the width are copied. The k rows are a view of them.
    """
    *outer, height, channels, width, n = x.shape
    if min(height, width) < k:
        raise ValueError(f"Maps of {height, width} are too small for kernels of {k}.")
    run, lines = (width - k + 1) * n, x.reshape(*outer, height, channels, width * n)
    shifts = _overlapping(lines, (k, run), (n, 1)).copy().reshape(*outer, -1)
    row = channels * k * run
    return _overlapping(shifts, (height - k + 1, k * channels * k, run), (row, run, 1))


def _overlapping(x: Array, shape: Shape, steps: Shape) -> Array:
    """The last axis seen as `shape`, taking these steps along it for each new axis."""
    x = np.ascontiguousarray(x)
    strides = (*x.strides[:-1], *(step * x.itemsize for step in steps))
    return np.ndarray((*x.shape[:-1], *shape), x.dtype, x, 0, strides)


def _swapped(w: Array) -> Array:
    """Swap axes −3 and −2. Moving the last axis as one item is four times as quick."""
    rows = np.ascontiguousarray(w).view(f"V{w.shape[-1] * w.itemsize}")
    return rows.swapaxes(-3, -2).copy().view(w.dtype)


def fold(w: Array, grad: Array, k: int, n: int) -> Array:
    """The derivative of `w @ unfold(x)`: each pixel adds up its copies' gradients.

    Taking one row of windows at a time keeps the work in the cache.
    """
    *outer, rows, _, run = grad.shape
    back, line = w[..., 0, :, :].mT, w.shape[-1] // k
    shifts = np.zeros((*outer, (rows + k - 1) * line, run), grad.dtype)
    for r in range(rows):
        shifts[..., r * line : (r + k) * line, :] += back @ grad[..., r, :, :]
    shifts = shifts.reshape(*outer, rows + k - 1, -1, k, run)
    lines = np.zeros((*shifts.shape[:-2], run + (k - 1) * n), grad.dtype)
    for j in range(k):
        lines[..., j * n : j * n + run] += shifts[..., j, :]
    return lines.reshape(*lines.shape[:-1], -1, n)
