"""Running a network outside training: in bounded memory, and rightly or not at all."""

from typing import TYPE_CHECKING

import numpy as np

from melonnet.core.images.conv import Conv
from melonnet.core.images.normalisation import BatchNorm
from melonnet.core.layer import Array, Layer
from melonnet.core.parallel.threads import spread
from melonnet.core.stand_ins import is_shareable, sample_axis, stand_in_for, take, turn

if TYPE_CHECKING:
    from melonnet.core.flat import FlatParameters
    from melonnet.core.network import Network

ROWS = 512  # predicted at a time
PIXELS = 96 * 28 * 28  # More fall out of the cache, and fewer make the threads queue
MEASURED = 1000  # samples from which batch normalisation takes its statistics


class Diverged(ArithmeticError):
    """Training blew up, so the weights mean nothing."""


def refuse_diverged(net: "FlatParameters") -> None:
    if net.diverged.any():
        rest = " Use net.select(~net.diverged) for the rest."
        advice = rest if net.replica_shape else ""
        raise Diverged(f"A network that has diverged cannot predict.{advice}")


def refuse_unsettled(net: "FlatParameters") -> None:
    """Batch normalisation's statistics hold only for the weights they came from."""
    norms = [layer for layer in net.layers if isinstance(layer, BatchNorm)]
    if not norms or net.replica_shape or net.diverged:
        return
    if net.settled_at is None:
        settled = all(layer.is_untrained() for layer in norms)
    else:
        settled = np.array_equal(net.settled_at, net.params)
    if not settled:
        raise ValueError(
            "This network's BatchNorm layers have no statistics for its present "
            "weights. Call net.settle(x) with the training images first."
        )


def settle(net: "Network", x: Array) -> None:
    if not any(isinstance(layer, BatchNorm) for layer in net.layers):
        return
    if len(x) > MEASURED:
        x = x[np.random.default_rng(0).choice(len(x), MEASURED, replace=False)]
    net.settled_at = np.empty(0)  # an interruption from here on leaves it unsettled
    chunks, done = _chunks(net, x), 0
    for i, layer in enumerate(net.layers):
        if isinstance(layer, BatchNorm):
            chunks, done = _through(net, net.layers[done:i], chunks), i
            layer.measure(chunks)
    net.settled_at = net.params.copy()


def scores(net: "Network", x: Array) -> Array:
    refuse_unsettled(net)
    results = _through(net, _merged(net), _chunks(net, x))
    return np.concatenate(results, len(net.replica_shape))


def _merged(net: "Network") -> list[Layer]:
    """The layers, with each `BatchNorm` taken into the weights of the `Conv` before."""
    layers = net.layers[:1]
    for layer in net.layers[1:]:
        conv = layers[-1]
        if type(conv) is Conv and type(layer) is BatchNorm and not net.replica_shape:
            (slope, offset), theta = layer.line(), conv.params["theta"]
            # Under a negative slope, pooling would choose the least value instead.
            if slope.shape == theta.shape and (conv.pool == 1 or slope.min() >= 0):
                w = slope[..., None, None] * conv.params["w"]
                layers[-1] = stand_in_for(conv)
                layers[-1].params = {"w": w, "theta": slope * theta - offset}
                continue
        layers.append(layer)
    return layers


def _chunks(net: "Network", x: Array) -> list[Array]:
    size = min(max(PIXELS // x[0].size, 16), ROWS) if is_shareable(net) else ROWS
    starts = range(0, x.shape[sample_axis(net, x)], size)
    return [take(net, x, slice(start, start + size)) for start in starts]


def _through(net: "Network", layers: list[Layer], chunks: list[Array]) -> list[Array]:
    """The output of some of the layers for each chunk."""

    def work(x: Array) -> Array:
        for layer in layers:
            layer = stand_in_for(layer)  # which is freed at once, with all that it kept
            # A layer that acts differently outside training has a `predict` of its own.
            x = getattr(layer, "predict", layer.forward)(x)
        return x

    if len(chunks) == 1 or not is_shareable(net):
        with turn(net):
            return [work(chunk) for chunk in chunks]
    return spread(work, chunks)


def mean_error(net: "Network", z: Array, y: Array) -> Array:
    """E of (5.16) from the scores z, for each replica; infinite in place of NaN."""
    axis = len(net.replica_shape)
    total = np.add.reduce(net.loss.terms(z, y), tuple(range(axis, z.ndim)))
    return np.fmin(total / z.shape[axis], np.inf)


def error(net: "Network", x: Array, y: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return mean_error(net, scores(net, x), y)
