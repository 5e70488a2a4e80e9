"""The Elman layer, and backpropagation through time."""

from collections.abc import Callable

import numpy as np

from melonnet.core.activations import ACTIVATIONS
from melonnet.core.checks import choose, count
from melonnet.core.dense import Dense
from melonnet.core.layer import Array, Layer


class Elman(Layer):
    """b(t) = f(x(t) v + b(t − 1) u − γ), from b(0) = 0: the book's figure 5.13.

    Takes (..., n, steps, inputs) and returns the last b, (..., n, hidden); with
    `every_step` it returns them all, (..., n, steps, hidden), for `PerStep` to read.

    With δ(t) = ∂E/∂α(t), which is the book's −e:
        δ(t) = f′ · (∂E/∂b(t) from the layer above + δ(t + 1) uᵀ).
    `truncated` drops the second term, as Elman did, treating b(t − 1) as an input.
    """

    def __init__(
        self,
        inputs: int,
        hidden: int,
        activation: str = "sigmoid",
        *,
        every_step: bool = False,
        truncated: bool = False,
    ) -> None:
        self.input_shape = (None, count("inputs", inputs))
        q = count("hidden", hidden)
        self.shapes = {"v": (inputs, q), "u": (q, q), "gamma": (1, q)}
        self.activation = choose("activation", activation, ACTIVATIONS)()
        self.every_step, self.truncated = every_step, truncated

    @property
    def delta(self) -> Array:
        """δ from the latest `backward`, with shape (steps, ..., n, hidden)."""
        return self._delta

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        for name, p in self.params.items():
            p[...] = draw(p.shape, *self.shapes[name], threshold=name == "gamma")

    def forward(self, x: Array) -> Array:
        u, f = self.params["u"], self.activation.f
        self._x = np.ascontiguousarray(x.swapaxes(-2, -3))  # (..., steps, n, inputs)
        # The inputs' share waits for no earlier step, so one product does it all.
        share = _stacked(self._x) @ self.params["v"]
        share -= self.params["gamma"]
        self._b = share.reshape(*u.shape[:-2], *self._x.shape[-3:-1], -1)
        previous = None
        for b in np.moveaxis(self._b, -3, 0):
            if previous is not None:
                b += previous @ u
            b[...] = f(b)
            previous = b
        return self._b.swapaxes(-2, -3) if self.every_step else self._b[..., -1, :, :]

    def fill_grads(self, grad: Array) -> None:
        slope = self.activation.slope(self._b)
        delta = np.zeros_like(self._b)  # (..., steps, n, hidden)
        self._delta = np.moveaxis(delta, -3, 0)
        if self.every_step:
            delta[...] = grad.swapaxes(-2, -3)
        else:
            self._delta[-1] = grad
        back, later = self.params["u"].mT.copy(), None
        for d, s in zip(
            self._delta[::-1], np.moveaxis(slope, -3, 0)[::-1], strict=True
        ):
            if later is not None and not self.truncated:
                d += later @ back
            d *= s
            later = d
        # Every step shares the weights, so each gradient is one sum over steps and n.
        flat, before = _stacked(delta), _stacked(self._b[..., :-1, :, :])
        self.grads["v"][...] = _stacked(self._x).mT @ flat
        self.grads["u"][...] = before.mT @ _stacked(delta[..., 1:, :, :])
        self.grads["gamma"][...] = -flat.sum(axis=-2, keepdims=True)

    def backward(self, grad: Array) -> Array:
        self.fill_grads(grad)
        delta = np.moveaxis(self._delta, 0, -3)
        return (delta @ self.params["v"].mT[..., None, :, :]).swapaxes(-2, -3)


class PerStep(Dense):
    """The same dense layer at every step of (..., n, steps, inputs)."""

    def forward(self, x: Array) -> Array:
        # Steps first is how Elman stores them, so stacking them copies nothing.
        return _unstacked(super().forward(_stacked(x.swapaxes(-2, -3))), x.shape[-3])

    def fill_grads(self, grad: Array) -> None:
        super().fill_grads(_stacked(grad.swapaxes(-2, -3)))

    def backward(self, grad: Array) -> Array:
        self.fill_grads(grad)
        flat = _stacked(grad.swapaxes(-2, -3))
        return _unstacked(flat @ self.params["w"].mT, grad.shape[-3])


def _stacked(a: Array) -> Array:
    """(..., steps, n, k) as (..., steps · n, k)."""
    return a.reshape(*a.shape[:-3], a.shape[-3] * a.shape[-2], a.shape[-1])


def _unstacked(a: Array, n: int) -> Array:
    """(..., steps · n, k) as (..., n, steps, k)."""
    return a.reshape(*a.shape[:-2], -1, n, a.shape[-1]).swapaxes(-2, -3)
