"""Activation functions. Each slope is written in terms of the output, as (5.9) is."""

import numpy as np
from scipy.special import expit

from melonnet.core.layer import Array, Layer


class Activation(Layer):
    """A function f applied to each value alone: ∂E/∂input = f′ · ∂E/∂output."""

    bounds = (-np.inf, np.inf)  # of the values that f can take

    def f(self, z: Array) -> Array:
        raise NotImplementedError

    def slope(self, y: Array) -> Array:
        """f′(z), given y = f(z)."""
        raise NotImplementedError

    def forward(self, x: Array) -> Array:
        self._y = self.f(x)
        return self._y

    def backward(self, grad: Array) -> Array:
        return grad * self.slope(self._y)


class Sigmoid(Activation):
    bounds = (0, 1)

    def f(self, z: Array) -> Array:
        return expit(z)  # 1 / (1 + exp(−z)), without the overflow

    def slope(self, y: Array) -> Array:
        return y - y * y  # (5.9)


class Tanh(Activation):
    bounds = (-1, 1)

    def f(self, z: Array) -> Array:
        return np.tanh(z)

    def slope(self, y: Array) -> Array:
        return 1.0 - y * y


class ReLU(Activation):
    bounds = (0, np.inf)

    def f(self, z: Array) -> Array:
        return z.clip(0.0, np.inf)  # max(0, z); NumPy's maximum is slow with a scalar

    def slope(self, y: Array) -> Array:
        return y > 0.0


class Identity(Activation):
    def f(self, z: Array) -> Array:
        return z

    def slope(self, y: Array) -> Array:
        return np.ones_like(y)


ACTIVATIONS = {"sigmoid": Sigmoid, "tanh": Tanh, "relu": ReLU, "identity": Identity}
