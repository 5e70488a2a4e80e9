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

    def check(self, y: Array) -> None:
        """Refuse targets for which this loss means nothing."""


class SquaredError(Loss):
    """The book's (5.4): ½ Σ_j (ŷ_j − y_j)², with ŷ = f(z)."""

    def __init__(self, output: str = "sigmoid") -> None:
        self.activation = choose("activation", output, ACTIVATIONS)()

    def output(self, z: Array) -> Array:
        return self.activation.f(z)

    def terms(self, z: Array, y: Array) -> Array:
        return 0.5 * (self.activation.f(z) - y) ** 2

    def gradient(self, z: Array, y: Array) -> Array:
        y_hat = self.activation.f(z)
        return self.activation.slope(y_hat) * (y_hat - y)  # (5.10)


class BinaryCrossEntropy(Loss):
    """−y ln ŷ − (1 − y) ln(1 − ŷ), with ŷ = sigmoid(z)."""

    def output(self, z: Array) -> Array:
        return expit(z)

    def terms(self, z: Array, y: Array) -> Array:
        return np.logaddexp(0.0, z) - y * z  # never the log of a saturated ŷ

    def gradient(self, z: Array, y: Array) -> Array:
        return expit(z) - y

    def check(self, y: Array) -> None:
        if y.min() < 0 or y.max() > 1:
            raise ValueError("Cross-entropy needs targets between 0 and 1.")


class SoftmaxCrossEntropy(Loss):
    """−Σ_j y_j ln ŷ_j, with ŷ = softmax(z)."""

    @staticmethod
    def _shifted(z: Array) -> Array:
        # Softmax ignores a shift, and this one keeps exp from overflowing. NumPy
        # reduces a short axis fastest when it is the outermost, hence the transpose.
        z = z.T.copy()
        z -= np.maximum.reduce(z)
        return z

    def output(self, z: Array) -> Array:
        e = np.exp(self._shifted(z))
        e /= np.add.reduce(e)
        return e.T

    def terms(self, z: Array, y: Array) -> Array:
        z = self._shifted(z)
        return y * (np.log(np.add.reduce(np.exp(z))) - z).T

    def gradient(self, z: Array, y: Array) -> Array:
        return self.output(z) - y

    def check(self, y: Array) -> None:
        if y.shape[-1] < 2 or y.min() < 0 or np.abs(y.sum(-1) - 1).max() > 1e-4:
            raise ValueError("Softmax needs one-hot targets: rows that add up to 1.")
