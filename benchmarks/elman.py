"""The Elman network beside torch.nn.RNN, which has tanh units and no sigmoid."""

from functools import partial

import numpy as np

from benchmarks import sides
from benchmarks.case import Case
from melonnet import core


def network(inputs: int, hidden: int, dtype: type = np.float32) -> core.Network:
    layers = [core.Elman(inputs, hidden, "tanh"), core.Dense(hidden, 10)]
    return core.Network(layers, core.SoftmaxCrossEntropy(), seed=0, dtype=dtype)


def sequences(steps: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Noise, labelled by the signs of the last three steps."""
    x = np.random.default_rng(0).standard_normal((2000, steps, inputs), np.float32)
    return x, (x[:, -3:, 0] > 0) @ [1, 2, 4]


def case(name: str, target: int | None, steps: int, inputs: int, hidden: int) -> Case:
    work = partial(network, inputs, hidden), partial(sequences, steps, inputs), 32, 3
    return Case(name, target, partial(sides.ours, *work), sides.fused_pytorch(*work))


CASES = [
    case("Elman, 10 steps", 2, 10, 8, 32),
    case("Elman, 200 steps", 2, 200, 8, 32),
    case("Elman, 50 steps, 128 units", None, 50, 20, 128),
]
