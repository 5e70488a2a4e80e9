"""Convolution and pooling, on maps shaped (..., channels, height, width, n)."""

from collections.abc import Callable

import numpy as np

from melonnet.core.checks import count
from melonnet.core.dense import minus_ones
from melonnet.core.layer import Array, Layer
from melonnet.core.windows import windows


class Images(Layer):
    """The way in: (..., n, height, width) to one channel, with a border of zeros."""

    heavy = True

    def __init__(self, height: int, width: int, pad: int = 0) -> None:
        self.input_shape = (count("height", height), count("width", width))
        self.pad = pad and count("pad", pad)

    def forward(self, x: Array) -> Array:
        (*lead, n, h, w), p = x.shape, self.pad
        maps = np.zeros((*lead, 1, h + 2 * p, w + 2 * p, n), x.dtype)
        maps[..., 0, p : p + h, p : p + w, :] = x.swapaxes(-3, -2).mT
        return maps


class Flatten(Layer):
    """The way out: maps to (..., n, channels · height · width), for `Dense`."""

    def forward(self, x: Array) -> Array:
        self._shape = x.shape
        return x.reshape(*x.shape[:-4], -1, x.shape[-1]).mT

    def backward(self, grad: Array) -> Array:
        return np.ascontiguousarray(grad.mT).reshape(self._shape)


class MaxPool(Layer):
    """The largest value of each size × size block. Leftover edges are dropped."""

    def __init__(self, size: int = 2) -> None:
        self.size = count("size", size)

    def forward(self, x: Array) -> Array:
        self._windows = windows(x.shape[:-1], self.size, self.size, x.dtype)
        self._rivals = self._windows.unfold(x).reshape(*x.shape[:-3], self.size**2, -1)
        self._top = np.maximum.reduce(self._rivals, axis=-2, keepdims=True)
        return self._top.reshape(*x.shape[:-3], *self._windows.grid, -1)

    def backward(self, grad: Array) -> Array:
        shares = _to_winners(grad.reshape(self._top.shape), self._rivals, self._top)
        return self._windows.fold(shares, grad.shape[-1])


class Conv(Layer):
    """out[f, r, s] = Σ_cij w[f, c, i, j] x[c, r + i, s + j] − θ[f], then max pooling.

    With each window unfolded into a column, this is a dense layer: one product.

    `pool=2` gives the same as a `MaxPool(2)` after it, faster when channels are few.
    The four rivals of a pooling block all read one window that is a pixel wider, so
    we unfold that once and meet it with four shifted copies of each filter. It copies
    a third as much, and gives BLAS a squarer product.
    """

    def __init__(self, channels: int, filters: int, size: int, pool: int = 1) -> None:
        kernel = (count("channels", channels), count("size", size), size)
        self.shapes = {"w": (count("filters", filters), *kernel), "theta": (filters, 1)}
        self.pool, self.span = count("pool", pool), size + pool - 1
        taps = np.eye(size**2, dtype=np.float32).reshape(-1, size, size)
        shifted = [
            np.pad(taps, [(0, 0), (i, pool - 1 - i), (j, pool - 1 - j)])
            for i, j in np.ndindex(pool, pool)
        ]
        # Zeros and ones: a flat kernel times shifts[k] is its k-th shifted copy.
        self.shifts = np.reshape(shifted, (pool**2, size**2, self.span**2))

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        filters, channels, size, _ = self.shapes["w"]
        for name, p in self.params.items():
            fans = channels * size**2, filters * size**2
            p[...] = draw(p.shape, *fans, threshold=name == "theta")

    def forward(self, x: Array) -> Array:
        *lead, filters, channels, size, _ = self.params["w"].shape
        if x.shape[-4] != channels:
            raise ValueError(f"Conv expected {channels} channels, not {x.shape[-4]}.")
        taps = channels * self.span**2
        self._windows = windows(x.shape[:-1], self.span, self.pool, x.dtype)
        self._columns = self._windows.unfold(x).reshape(*x.shape[:-4], taps, -1)
        bank = self.params["w"].reshape(*lead, 1, -1, size**2)
        if self.pool > 1:
            bank = bank @ self.shifts
        self._bank = bank.reshape(*lead, -1, taps)  # (..., pool² · filters, taps)
        out = self._bank @ self._columns
        if self.pool > 1:  # pooling first leaves a quarter as much for θ and ReLU
            self._rivals = out.reshape(*lead, self.pool**2, -1)
            out = self._top = np.maximum.reduce(self._rivals, axis=-2, keepdims=True)
        out = out.reshape(*lead, filters, -1) - self.params["theta"]
        return out.reshape(*lead, filters, *self._windows.grid, -1)

    def backward(self, grad: Array) -> Array:
        *lead, filters, _, _, n = grad.shape
        grad = grad.reshape(*lead, filters, -1)
        np.matmul(grad, minus_ones(grad.shape[-1], grad.dtype).T, self.grads["theta"])
        if self.pool > 1:
            grad = _to_winners(grad.reshape(self._top.shape), self._rivals, self._top)
            grad = grad.reshape(*lead, self.pool**2 * filters, -1)
        bank = (self._columns @ grad.mT).mT
        if self.pool > 1:  # the copies share their weights, so their gradients add
            bank = bank.reshape(*lead, self.pool**2, -1, self.span**2)
            bank = np.add.reduce(bank @ self.shifts.mT, axis=-3)
        self.grads["w"][...] = bank.reshape(self.grads["w"].shape)
        return grad if self.first else self._windows.fold(self._bank.mT @ grad, n)


def _to_winners(grad: Array, rivals: Array, top: Array) -> Array:
    """The derivative of a maximum along axis −2. Rivals that tie share the gradient."""
    won = (rivals == top).view(np.uint8)  # bytes are the quickest thing to count
    small = np.min_scalar_type(won.shape[-2])
    return won * (grad / np.add.reduce(won, axis=-2, dtype=small, keepdims=True))
