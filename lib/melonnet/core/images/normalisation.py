"""Batch normalisation, which lets convolutional networks learn quickly."""

from collections.abc import Callable, Sequence

import numpy as np

from melonnet.core.images.channels import channel_sums, each_pixel
from melonnet.core.layer import Array, Layer

EPSILON = 1e-5  # added to each variance, which may be 0


class BatchNorm(Layer):
    """out = gain · x̂ − θ, where x̂ is x standardised over each channel of the batch.

    Every x in the batch moves the mean and the spread σ, so with g = ∂E/∂out,
        ∂E/∂x = (gain / σ) (g − mean(g) − x̂ mean(g x̂)).

    A prediction must not depend on its batch. It uses `mean` and `sigma`, which
    `Network.settle` measures on training samples, in place of a running average.
    """

    def __init__(self, channels: int) -> None:
        self.shapes = {"gain": (channels, 1), "theta": (channels, 1)}
        self.mean, self.sigma = np.zeros(1, np.float32), np.ones(1, np.float32)

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        self.params["gain"][...] = 1

    def whole_batch(self, means: Array) -> Array:
        """The batch's means, from those of the samples that this layer was given."""
        return means

    def forward(self, x: Array) -> Array:
        self._check(x)
        size = x.size // x.shape[1]
        self._centred = c = x - each_pixel(self.whole_batch(channel_sums(x) / size), x)
        self._sigma = np.sqrt(self.whole_batch(channel_sums(c, c) / size) + EPSILON)
        return _affine(c, self.params["gain"] / self._sigma, -self.params["theta"])

    def backward(self, grad: Array) -> Array:
        c, size = self._centred, grad.size // grad.shape[1]
        sums = np.array([channel_sums(grad), channel_sums(grad, c) / self._sigma])
        self.grads["theta"][...], self.grads["gain"][...] = -sums[0], sums[1]
        mean_g, mean_g_x_hat = self.whole_batch(sums / size)
        out = _affine(c, -mean_g_x_hat / self._sigma, -mean_g)
        out += grad
        out *= each_pixel(self.params["gain"] / self._sigma, out)
        return out

    def is_untrained(self) -> bool:
        return bool(np.all(self.params["gain"] == 1) and not self.params["theta"].any())

    def measure(self, chunks: Sequence[Array]) -> None:
        """Keep the statistics of all these inputs together, for `predict`."""
        self._check(chunks[0])
        size = sum(x.size // x.shape[1] for x in chunks)
        self.mean = np.sum([channel_sums(x) for x in chunks], axis=0) / size
        centred = (x - each_pixel(self.mean, x) for x in chunks)
        squares = np.sum([channel_sums(c, c) for c in centred], axis=0)
        self.sigma = np.sqrt(squares / size + EPSILON)

    def line(self) -> tuple[Array, Array]:
        """Outside training, out = slope · x + offset."""
        slope = self.params["gain"] / self.sigma
        return slope, -slope * self.mean - self.params["theta"]

    def predict(self, x: Array) -> Array:
        self._check(x)
        return _affine(x, *self.line())

    def _check(self, x: Array) -> None:
        if x.ndim != 4 or self.params["gain"].shape != (x.shape[1], 1):
            channels = self.shapes["gain"][0]
            raise ValueError(
                f"BatchNorm needs {channels} feature maps, and no replicas."
            )


def _affine(x: Array, slope: Array, offset: Array) -> Array:
    out = x * each_pixel(slope, x)
    out += each_pixel(offset, x)
    return out
