"""Starting values for weights and thresholds."""

import numpy as np

from melonnet.core.layer import Array, Shape

Rng = np.random.Generator


def book(rng: Rng, shape: Shape, *fans: int, threshold: bool = False) -> Array:
    """Figure 5.8: everything uniform in (0, 1)."""
    return rng.random(shape)


def centred(rng: Rng, shape: Shape, *fans: int, threshold: bool = False) -> Array:
    """The book's range moved to ±0.5, so that sigmoids do not start saturated."""
    return rng.random(shape) - 0.5


def xavier(rng: Rng, shape: Shape, *fans: int, threshold: bool = False) -> Array:
    """Weights of variance 2 / (fan in + fan out), for sigmoid and tanh."""
    limit = np.sqrt(6 / sum(fans))
    return np.zeros(shape) if threshold else rng.uniform(-limit, limit, shape)


def he(rng: Rng, shape: Shape, *fans: int, threshold: bool = False) -> Array:
    """Weights of variance 2 / fan in, for ReLU, which zeroes half of its inputs."""
    return np.zeros(shape) if threshold else rng.normal(0, np.sqrt(2 / fans[0]), shape)


INITIALISERS = {"book": book, "centred": centred, "xavier": xavier, "he": he}
