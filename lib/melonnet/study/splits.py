"""A classification problem, and fair ways to split it into training and test rows.

Splits are stacked along the replica axis, so one call of `train` runs them all.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from melonnet.core import Network
from melonnet.core.layer import Array

HELD_OUT = 0.3  # of each class


@dataclass(frozen=True)
class Splits:
    """Training and test sets, each of shape (splits, rows, ...)."""

    x: Array
    y: Array
    x_test: Array
    y_test: Array

    @classmethod
    def of(cls, x: Array, y: Array, pairs: Iterable[tuple[Array, Array]]) -> Self:
        """One split for each pair of training and test row numbers."""
        seen, unseen = map(np.array, zip(*pairs, strict=True))
        return cls(x[seen], y[seen], x[unseen], y[unseen])

    def __len__(self) -> int:
        return len(self.x)

    def repeat(self, times: int) -> Self:
        """All the splits `times` over, in the order of `Network.repeat`."""
        return type(self)(*(np.concatenate([a] * times) for a in vars(self).values()))

    def standardised(self) -> Self:
        """Missing numbers filled and inputs scaled, from each split's training rows."""
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        prepare = make_pipeline(fill, StandardScaler())
        x, x_test = np.empty(self.x.shape), np.empty(self.x_test.shape)
        for i in range(len(self)):
            x[i] = prepare.fit_transform(self.x[i])
            x_test[i] = prepare.transform(self.x_test[i])
            x_test[i][:, ~x[i].any(axis=0)] = 0  # training taught nothing about these
        return type(self)(x, self.y, x_test, self.y_test)

    def outputs(self, net: Network) -> Array:
        """What each replica says about its own test rows; NaN if it has diverged."""
        with np.errstate(all="ignore"):
            return net.loss.output(net.forward(self.x_test))

    def outputs_of(self, model: Any) -> Array:
        """The same for a scikit-learn model of two classes, fitted to each split."""
        sets = zip(self.x, self.y[..., 0], self.x_test, strict=True)
        return np.array([model.fit(x, y).predict_proba(t)[:, 1:] for x, y, t in sets])

    def error(self, outputs: Array) -> Array:
        """E of (5.16) on each split's test rows."""
        return np.sum((outputs - self.y_test) ** 2, axis=-1).mean(axis=-1) / 2

    def accuracy(self, outputs: Array) -> Array:
        """The share of each split's test rows that these outputs classify correctly."""
        right = _classes(outputs) == _classes(self.y_test)
        return np.mean(right & np.isfinite(outputs).all(axis=-1), axis=-1)


def _classes(outputs: Array) -> Array:
    return outputs.argmax(axis=-1) if outputs.shape[-1] > 1 else outputs[..., 0] > 0.5


@dataclass(frozen=True)
class Problem:
    """A classification table, and the training error to reach on it."""

    name: str
    x: Array  # unscaled, with NaN for a missing number
    labels: Array
    goal: float

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    def holdout(self, runs: int, seed: int) -> Splits:
        """Standardised random splits, with one output for each class.

        The classes keep their proportions, and a class of one row is never held out.
        """
        rng, rows = np.random.default_rng(seed), np.arange(len(self.x))
        groups = [rows[self.labels == label] for label in range(self.classes)]
        pairs = []
        for _run in range(runs):
            parts = [rng.permutation(g)[: round(HELD_OUT * len(g))] for g in groups]
            unseen = np.concatenate(parts)
            pairs.append((np.setdiff1d(rows, unseen), unseen))
        y = np.eye(self.classes)[self.labels]
        return Splits.of(self.x, y, pairs).standardised()
