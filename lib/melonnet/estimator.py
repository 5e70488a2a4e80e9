"""The core behind scikit-learn's classifier interface."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from melonnet.core import mlp, train
from melonnet.core.checks import choose, count
from melonnet.core.layer import Array
from melonnet.core.optimizers import OPTIMIZERS

FLOATS = [np.float64, np.float32]  # float32 data trains in float32, which is faster


def _scaling(x: Array) -> tuple[Array, Array]:
    """Each input's mean, and its standard deviation or else its range.

    The range is for an input that is often at its least value, such as a pixel. One
    that is nearly always blank has a tiny deviation, which would magnify its noise.
    An input that never varies says nothing, and becomes 0.
    """
    least, moments = x.min(axis=0), StandardScaler().fit(x)
    often_least = np.mean(x == least, axis=0) > 0.1
    spread = np.where(often_least, x.max(axis=0) - least, moments.scale_)
    spread = np.where(spread > 0, spread, np.inf)
    return moments.mean_.astype(x.dtype), spread.astype(x.dtype)


def _scaled(x: Array, scaling: tuple[Array, Array] | None) -> Array:
    return x if scaling is None else (x - scaling[0]) / scaling[1]


class BPClassifier(ClassifierMixin, BaseEstimator):
    """A feed-forward network trained by backpropagation.

    hidden        units in the hidden layer, or a tuple with one number per layer
    activation    "relu", "sigmoid", "tanh" or "identity"
    loss          "cross_entropy", or "squared": the book's (5.4) on sigmoid outputs
    init          "xavier", "he", "book" (0 to 1) or "centred" (±0.5)
    optimizer     "adam", "sgd", "momentum", "rmsprop", "nadam" or "rprop"
    lr            the learning rate η
    batch_size    1 is standard BP; None, the whole set, is accumulated BP
    epochs        passes over the data
    random_state  the seed of the starting weights and the shuffling
    verbose       whether a long fit shows a progress bar
    standardise   whether to centre and scale each input, by the training rows

    After `fit`, `loss_curve_` has each epoch's error and `network_` the network,
    which takes (X − mean) / spread for `mean, spread = scaling_`.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = (100,),
        activation: str = "relu",
        loss: str = "cross_entropy",
        init: str = "xavier",
        optimizer: str = "adam",
        lr: float = 0.003,
        batch_size: int | None = 64,
        epochs: int = 100,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        verbose: bool = False,
        standardise: bool = True,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.loss = loss
        self.init = init
        self.optimizer = optimizer
        self.lr = lr
        self.batch_size = batch_size
        self.epochs = epochs
        self.random_state = random_state
        self.verbose = verbose
        self.standardise = standardise

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        optimizer = choose("optimizer", self.optimizer, OPTIMIZERS)(self.lr)
        x, y = validate_data(self, X, y, dtype=FLOATS, order="C")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(
                f"y has only one class, {classes[0]}; it needs two or more."
            )
        # Two classes need one output, as in the book; more need one each.
        targets = codes[:, None] == np.arange(len(classes) == 2, len(classes))
        rng = np.random.default_rng(self.random_state)
        hidden = [count("hidden", size) for size in np.atleast_1d(self.hidden).tolist()]
        sizes = [x.shape[1], *hidden, targets.shape[1]]
        net = mlp(
            sizes, self.activation, self.loss, init=self.init, seed=rng, dtype=x.dtype
        )
        scaling = _scaling(x) if self.standardise else None
        history = train(
            net,
            _scaled(x, scaling),
            targets,
            optimizer,
            epochs=self.epochs,
            batch_size=self.batch_size,
            seed=rng,
            progress=self.verbose,
        )
        self.classes_, self.network_, self.scaling_ = classes, net, scaling
        self.loss_curve_ = history.loss.tolist()
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """One column for each of `classes_`. Sigmoid outputs are scaled to add to 1."""
        check_is_fitted(self, "network_")
        x = validate_data(self, X, dtype=FLOATS, reset=False)
        outputs = self.network_.predict(_scaled(x, self.scaling_))
        if outputs.shape[1] == 1:
            return np.hstack([1 - outputs, outputs])
        outputs = outputs + np.finfo(outputs.dtype).tiny  # all may have saturated to 0
        return outputs / outputs.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
