"""Losses. Each includes the output activation, which is what keeps it stable."""

import numpy as np
from scipy.special import expit

from melonnet.core.activations import ACTIVATIONS
from melonnet.core.checks import choose
from melonnet.core.layer import Array


class Loss:
    """The error E_k of one sample, as a function of its scores z = β − θ."""

    def output(self, z: Array) -> Array:
        """The network's output ŷ."""
        raise NotImplementedError

    def terms(self, z: Array, y: Array) -> Array:
        """One term for each output; they add up to E_k."""
        raise NotImplementedError

    def gradient(self, z: Array, y: Array) -> Array:
        """∂E_k/∂z, which is the book's −g."""
        raise NotImplementedError


class SquaredError(Loss):
    """The book's (5.4): ½ Σ_j (ŷ_j − y_j)², with ŷ = f(z)."""

    def __init__(self, output: str = "sigmoid") -> None:
        self.activation = choose("activation", output, ACTIVATIONS)()

    def output(self, z: Array) -> Array:
        return self.activation.f(z)

    def terms(self, z: Array, y: Array) -> Array:
        return 0.5 * (self.output(z) - y) ** 2

    def gradient(self, z: Array, y: Array) -> Array:
        y_hat = self.output(z)
        return self.activation.slope(y_hat) * (y_hat - y)  # (5.10)


class BinaryCrossEntropy(Loss):
    """−y ln ŷ − (1 − y) ln(1 − ŷ), with ŷ = sigmoid(z)."""

    def output(self, z: Array) -> Array:
        return expit(z)

    def terms(self, z: Array, y: Array) -> Array:
        return np.logaddexp(0.0, z) - y * z  # never the log of a saturated ŷ

    def gradient(self, z: Array, y: Array) -> Array:
        return self.output(z) - y


class SoftmaxCrossEntropy(Loss):
    """−Σ_j y_j ln ŷ_j, with ŷ_j = exp(z_j) / Σ_i exp(z_i)."""

    def shifted(self, z: Array) -> Array:
        """Subtracting the largest score changes no ŷ, and exp cannot overflow."""
        z = np.asfortranarray(z)  # NumPy reduces a short last axis faster in this order
        return z - np.maximum.reduce(z, axis=-1, keepdims=True)

    def output(self, z: Array) -> Array:
        e = np.exp(self.shifted(z))
        return e / np.add.reduce(e, axis=-1, keepdims=True)

    def terms(self, z: Array, y: Array) -> Array:
        z = self.shifted(z)
        return y * (np.log(np.add.reduce(np.exp(z), axis=-1, keepdims=True)) - z)

    def gradient(self, z: Array, y: Array) -> Array:
        return self.output(z) - y
