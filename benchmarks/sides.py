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

    from benchmarks.twins import tensor, twin

    torch.set_num_threads(threads or torch.get_num_threads())
    (x, labels), net = data(), build()
    inputs, y, start = tensor(x, net), torch.from_numpy(labels), twin(net)
    if tuned and net.heavy:
        start = start.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def predict(model: torch.nn.Module, rows: int | None = None) -> torch.Tensor:
        model.eval()
        return torch.cat(
            [model(part).softmax(1) for part in inputs[:rows].split(batch)]
        )

    def fit() -> Callable[[], str]:
        model = copy.deepcopy(start)
        optimizer = torch.optim.Adam(model.parameters(), LR, fused=tuned)
        for _ in range(epochs):
            for rows in torch.randperm(len(y)).split(batch):
                optimizer.zero_grad()
                scores = model(inputs.index_select(0, rows))
                torch.nn.functional.cross_entropy(scores, y[rows]).backward()
                optimizer.step()
        return lambda: accuracy(predict(model, 2000), labels[:2000])

    return fit if epochs else lambda: partial(accuracy, predict(start), labels)


def fused_pytorch(*work: object) -> dict[str, Side]:
    """For small networks, PyTorch is sometimes faster on one thread."""
    return {
        "PyTorch, fused Adam": partial(pytorch, *work),
        "PyTorch, fused Adam, 1 thread": partial(pytorch, *work, threads=1),
    }
