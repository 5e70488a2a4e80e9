"""The radial basis function layer."""

from collections.abc import Callable

import numpy as np

from melonnet.core.checks import count
from melonnet.core.layer import Array, Layer


class RBF(Layer):
    """ρ(x, c_i) = exp(−β_i ‖x − c_i‖²), the book's (5.19).

    The parameter is ln β, so that no step can make a width negative. Follow this
    layer with `Dense(centres, 1, threshold=False)` for (5.18).

    ∂ρ/∂c_i = 2 β_i ρ (x − c_i) = −∂ρ/∂x,  ∂ρ/∂ln β_i = −β_i ρ ‖x − c_i‖².
    """

    def __init__(self, inputs: int, centres: int) -> None:
        self.input_shape = (count("inputs", inputs),)
        self.shapes = {
            "c": (count("centres", centres), inputs),
            "log_beta": (1, centres),
        }

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        """Centres start in the unit cube and every β at 1."""
        self.params["c"][...] = rng.random(self.params["c"].shape)

    def forward(self, x: Array) -> Array:
        c = self.params["c"]
        self._offset = x[..., None, :] - c[..., None, :, :]  # (..., n, centres, inputs)
        self._beta = np.exp(self.params["log_beta"])
        self._exponent = -self._beta * (self._offset**2).sum(axis=-1)
        self._rho = np.exp(self._exponent)
        return self._rho

    def backward(self, grad: Array) -> Array:
        grad = grad * self._rho  # ∂E/∂exponent
        (grad * self._exponent).sum(-2, keepdims=True, out=self.grads["log_beta"])
        pull = (2 * self._beta * grad)[..., None] * self._offset
        pull.sum(axis=-3, out=self.grads["c"])
        return -pull.sum(axis=-2)
