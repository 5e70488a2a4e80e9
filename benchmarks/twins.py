"""A PyTorch network with the same layers and weights as one of ours."""

import numpy as np
import torch
from torch import nn

from benchmarks import cnn, elman
from melonnet import core


class LastState(nn.RNN):
    def forward(self, x: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        return super().forward(x)[1][0]


def _as_torch(layer: core.Layer, arrays: dict) -> list[np.ndarray]:
    """Parameters or gradients, in PyTorch's order, layout and sign."""
    if isinstance(layer, core.Elman):
        return [arrays["v"].T, arrays["u"].T, -arrays["gamma"].ravel()]
    if not arrays:
        return []
    w = arrays["gain"].ravel() if isinstance(layer, core.BatchNorm) else arrays["w"]
    return [w.T if isinstance(layer, core.Dense) else w, -arrays["theta"].ravel()]


def _trainable(model: nn.Module) -> list[nn.Parameter]:
    return [p for p in model.parameters() if p.requires_grad]


def twin(net: core.Network) -> nn.Sequential:
    modules: list[nn.Module] = []
    pad = 0
    for layer in net.layers:
        match layer:
            case core.Images():
                pad = layer.pad
            case core.Conv():
                filters, channels, size, _ = layer.shapes["w"]
                modules.append(nn.Conv2d(channels, filters, size, padding=pad))
                modules += [nn.MaxPool2d(layer.pool)] * (layer.pool > 1)
                pad = 0
            case core.MaxPool():
                modules.append(nn.MaxPool2d(layer.size))
            case core.BatchNorm():
                modules.append(nn.BatchNorm2d(layer.shapes["gain"][0]))
            case core.Elman():
                rnn = LastState(*layer.shapes["v"], batch_first=True)
                rnn.bias_hh_l0.requires_grad_(False).zero_()  # the book has one γ
                modules.append(rnn)
            case core.Dense():
                modules.append(nn.Linear(*layer.shapes["w"]))
            case core.ReLU():
                modules.append(nn.ReLU(inplace=True))
            case _:
                modules.append(getattr(nn, type(layer).__name__)())
    model = nn.Sequential(*modules).to(torch.from_numpy(net.params).dtype)
    ours = [a for layer in net.layers for a in _as_torch(layer, layer.params)]
    for p, a in zip(_trainable(model), ours, strict=True):
        p.data.copy_(torch.from_numpy(a))
    return model


def tensor(x: np.ndarray, net: core.Network) -> torch.Tensor:
    images = isinstance(net.layers[0], core.Images)
    return torch.from_numpy(x[:, None] if images else x)


def check_agreement() -> str:
    """From the same weights and batch, both sides get the same loss and gradients."""
    rng, lines = np.random.default_rng(0), []
    for name, net, shape in [
        ("dense", core.mlp([784, 128, 10], "relu", "cross_entropy"), (784,)),
        ("Elman", elman.network(8, 32, np.float64), (20, 8)),
        ("LeNet", cnn.lenet(np.float64), (28, 28)),
        ("improved net", cnn.improved(np.float64), (28, 28)),
    ]:
        net.params += rng.normal(0, 0.01, net.params.shape)  # thresholds start at 0
        x, y, model = rng.random((16, *shape)), rng.integers(10, size=16), twin(net)
        loss = nn.functional.cross_entropy(model(tensor(x, net)), torch.from_numpy(y))
        loss.backward()
        net.gradient(x, np.eye(10)[y])
        ours = [a for layer in net.layers for a in _as_torch(layer, layer.grads)]
        pairs = zip(_trainable(model), ours, strict=True)
        gaps = [np.abs(p.grad.numpy() - a).max() for p, a in pairs]
        net.settle(x)
        gap = np.max([*gaps, abs(loss.item() - net.error(x, np.eye(10)[y]))])
        if not gap < 1e-10:
            raise SystemExit(f"The {name} differs from PyTorch's by {gap:.0e}.")
        lines.append(f"{name}: loss and gradients within {gap:.0e} of PyTorch's")
    return "\n".join(lines)
