"""The fully connected layer of the book's figure 5.7."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from melonnet.core.checks import count
from melonnet.core.layer import Array, Layer


@lru_cache(maxsize=16)
def minus_ones(n: int, dtype: np.dtype) -> Array:
    """A row whose product with a matrix is minus its column sums, faster than `sum`."""
    return np.full((1, n), -1, dtype)


class Dense(Layer):
    """β_j − θ_j, where β_j = Σ_h w_hj b_h. As in the book, thresholds are subtracted.

    ∂E/∂w_hj = b_h ∂E/∂β_j,  ∂E/∂θ_j = −∂E/∂β_j,  ∂E/∂b_h = Σ_j w_hj ∂E/∂β_j.
    """

    def __init__(self, inputs: int, outputs: int, threshold: bool = True) -> None:
        self.input_shape = (count("A layer's size", inputs),)
        self.threshold = threshold
        self.shapes = {"w": (inputs, count("A layer's size", outputs))}
        if threshold:
            self.shapes = {**self.shapes, "theta": (1, outputs)}

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        for name, p in self.params.items():
            p[...] = draw(p.shape, *self.shapes["w"], threshold=name == "theta")

    def forward(self, x: Array) -> Array:
        self._x = x  # (..., n, inputs)
        out = self.dot(x, self.params["w"])  # (..., n, outputs)
        if self.threshold:
            out -= self.params["theta"]
        return out

    def backward(self, grad: Array) -> Array:
        self.dot(self._x.mT, grad, self.grads["w"])
        if self.threshold:
            self.dot(minus_ones(grad.shape[-2], grad.dtype), grad, self.grads["theta"])
        return grad if self.first else self.dot(grad, self.params["w"].mT)
