"""Convolutional networks beside PyTorch."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from benchmarks import sides
from benchmarks.case import Case, Run
from melonnet import core
from melonnet.core import BatchNorm, Conv, Dense, Flatten, Images, MaxPool, ReLU
from melonnet.data.datasets import mnist

Predict = Callable[[np.ndarray], np.ndarray]


def network(layers: list, dtype: type = np.float32, seed: int = 0) -> core.Network:
    loss = core.SoftmaxCrossEntropy()
    return core.Network(layers, loss, init="he", seed=seed, dtype=dtype)


def lenet(dtype: type = np.float32) -> core.Network:
    """The book's figure 5.15, as in notebook 5.10."""
    maps = [Images(28, 28, 2), Conv(1, 6, 5, 2), ReLU(), Conv(6, 16, 5, 2), ReLU()]
    dense = [Dense(400, 120), ReLU(), Dense(120, 84), ReLU(), Dense(84, 10)]
    return network([*maps, Flatten(), *dense], dtype)


def sprinter(seed: int) -> core.Network:
    """Chosen to pass 99% on held-out training images, with a margin, in one epoch."""
    layers = [
        Images(28, 28),
        *[Conv(1, 12, 5, pool=2), BatchNorm(12), ReLU()],
        *[Conv(12, 32, 3, pool=2), BatchNorm(32), ReLU()],
        *[Conv(32, 128, 5), BatchNorm(128), ReLU()],
    ]
    return network([*layers, Flatten(), Dense(128, 10)], seed=seed)


def improved(dtype: type = np.float32) -> core.Network:
    """The improved network of notebook 5.10, at its default width."""
    layers = [
        Images(28, 28),
        *[Conv(1, 16, 5, pool=2), BatchNorm(16), ReLU()],
        *[Conv(16, 32, 3), BatchNorm(32), ReLU()],
        *[Conv(32, 48, 3), MaxPool(2), BatchNorm(48), ReLU()],
        *[Conv(48, 128, 4), BatchNorm(128), ReLU()],
    ]
    return network([*layers, Flatten(), Dense(128, 10)], dtype)


def small_kernels() -> core.Network:
    maps = [
        Images(28, 28),
        Conv(1, 12, 3, 2),
        ReLU(),
        Conv(12, 20, 3),
        MaxPool(),
        ReLU(),
    ]
    return network([*maps, Flatten(), Dense(500, 10)])


def our_recipe(x: np.ndarray, y: np.ndarray, seed: int) -> Iterator[Predict]:
    """An epoch at a time, each with warm-up, decay and smoothed labels."""
    rng = np.random.default_rng(seed)
    net, targets = sprinter(seed), 0.9 * np.eye(10)[y] + 0.01
    options = {"epochs": 1, "batch_size": 64, "seed": rng, "progress": False}
    while True:
        core.train(
            net, x, targets, core.Adam(0.008), schedule=core.warmup_decay(), **options
        )
        yield net.predict


def example_recipe(x: np.ndarray, y: np.ndarray, seed: int) -> Iterator[Predict]:
    """The network and recipe of PyTorch's MNIST example, an epoch at a time."""
    import torch
    from torch import nn

    def standard(images: np.ndarray) -> torch.Tensor:
        return torch.from_numpy((images[:, None] - 0.1307) / 0.3081)

    @torch.inference_mode()
    def predict(images: np.ndarray) -> np.ndarray:
        model.eval()
        return torch.cat([model(part) for part in standard(images).split(250)]).numpy()

    torch.manual_seed(seed)
    maps = [nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU()]
    middle = [nn.MaxPool2d(2), nn.Dropout(0.25), nn.Flatten(), nn.Linear(9216, 128)]
    model = nn.Sequential(
        *maps, *middle, nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)
    )
    optimizer = torch.optim.Adadelta(model.parameters(), lr=1.0)
    inputs, labels = standard(x), torch.from_numpy(y)
    while True:
        model.train()
        for rows in torch.randperm(len(y)).split(64):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(inputs[rows]), labels[rows]).backward()
            optimizer.step()
        optimizer.param_groups[0]["lr"] *= 0.7
        yield predict


def time_to_99(recipe: Callable[..., Iterator[Predict]]) -> Run:
    """Each round has a new seed. The clock stops while the test set is scored."""
    training, (x, y), seeds = mnist("train"), mnist("test"), count()
    scores = []

    def run() -> tuple[float, str]:
        stages, seconds = recipe(*training, next(seeds)), 0.0
        for _ in range(14):
            start = time.perf_counter()
            predict = next(stages)
            seconds += time.perf_counter() - start
            if (score := np.mean(predict(x).argmax(1) == y)) >= 0.99:
                scores.append(f"{score:.2%} at {seconds:.1f} s")
                return seconds, ", ".join(scores)
        raise SystemExit(f"{recipe.__name__} did not reach 99.0%.")

    return run


def case(
    name: str, target: int | None, build: sides.Build, batch: int, epochs: int
) -> Case:
    work = build, partial(mnist, "test"), batch, epochs
    peers = {
        "PyTorch, default": partial(sides.pytorch, *work, tuned=False),
        "PyTorch, channels-last, fused Adam": partial(sides.pytorch, *work),
    }
    return Case(name, target, partial(sides.ours, *work), peers)


CASES = [
    case("CNN, LeNet, training", 2, lenet, 64, 1),
    case("CNN, LeNet, prediction", 2, lenet, 500, 0),
    case("CNN, improved net, training", None, improved, 64, 1),
    case("CNN, improved net, prediction", None, improved, 500, 0),
    case("CNN, 3x3 kernels, batch 100, training", None, small_kernels, 100, 1),
    Case(
        "time to 99.0%, each side with its own network and recipe",
        25,
        partial(time_to_99, our_recipe),
        {"PyTorch's MNIST example": partial(time_to_99, example_recipe)},
        rounds=3,
        warm_up=False,
    ),
]
