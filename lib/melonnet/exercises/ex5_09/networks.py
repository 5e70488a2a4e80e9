"""The library's networks, as exercise 5.9 uses them."""

from collections.abc import Sequence

import numpy as np

from melonnet.core import Adam, Elman, Network, PerStep, SquaredError, train
from melonnet.core.layer import Array


def library_updates(
    params: Sequence[Array], x: Array, y: Array, truncated: bool = False
) -> list[Array]:
    """Δv, Δu, Δγ, Δw and Δθ for one sequence, with η = 1."""
    (d, q), l = params[0].shape, y.shape[1]
    layers = [Elman(d, q, every_step=True, truncated=truncated), PerStep(q, l)]
    net = Network(layers, SquaredError()).with_params(np.concatenate(params, axis=None))
    net.gradient([x], [y])
    return [-grad for layer in net.layers for grad in layer.grads.values()]


def train_at_best_rate(
    nets: Network, x: Array, y: Array, rates: Sequence[float], epochs: int, seed: int
) -> tuple[Network, Array]:
    """Train each run with Adam at every rate, and keep its lowest training error.

    `x` and `y` hold one training set for each run. Returns the networks that were
    kept, and their errors, of shape (epochs, runs).
    """
    runs, copies = len(x), nets.repeat(len(rates))
    x, y = (np.concatenate([data] * len(rates)) for data in (x, y))
    adam = Adam(np.repeat(rates, runs))
    errors = train(
        copies, x, y, adam, epochs=epochs, batch_size=32, seed=seed, progress=False
    ).loss
    kept = np.arange(runs) + runs * errors[-1].reshape(-1, runs).argmin(axis=0)
    return copies.select(kept), errors[:, kept]
