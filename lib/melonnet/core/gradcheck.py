"""Checking backpropagation against finite differences."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core import inputs
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.prediction import mean_error


def numerical_gradient(f: Callable[[], ArrayLike], v: Array, h: float = 1e-6) -> Array:
    """(f(v + h) − f(v − h)) / 2h for each entry of v, which f reads in place."""
    if v.dtype != np.float64:
        raise ValueError(f"Finite differences need float64, not {v.dtype}.")
    grad = np.empty_like(v)
    for i in np.ndindex(v.shape):
        kept = v[i]
        try:
            v[i] = kept + h
            above = np.sum(f())
            v[i] = kept - h
            grad[i] = (above - np.sum(f())) / (2 * h)
        finally:
            v[i] = kept
    return grad


def gradient_error(net: Network, x: ArrayLike, y: ArrayLike, h: float = 1e-6) -> float:
    """The relative gap between BP's gradient and the numerical: under 1e-6 if right."""
    analytic = net.gradient(x, y)
    x, y = inputs.examples(net, x, y)
    numeric = numerical_gradient(
        lambda: mean_error(net, net.forward(x), y), net.params, h
    )
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / max(size, np.finfo(float).tiny))
