"""Batch normalisation, which lets deeper convolutional networks learn quickly."""

from collections.abc import Callable

import numpy as np

from melonnet.core.checks import count
from melonnet.core.dense import minus_ones
from melonnet.core.layer import Array, Layer


class BatchNorm(Layer):
    """out = gain · x̂ − θ, where x̂ is x standardised over each channel of the batch.

    Every x in the batch moves the mean and the spread σ, so with g = ∂E/∂out,
        ∂E/∂x = (gain / σ) (g − mean(g) − x̂ mean(g x̂)).

    A prediction must not depend on its batch. It uses the mean and σ kept by `settle`,
    which `train` measures on training samples, in place of the usual running average.
    """

    def __init__(self, channels: int) -> None:
        self.shapes = {"gain": (count("channels", channels), 1), "theta": (channels, 1)}
        self.mean, self.sigma = np.zeros(1, np.float32), np.ones(1, np.float32)

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        self.params["gain"][...] = 1

    def forward(self, x: Array) -> Array:
        rows = self._rows(x)
        self._mean = rows @ np.full((rows.shape[1], 1), 1 / rows.shape[1], x.dtype)
        self._centred = c = rows - self._mean
        self._sigma = np.sqrt(np.vecdot(c, c)[:, None] / c.shape[1] + 1e-5)
        return self._scaled(c, self._sigma).reshape(x.shape)

    def backward(self, grad: Array) -> Array:
        g, c = self._rows(grad), self._centred
        self.grads["gain"][...] = np.vecdot(g, c)[:, None] / self._sigma
        np.matmul(g, minus_ones(g.shape[1], g.dtype).T, self.grads["theta"])
        out = c * (self.grads["gain"] / (-g.shape[1] * self._sigma))
        out += g
        out += self.grads["theta"] / g.shape[1]
        out *= self.params["gain"] / self._sigma
        return out.reshape(grad.shape)

    def settle(self) -> None:
        self.mean, self.sigma = self._mean, self._sigma

    def predict(self, x: Array) -> Array:
        return self._scaled(self._rows(x) - self.mean, self.sigma).reshape(x.shape)

    def _rows(self, x: Array) -> Array:
        if x.ndim != 4 or self.params["gain"].shape != (len(x), 1):
            channels = self.shapes["gain"][0]
            raise ValueError(
                f"BatchNorm needs {channels} feature maps, and no replicas."
            )
        return x.reshape(len(x), -1)

    def _scaled(self, centred: Array, sigma: Array) -> Array:
        out = centred * (self.params["gain"] / sigma)
        out -= self.params["theta"]
        return out
