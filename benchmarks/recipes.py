"""The time to 99.0% on MNIST, beside PyTorch on our recipe and on its own."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from benchmarks.case import Case, Run
from melonnet import core
from melonnet.core import BatchNorm, Conv, Dense, Flatten, Images, ReLU
from melonnet.data.datasets import mnist
from melonnet.exercises.ex5_10 import networks

Predict = Callable[[np.ndarray], np.ndarray]
RATE = 0.008


def sprinter(seed: int) -> core.Network:
    """Chosen to pass 99% on held-out training images, with a margin, in one epoch."""
    layers = [
        Images(28, 28),
        *[Conv(1, 12, 5, pool=2), BatchNorm(12), ReLU()],
        *[Conv(12, 32, 3, pool=2), BatchNorm(32), ReLU()],
        *[Conv(32, 128, 5), BatchNorm(128), ReLU()],
    ]
    return networks.network([*layers, Flatten(), Dense(128, 10)], seed)


def our_recipe(x: np.ndarray, y: np.ndarray, seed: int) -> Iterator[Predict]:
    """An epoch at a time, each with warm-up, decay and smoothed labels."""
    rng = np.random.default_rng(seed)
    net, targets = sprinter(seed), 0.9 * np.eye(10)[y] + 0.01
    options = {"epochs": 1, "batch_size": 64, "seed": rng, "progress": False}
    while True:
        core.train(
            net, x, targets, core.Adam(RATE), schedule=core.warmup_decay(), **options
        )
        yield net.predict


def our_recipe_in_pytorch(x: np.ndarray, y: np.ndarray, seed: int) -> Iterator[Predict]:
    import torch

    from benchmarks import torch_models as models

    def scheduled(optimizer: torch.optim.Optimizer) -> Iterator[torch.Tensor]:
        batches = torch.randperm(len(y)).split(64)
        for i, rows in enumerate(batches):
            optimizer.param_groups[0]["lr"] = RATE * ramp((i + 0.5) / len(batches), 1)
            yield rows

    torch.manual_seed(seed)
    net, ramp = sprinter(seed), core.warmup_decay()
    model, inputs = models.tuned_model(net), models.tensor(x, net)
    while True:
        optimizer = torch.optim.Adam(model.parameters(), RATE, fused=True)
        batches = scheduled(optimizer)
        models.fit(model, optimizer, inputs, torch.from_numpy(y), batches, 0.1)
        yield lambda images: models.predict(model, models.tensor(images, net), 250)


def example_recipe(x: np.ndarray, y: np.ndarray, seed: int) -> Iterator[Predict]:
    """The network and recipe of PyTorch's MNIST example, an epoch at a time."""
    import torch
    from torch import nn

    from benchmarks import torch_models as models

    def standard(images: np.ndarray) -> torch.Tensor:
        return torch.from_numpy((images[:, None] - 0.1307) / 0.3081)

    torch.manual_seed(seed)
    maps = [nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU()]
    middle = [nn.MaxPool2d(2), nn.Dropout(0.25), nn.Flatten(), nn.Linear(9216, 128)]
    model = nn.Sequential(
        *maps, *middle, nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 10)
    ).to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adadelta(model.parameters(), lr=1.0)
    inputs, labels = standard(x), torch.from_numpy(y)
    while True:
        models.fit(model, optimizer, inputs, labels, torch.randperm(len(y)).split(64))
        optimizer.param_groups[0]["lr"] *= 0.7
        yield lambda images: models.predict(model, standard(images), 250)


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
    name: str, target: int, peer: str, recipe: Callable[..., Iterator[Predict]]
) -> Case:
    ours, peers = partial(time_to_99, our_recipe), {peer: partial(time_to_99, recipe)}
    return Case(f"time to 99.0%, {name}", target, ours, peers, 3, warm_up=False)


CASES = [
    case(
        "both sides on our network and recipe",
        2,
        "PyTorch, channels-last, fused Adam",
        our_recipe_in_pytorch,
    ),
    case(
        "each side with its own network and recipe",
        25,
        "PyTorch's MNIST example",
        example_recipe,
    ),
]
