"""The book's four arrays of weights and thresholds, in and out of a library network."""

from collections.abc import Sequence

import numpy as np

from melonnet.core import Network, mlp
from melonnet.core.layer import Array

NAMES = ("v", "gamma", "w", "theta")


def network(weights: Sequence[Array], activation: str = "sigmoid") -> Network:
    """With a leading axis on all four arrays, it has one replica for each entry."""
    v, gamma, _w, theta = weights
    flat = [np.reshape(p, (*gamma.shape[:-1], -1)) for p in weights]
    net = mlp([*v.shape[-2:], theta.shape[-1]], activation)
    return net.with_params(np.concatenate(flat, axis=-1))


def unpacked(net: Network) -> tuple:
    first, second = net.layers[0].params, net.layers[-1].params
    return first["w"], first["theta"][0], second["w"], second["theta"][0]
