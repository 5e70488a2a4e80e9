"""The book's network in one call."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from melonnet.core.activations import ACTIVATIONS
from melonnet.core.checks import choose
from melonnet.core.dense import Dense
from melonnet.core.layer import Seed
from melonnet.core.losses import (
    BinaryCrossEntropy,
    Loss,
    SoftmaxCrossEntropy,
    SquaredError,
)
from melonnet.core.network import Network


def mlp(
    sizes: Sequence[int],
    activation: str = "sigmoid",
    loss: str | Loss = "squared",
    *,
    init: str = "xavier",
    seed: Seed = None,
    replicas: int | None = None,
    dtype: DTypeLike = np.float64,
) -> Network:
    """Dense layers of any depth. `mlp([d, q, l])` is the book's figure 5.7."""
    if len(sizes) < 2:
        raise ValueError("sizes needs at least the numbers of inputs and outputs.")
    hidden = choose("activation", activation, ACTIVATIONS)
    layers = [x for a, b in pairwise(sizes) for x in (Dense(a, b), hidden())][:-1]
    if not isinstance(loss, Loss):
        entropy = BinaryCrossEntropy if sizes[-1] == 1 else SoftmaxCrossEntropy
        loss = choose(
            "loss", loss, {"squared": SquaredError, "cross_entropy": entropy}
        )()
    return Network(layers, loss, init=init, seed=seed, replicas=replicas, dtype=dtype)
