"""The three networks of exercise 5.10. The benchmark times these same designs."""

import numpy as np
from numpy.typing import DTypeLike

from melonnet.core import (
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    Images,
    Layer,
    Network,
    ReLU,
    SoftmaxCrossEntropy,
)


def network(layers: list[Layer], seed: int, dtype: DTypeLike = np.float32) -> Network:
    return Network(layers, SoftmaxCrossEntropy(), init="he", seed=seed, dtype=dtype)


def dense(classes: int = 10) -> list[Layer]:
    return [Images(28, 28), Flatten(), Dense(784, 256), ReLU(), Dense(256, classes)]


def lenet(classes: int = 10) -> list[Layer]:
    return [
        Images(28, 28, pad=2),
        *[Conv(1, 6, 5, pool=2), ReLU()],  # 6 maps of 14×14
        *[Conv(6, 16, 5, pool=2), ReLU(), Flatten()],  # 16 maps of 5×5
        *[Dense(400, 120), ReLU(), Dense(120, 84), ReLU(), Dense(84, classes)],
    ]


def improved(width: int = 16, classes: int = 10) -> list[Layer]:
    a, b, c = width, 2 * width, 3 * width
    return [
        Images(28, 28),
        *[Conv(1, a, 5, pool=2), BatchNorm(a), ReLU()],  # maps of 12×12
        *[Conv(a, b, 3), BatchNorm(b), ReLU()],  # 10×10
        *[Conv(b, c, 3, pool=2), BatchNorm(c), ReLU()],  # 4×4
        *[Conv(c, 128, 4), BatchNorm(128), ReLU()],  # 1×1
        *[Flatten(), Dense(128, classes)],
    ]
