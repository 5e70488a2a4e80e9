"""Checking the data that a network is given, once for each call."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core.checks import count, finite
from melonnet.core.layer import Array
from melonnet.core.losses import (
    BinaryCrossEntropy,
    Loss,
    SoftmaxCrossEntropy,
    SquaredError,
)
from melonnet.core.optimizers import Optimizer
from melonnet.core.stand_ins import sample_axis, take, trial

if TYPE_CHECKING:
    from melonnet.core.network import Network


def samples(net: "Network", x: ArrayLike) -> Array:
    """x as an array: one set of samples, or one for each replica."""
    x = finite("X", x, net.params.dtype)
    sample, axis = net.layers[0].input_shape, sample_axis(net, x)
    fits = zip(sample[::-1], x.shape[::-1], strict=False)
    if not (
        axis >= 0
        and x.shape[:axis] in ((), net.replica_shape)
        and all(wanted in (None, found) for wanted, found in fits)
    ):
        wanted = ", ".join(str(size or "steps") for size in sample)
        raise ValueError(f"X has shape {x.shape}; expected (samples, {wanted}).")
    return x


def examples(net: "Network", x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """The samples, and targets that match them and that the network could reach."""
    x, y = samples(net, x), finite("Y", y, net.params.dtype)
    one = trial(net, take(net, x, slice(2)))
    wanted = (
        x.shape[: sample_axis(net, x) + 1] + one.shape[len(net.replica_shape) + 1 :]
    )
    if (*y.shape, 1) == wanted:
        y = y[..., None]
    if y.shape != wanted:
        raise ValueError(f"Y has shape {y.shape}; expected {wanted}.")
    _check_targets(net.loss, y)
    return x, y


def for_training(
    net: "Network",
    x: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer,
    epochs: int,
    tradeoff: float,
) -> tuple[Array, Array]:
    count("epochs", epochs)
    if not 0 < tradeoff <= 1:
        raise ValueError(f"tradeoff must be above 0 and at most 1, not {tradeoff!r}.")
    if np.ndim(optimizer.lr) and np.shape(optimizer.lr)[:1] != net.replica_shape:
        raise ValueError("lr must be one number, or one for each replica.")
    return examples(net, x, y)


def _check_targets(loss: Loss, y: Array) -> None:
    least, most = y.min(), y.max()
    if isinstance(loss, SquaredError):
        low, high = loss.activation.bounds
        if least < low - 1e-6 or most > high + 1e-6:
            raise ValueError(
                f"The targets run from {least:g} to {most:g}, but a "
                f"{type(loss.activation).__name__} output stays between {low} and "
                f'{high}. Scale the targets, or use the loss SquaredError("identity").'
            )
    elif isinstance(loss, BinaryCrossEntropy) and (least < 0 or most > 1):
        raise ValueError("Cross-entropy needs targets between 0 and 1.")
    elif isinstance(loss, SoftmaxCrossEntropy) and (
        y.shape[-1] < 2 or least < 0 or np.abs(y.sum(-1) - 1).max() > 1e-4
    ):
        raise ValueError("Softmax needs one-hot targets: rows that add up to 1.")
