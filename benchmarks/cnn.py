"""Convolutional networks beside PyTorch."""

from functools import partial

import numpy as np

from benchmarks import sides
from benchmarks.case import Case
from melonnet import core
from melonnet.core import Conv, Dense, Flatten, Images, MaxPool, ReLU
from melonnet.data.datasets import mnist
from melonnet.exercises.ex5_10 import networks


def lenet(dtype: type = np.float32) -> core.Network:
    return networks.network(networks.lenet(), 0, dtype)


def improved(dtype: type = np.float32) -> core.Network:
    return networks.network(networks.improved(), 0, dtype)


def small_kernels() -> core.Network:
    maps = [Conv(1, 12, 3, 2), ReLU(), Conv(12, 20, 3), MaxPool(), ReLU()]
    return networks.network([Images(28, 28), *maps, Flatten(), Dense(500, 10)], 0)


def case(name: str, build: sides.Build, batch: int, epochs: int) -> Case:
    """PyTorch predicts in chunks, and gets the better of two sizes."""
    pytorch = partial(sides.pytorch, build, partial(mnist, "test"))
    peers = {
        "PyTorch, default": partial(pytorch, batch, epochs, tuned=False),
        "PyTorch, channels-last, fused Adam": partial(pytorch, batch, epochs),
    }
    if not epochs:
        peers["PyTorch, channels-last, chunks of 128"] = partial(pytorch, 128, epochs)
    ours = partial(sides.ours, build, partial(mnist, "test"), batch, epochs)
    return Case(name, 2, ours, peers)


CASES = [
    case("CNN, LeNet, training", lenet, 64, 1),
    case("CNN, LeNet, prediction", lenet, 500, 0),
    case("CNN, improved net, training", improved, 64, 1),
    case("CNN, improved net, prediction", improved, 500, 0),
    case("CNN, 3x3 kernels, batch 100, training", small_kernels, 100, 1),
]
