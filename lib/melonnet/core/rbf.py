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
        self.offset = x[..., None, :] - c[..., None, :, :]  # (..., n, centres, inputs)
        self.beta = np.exp(self.params["log_beta"])
        self.exponent = -self.beta * (self.offset**2).sum(axis=-1)
        self.rho = np.exp(self.exponent)
        return self.rho

    def backward(self, grad: Array) -> Array:
        grad = grad * self.rho  # ∂E/∂exponent
        (grad * self.exponent).sum(-2, keepdims=True, out=self.grads["log_beta"])
        pull = (2 * self.beta * grad)[..., None] * self.offset
        pull.sum(axis=-3, out=self.grads["c"])
        return -pull.sum(axis=-2)
