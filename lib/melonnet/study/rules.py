"""Training with a rule that was written for one network and may watch the error."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from melonnet.core import Optimizer, SquaredError
from melonnet.core.layer import Array


class Rule(Protocol):
    def step(self, w: Array, grad: Array, error: float) -> Array:
        """The next parameters, given a batch's gradient and error at these ones."""


class WatchedError(SquaredError):
    """The book's error, which remembers the batch of its latest gradient."""

    def gradient(self, z: Array, y: Array) -> Array:
        self._batch = z, y
        return super().gradient(z, y)

    def latest(self) -> Array:
        """Each replica's mean error on that batch."""
        return self.terms(*self._batch).sum(axis=-1).mean(axis=-1)


class OneRuleEach(Optimizer):
    """Gives each replica to a rule of its own, so that no run can affect another."""

    def __init__(self, rules: Sequence[Rule], loss: WatchedError) -> None:
        super().__init__(1.0)
        self.rules, self.loss = rules, loss

    def step(self, params: Array, grad: Array, lr: Any) -> None:
        # Copies, because a rule may keep what it is given until its next step.
        runs = zip(
            self.rules, params.copy(), grad.copy(), self.loss.latest(), strict=True
        )
        params[...] = [rule.step(w, g, error) for rule, w, g, error in runs]


def steps_of(optimizer: Optimizer, grads: Array) -> Array:
    """The step that a library optimizer takes for each row of `grads`, in turn."""
    params = np.zeros(grads.shape[1])
    optimizer.start(params)
    path = [params.copy()]
    for grad in grads:
        optimizer.step(params, grad, optimizer.lr)
        path.append(params.copy())
    return np.diff(path, axis=0)
