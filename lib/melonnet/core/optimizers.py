"""Rules that turn a gradient into a step. They work in place on the flat vector."""

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core.layer import Array

Rate = float | Array


class Optimizer:
    """`lr` is the book's η: one number, or one for each replica."""

    _attached_to: Array | None = None

    def __init__(self, lr: ArrayLike) -> None:
        rates = np.asarray(lr)
        numeric = rates.dtype.kind in "iuf" and rates.ndim < 2
        if not (numeric and np.all((rates > 0) & np.isfinite(rates))):
            raise ValueError(f"lr must be positive (or a list of such), not {lr!r}.")
        self.lr: Rate = rates[:, None].astype(float) if rates.ndim else float(rates)

    def attach(self, params: Array) -> None:
        """Start afresh, unless these are the parameters that it was last training."""
        if self._attached_to is not params:
            self.start(params)
            self._attached_to = params

    def start(self, params: Array) -> None:
        """Set up the rule's memory, before the first step."""

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        """Update `params` in place, at the scheduled rate `lr`."""
        raise NotImplementedError


class SGD(Optimizer):
    """Plain gradient descent, (5.5) and (5.6): Δv = −η ∂E/∂v."""

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        params -= lr * grad


class Momentum(Optimizer):
    """Δv = μ Δv_previous − η ∂E/∂v."""

    def __init__(self, lr: ArrayLike, momentum: float = 0.9) -> None:
        super().__init__(lr)
        self.momentum = _fraction("momentum", momentum)

    def start(self, params: Array) -> None:
        self.velocity = np.zeros_like(params)

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        self.velocity = self.momentum * self.velocity - lr * grad
        params += self.velocity


class RMSProp(Optimizer):
    """Δv = −η g / (√s + ε), where s is a running mean of g²."""

    def __init__(self, lr: ArrayLike, decay: float = 0.9, eps: float = 1e-8) -> None:
        super().__init__(lr)
        self.decay, self.eps = _fraction("decay", decay), eps

    def start(self, params: Array) -> None:
        self.s = np.zeros_like(params)

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        self.s = self.decay * self.s + (1 - self.decay) * grad**2
        params -= lr * grad / (np.sqrt(self.s) + self.eps)


class Adam(Optimizer):
    """Δv = −η (m/c₁) / (√(s/c₂) + ε), where m and s are running means of g and g².

    Both start at 0, so at step t they are too small by the factors c = 1 − βᵗ.
    With `weight_decay`, each step first shrinks v by η · weight_decay · v (AdamW).
    """

    def __init__(
        self,
        lr: ArrayLike,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(lr)
        self.beta1, self.beta2 = _fraction("beta1", beta1), _fraction("beta2", beta2)
        self.eps, self.weight_decay = eps, _fraction("weight_decay", weight_decay)

    def start(self, params: Array) -> None:
        self.m, self.s, self.t = np.zeros_like(params), np.zeros_like(params), 0

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        if self.weight_decay:
            params *= 1 - lr * self.weight_decay
        self.t += 1
        self.m *= self.beta1
        self.m += (1 - self.beta1) * grad
        self.s *= self.beta2
        self.s += (1 - self.beta2) * grad**2
        if self.t % 128 == 0:  # left to decay, m turns subnormal, which slows some CPUs
            self.m *= np.abs(self.m) > 1e-30
        c1, c2 = 1 - self.beta1**self.t, 1 - self.beta2**self.t
        rate, eps = lr * c2**0.5 / c1, self.eps * c2**0.5  # both parts times √c₂
        step = rate * self.direction(grad)
        step /= np.sqrt(self.s) + eps
        params -= step

    def direction(self, grad: Array) -> Array:
        return self.m


class NAdam(Adam):
    """Adam with Nesterov's look-ahead: m is moved towards g once more before use."""

    def direction(self, grad: Array) -> Array:
        return self.beta1 * self.m + (1 - self.beta1) * grad


class Rprop(Optimizer):
    """A step size per parameter: ×1.2 while its gradient keeps its sign, else ×0.5.

    This is iRprop−, which also skips the update after a change of sign. `lr` is the
    first step size. Signs are too noisy in small batches, so use the full batch.
    """

    def start(self, params: Array) -> None:
        self.gain, self.sign = np.ones_like(params), np.zeros_like(params)

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        agreement = self.sign * np.sign(grad)
        self.gain[agreement > 0] *= 1.2
        self.gain[agreement < 0] *= 0.5
        np.clip(self.gain, 1e-6 / self.lr, 50 / self.lr, out=self.gain)
        self.sign = np.sign(grad) * (agreement >= 0)
        params -= lr * self.gain * self.sign


def _fraction(what: str, value: float) -> float:
    if not 0 <= value < 1:
        raise ValueError(f"{what} must be at least 0 and below 1, not {value!r}.")
    return value


OPTIMIZERS = {
    "sgd": SGD,
    "momentum": Momentum,
    "rmsprop": RMSProp,
    "adam": Adam,
    "nadam": NAdam,
    "rprop": Rprop,
}
