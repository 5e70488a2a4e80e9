"""Training or running one network with Adam, here and in PyTorch."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.case import Run, Side
from melonnet import core

Build = Callable[[], core.Network]
Data = Callable[[], tuple[np.ndarray, np.ndarray]]
LR = 0.001


def accuracy(outputs: np.ndarray, y: np.ndarray) -> str:
    return f"{np.mean(np.asarray(outputs).argmax(1) == y):.1%} right"


def ours(build: Build, data: Data, batch: int, epochs: int) -> Run:
    """With no epochs, the work is to predict."""
    (x, y), start = data(), build()

    def fit() -> Callable[[], str]:
        net, targets = start.copy(), np.eye(10, dtype=x.dtype)[y]
        options = {"epochs": epochs, "batch_size": batch, "seed": 0, "progress": False}
        core.train(net, x, targets, core.Adam(LR), **options)
        return lambda: accuracy(net.predict(x[:2000]), y[:2000])

    return fit if epochs else lambda: partial(accuracy, start.predict(x), y)


def pytorch(
    build: Build,
    data: Data,
    batch: int,
    epochs: int,
    *,
    threads: int | None = None,
    tuned: bool = True,
) -> Run:
    import copy

    import torch

    from benchmarks import torch_models as models

    torch.set_num_threads(threads or torch.get_num_threads())
    (x, labels), net = data(), build()
    inputs, y = models.tensor(x, net), torch.from_numpy(labels)
    start = models.tuned_model(net) if tuned else models.same_model(net)
    if tuned and not epochs:
        start = models.for_prediction(start)

    def fit() -> Callable[[], str]:
        model = copy.deepcopy(start)
        optimizer = torch.optim.Adam(model.parameters(), LR, fused=tuned)
        for _ in range(epochs):
            models.fit(model, optimizer, inputs, y, torch.randperm(len(y)).split(batch))
        return lambda: accuracy(
            models.predict(model, inputs[:2000], 500), labels[:2000]
        )

    def predict() -> Callable[[], str]:
        return partial(accuracy, models.predict(start, inputs, batch), labels)

    return fit if epochs else predict


def fused_pytorch(*work: object) -> dict[str, Side]:
    """For small networks, PyTorch is sometimes faster on one thread."""
    return {
        "PyTorch, fused Adam": partial(pytorch, *work),
        "PyTorch, fused Adam, 1 thread": partial(pytorch, *work, threads=1),
    }
