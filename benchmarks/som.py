"""The self-organising map beside MiniSom: same start, schedules and updates."""

from collections.abc import Callable
from functools import partial

import numpy as np
from minisom import MiniSom
from sklearn.datasets import load_digits

from melonnet.core import SOM

# Trains a map, and returns a function that gives its quantisation error.
Run = Callable[[], Callable[[], float]]


def online(x: np.ndarray | None = None, side: int = 10) -> tuple[Run, Run]:
    """Five shuffled epochs; η falls from 0.5 to nothing."""
    x = load_digits().data / 16 if x is None else x
    epochs = 5
    steps = epochs * len(x)

    def ours() -> Callable[[], float]:
        som = SOM(side, side, x, seed=0)
        lr, sigma = _falling(0.5, 0, steps), _falling(side / 2, 1, steps)
        som.train_online(x, epochs=epochs, lr=lr, sigma=sigma, progress=False)
        return partial(som.quantisation_error, x)

    def peer() -> Callable[[], float]:
        som = new_peer(learning_rate=0.5, decay_function="linear_decay_to_zero")
        som.train(x, steps, random_order=True)
        return partial(som.quantization_error, x)

    new_peer = partial(_peer, SOM(side, side, x, seed=0))
    return ours, peer


def batch(x: np.ndarray | None = None, side: int = 10) -> tuple[Run, Run]:
    """Ten epochs. At a constant rate of 1, MiniSom's rule is the plain batch rule."""
    x = load_digits().data / 16 if x is None else x
    epochs = 10

    def ours() -> Callable[[], float]:
        som = SOM(side, side, x, seed=0)
        sigma = _falling(side / 2, 1, epochs)
        som.train_batch(x, epochs=epochs, sigma=sigma, progress=False)
        return partial(som.quantisation_error, x)

    def peer() -> Callable[[], float]:
        som = new_peer(decay_function=lambda rate, t, steps: 1.0)
        som.train_batch_offline(x, epochs)
        return partial(som.quantization_error, x)

    new_peer = partial(_peer, SOM(side, side, x, seed=0))
    return ours, peer


def _falling(first: float, limit: float, steps: int) -> tuple[float, float]:
    """The ends of MiniSom's linear decay, which stops one step short of its limit."""
    return first, limit + (first - limit) / steps


def _peer(start: SOM, **options: object) -> MiniSom:
    som = MiniSom(
        *start.shape,
        start.weights.shape[1],
        sigma=max(start.shape) / 2,
        sigma_decay_function="linear_decay_to_one",
        random_seed=0,
        **options,
    )
    som.get_weights()[...] = start.weights.reshape(*start.shape, -1)
    return som
