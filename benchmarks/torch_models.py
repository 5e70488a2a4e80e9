"""A PyTorch network with the same layers and weights as one of ours."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from melonnet import core


class LastState(nn.RNN):
    def forward(self, x: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        return super().forward(x)[1][0]


def as_torch(layer: core.Layer, arrays: dict) -> list[np.ndarray]:
    """Parameters or gradients, in PyTorch's order, layout and sign."""
    if isinstance(layer, core.Elman):
        return [arrays["v"].T, arrays["u"].T, -arrays["gamma"].ravel()]
    if not arrays:
        return []
    w = arrays["gain"].ravel() if isinstance(layer, core.BatchNorm) else arrays["w"]
    return [w.T if isinstance(layer, core.Dense) else w, -arrays["theta"].ravel()]


def trainable(model: nn.Module) -> list[nn.Parameter]:
    return [p for p in model.parameters() if p.requires_grad]


def same_model(net: core.Network) -> nn.Sequential:
    modules: list[nn.Module] = []
    pad, dtype = 0, torch.from_numpy(net.params).dtype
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
                norm = nn.BatchNorm2d(layer.shapes["gain"][0], dtype=dtype)
                norm.running_mean[:] = torch.from_numpy(layer.mean.ravel())
                norm.running_var[:] = torch.from_numpy(layer.sigma.ravel() ** 2 - 1e-5)
                modules.append(norm)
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
    model = nn.Sequential(*modules).to(dtype)
    ours = [a for layer in net.layers for a in as_torch(layer, layer.params)]
    for p, a in zip(trainable(model), ours, strict=True):
        p.data.copy_(torch.from_numpy(a))
    return model


def has_images(net: core.Network) -> bool:
    return isinstance(net.layers[0], core.Images)


def tensor(x: np.ndarray, net: core.Network) -> torch.Tensor:
    return torch.from_numpy(x[:, None] if has_images(net) else x)


def tuned_model(net: core.Network) -> nn.Sequential:
    model = same_model(net)
    return model.to(memory_format=torch.channels_last) if has_images(net) else model


def for_prediction(model: nn.Sequential) -> nn.Sequential:
    """Batch normalisation merged into the convolutions, as melonnet does."""
    modules: list[nn.Module] = []
    for module in model.eval():
        if isinstance(module, nn.BatchNorm2d):
            assert module.weight.min() > 0  # or it could not pass the pooling
            i = -1 if isinstance(modules[-1], nn.Conv2d) else -2
            modules[i] = nn.utils.fuse_conv_bn_eval(modules[i], module)
            modules[i].to(memory_format=torch.channels_last)
        else:
            modules.append(module)
    return nn.Sequential(*modules)


def fit(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    x: torch.Tensor,
    y: torch.Tensor,
    batches: Iterable[torch.Tensor],
    smoothing: float = 0.0,
) -> None:
    model.train()
    for rows in batches:
        optimizer.zero_grad()
        scores = model(x.index_select(0, rows))
        cross_entropy(scores, y[rows], label_smoothing=smoothing).backward()
        optimizer.step()


@torch.inference_mode()
def predict(model: nn.Module, x: torch.Tensor, batch: int) -> np.ndarray:
    model.eval()
    return torch.cat([model(part).softmax(1) for part in x.split(batch)]).numpy()
