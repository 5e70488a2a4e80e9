"""Batch normalisation, which lets convolutional networks learn quickly."""

from collections.abc import Callable, Sequence

import numpy as np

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
        lines = self._lines(x)
        size = lines.size // lines.shape[1]
        self._centred = c = lines - self.whole_batch(_sums(lines) / size)
        self._sigma = np.sqrt(self.whole_batch(_sums(c, c) / size) + EPSILON)
        slope = self.params["gain"] / self._sigma
        return _affine(c, slope, -self.params["theta"]).reshape(x.shape)

    def backward(self, grad: Array) -> Array:
        g, c = self._lines(grad), self._centred
        sums = np.array([_sums(g), _sums(g, c) / self._sigma])
        self.grads["theta"][...], self.grads["gain"][...] = -sums[0], sums[1]
        mean_g, mean_g_x_hat = self.whole_batch(sums / (g.size // g.shape[1]))
        out = _affine(c, -mean_g_x_hat / self._sigma, -mean_g)
        out += g
        out *= self.params["gain"] / self._sigma
        return out.reshape(grad.shape)

    def is_untrained(self) -> bool:
        return bool(np.all(self.params["gain"] == 1) and not self.params["theta"].any())

    def measure(self, chunks: Sequence[Array]) -> None:
        """Keep the statistics of all these inputs together, for `predict`."""
        parts = [self._lines(x) for x in chunks]
        size = sum(part.size // part.shape[1] for part in parts)
        self.mean = np.sum([_sums(part) for part in parts], axis=0) / size
        squares = [_sums(c, c) for c in (part - self.mean for part in parts)]
        self.sigma = np.sqrt(np.sum(squares, axis=0) / size + EPSILON)

    def predict(self, x: Array) -> Array:
        lines, slope = self._lines(x), self.params["gain"] / self.sigma
        offset = -slope * self.mean - self.params["theta"]
        return _affine(lines, slope, offset).reshape(x.shape)

    def _lines(self, x: Array) -> Array:
        """(height, channels, width · n)."""
        if x.ndim != 4 or self.params["gain"].shape != (x.shape[1], 1):
            channels = self.shapes["gain"][0]
            raise ValueError(
                f"BatchNorm needs {channels} feature maps, and no replicas."
            )
        return x.reshape(*x.shape[:2], -1)


def _affine(x: Array, slope: Array, offset: Array) -> Array:
    """slope · x + offset, for each channel. NumPy is quicker with whole rows."""
    out = x * slope.repeat(x.shape[-1], axis=1)
    out += offset.repeat(x.shape[-1], axis=1)
    return out


def _sums(a: Array, b: Array | None = None) -> Array:
    """Each channel's sum of a, or of a · b, as a column."""
    b = np.ones(a.shape[-1], a.dtype) if b is None else b
    return np.vecdot(a, b).sum(axis=0)[:, None]
