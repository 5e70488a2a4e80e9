"""Convolution: one small dense layer, shared by every window of the maps."""

from collections.abc import Callable

import numpy as np

from melonnet.core.checks import count
from melonnet.core.images.channels import channel_sums, each_pixel
from melonnet.core.images.pooling import MaxPool
from melonnet.core.images.windows import Windows
from melonnet.core.layer import Array, Layer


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
        filters, channels, k, _ = self.shapes["w"]
        if x.shape[-3] != channels:
            raise ValueError(f"Conv expected {channels} channels, not {x.shape[-3]}.")
        if min(sides := x.shape[-4::2]) < k:
            raise ValueError(f"Maps of {sides} are too small for kernels of {k}.")
        self._windows = Windows(x, k, filters)
        z = self._windows.product(self.params["w"])
        if self.pool > 1:
            self._pooling = MaxPool(self.pool)
            z = self._pooling.forward(z)
        z -= each_pixel(self.params["theta"], z)
        return z

    def fill_grads(self, grad: Array) -> None:
        """A shared parameter adds up its gradients over every position."""
        self.grads["theta"][...] = -channel_sums(grad)
        self._grad = self._pooling.backward(grad) if self.pool > 1 else grad
        self.grads["w"][...] = self._windows.weight_gradient(self._grad)

    def backward(self, grad: Array) -> Array:
        self.fill_grads(grad)
        return self._windows.input_gradient(self.params["w"], self._grad)
