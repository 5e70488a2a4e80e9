"""The core behind scikit-learn's classifier interface."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from melonnet.core import mlp, train
from melonnet.core.checks import choose, count
from melonnet.core.layer import Array
from melonnet.core.optimizers import OPTIMIZERS

FLOATS = [np.float64, np.float32]  # float32 data trains in float32, which is faster


class BPClassifier(ClassifierMixin, BaseEstimator):
    """A feed-forward network trained by backpropagation. Scale the inputs first.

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

    After `fit`, `loss_curve_` has each epoch's error and `network_` the network.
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
        history = train(
            net,
            x,
            targets,
            optimizer,
            epochs=self.epochs,
            batch_size=self.batch_size,
            seed=rng,
            progress=self.verbose,
        )
        self.classes_, self.network_ = classes, net
        self.loss_curve_ = history.loss.tolist()
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """One column for each of `classes_`. Sigmoid outputs are scaled to add to 1."""
        check_is_fitted(self, "network_")
        x = validate_data(self, X, dtype=FLOATS, reset=False)
        outputs = self.network_.predict(x)
        if outputs.shape[1] == 1:
            return np.hstack([1 - outputs, outputs])
        outputs = outputs + np.finfo(outputs.dtype).tiny  # all may have saturated to 0
        return outputs / outputs.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
