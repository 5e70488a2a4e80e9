"""Both sides do the same work, in the very calls that are timed."""

import numpy as np
import torch
from threadpoolctl import threadpool_info

from benchmarks import cnn, elman, sides
from benchmarks import torch_models as models
from melonnet import core
from melonnet.core import passes

ROWS, BATCH, TOLERANCE = 192, 64, 1e-9


def gap(net: core.Network, shape: tuple[int, ...]) -> float:
    """The largest difference in parameters after three steps of Adam, or in outputs."""
    rng = np.random.default_rng(0)
    net.params += rng.normal(0, 0.01, net.params.shape)  # thresholds start at 0
    x, y = rng.random((ROWS, *shape)), rng.integers(10, size=ROWS)
    model, inputs = models.tuned_model(net), models.tensor(x, net)
    optimizer = torch.optim.Adam(model.parameters(), sides.LR)
    batches = torch.arange(ROWS).split(BATCH)
    models.fit(model, optimizer, inputs, torch.from_numpy(y), batches)
    options = {"epochs": 1, "batch_size": BATCH, "sampling": "in_order"}
    core.train(net, x, np.eye(10)[y], core.Adam(sides.LR), **options)
    ours = [a for layer in net.layers for a in models.as_torch(layer, layer.params)]
    pairs = zip(models.trainable(model), ours, strict=True)
    gaps = [np.abs(p.detach().numpy() - a).max() for p, a in pairs]
    trained = models.for_prediction(models.tuned_model(net))
    outputs = models.predict(trained, inputs, BATCH)
    return float(np.max([*gaps, np.abs(outputs - net.predict(x)).max()]))


def check() -> str:
    passes.IMAGES, passes.UPDATES = 0, -np.inf  # the cores share even three batches
    kernels = {pool.get("architecture") for pool in threadpool_info()} - {None}
    lines = [
        f"BLAS kernels: {', '.join(kernels) or 'unknown'}. "
        f"PyTorch: {torch.backends.cpu.get_cpu_capability()}, "
        f"{torch.get_num_threads()} threads."
    ]
    if kernels == {"Haswell"} and torch.backends.cpu.get_cpu_capability() == "AVX512":
        lines.append("Only our side is held to AVX2. See docs/performance.md.")
    for name, net, shape in [
        ("dense", core.mlp([784, 128, 10], "relu", "cross_entropy", seed=0), (784,)),
        ("Elman", elman.network(8, 32, np.float64), (20, 8)),
        ("LeNet", cnn.lenet(np.float64), (28, 28)),
        ("improved net", cnn.improved(np.float64), (28, 28)),
    ]:
        if not (found := gap(net, shape)) < TOLERANCE:
            raise SystemExit(f"The {name} differs from PyTorch's by {found:.0e}.")
        lines.append(f"{name}: training and prediction within {found:.0e} of PyTorch's")
    return "\n".join(lines)
