"""Forward and backward passes that are safe to run side by side.

A layer keeps its last input, so each pass works on stand-ins: shallow copies of the
layers, which share their parameters. Nothing of the data then stays in the network.
We cannot know what a learner's own layer keeps, or whether it mixes the samples of a
batch. So a network that has one runs as it is: whole batches, one pass at a time.
"""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from melonnet.core.images.maps import Images
from melonnet.core.layer import Array, Layer
from melonnet.core.parallel.threads import cores

if TYPE_CHECKING:
    from melonnet.core.network import Network

T = TypeVar("T")
WIDE = 50_000  # weights, from which one layer has work for several cores
_ONE_AT_A_TIME = threading.RLock()


def sample_axis(net: "Network", x: Array) -> int:
    """1 if each replica has its own samples, else 0."""
    return x.ndim - len(net.layers[0].input_shape) - 1


def take(net: "Network", x: Array, rows: slice | Array) -> Array:
    return x[:, rows] if sample_axis(net, x) else x[rows]


def is_ours(part: object) -> bool:
    return str(getattr(part, "__module__", "")).startswith("melonnet.core.")


def is_shareable(net: "Network") -> bool:
    """Whether cores may share out the samples, and have enough work to gain by it."""
    images = isinstance(net.layers[0], Images) and not net.replica_shape
    return images and all(map(is_ours, [net, *net.layers]))


def turn(net: "Network") -> AbstractContextManager[Any]:
    return nullcontext() if all(map(is_ours, net.layers)) else _ONE_AT_A_TIME


def _shallow_copy(thing: T) -> T:
    other = object.__new__(type(thing))
    vars(other).update(vars(thing))
    return other


def stand_in_for(layer: Layer) -> Layer:
    return _shallow_copy(layer) if is_ours(layer) else layer


def stand_in(net: "Network") -> "Network":
    other = _shallow_copy(net)
    other.layers = [stand_in_for(layer) for layer in net.layers]
    return other


def trial(net: "Network", x: Array) -> Array:
    """`forward`, leaving no trace."""
    # Once woken, a BLAS thread keeps another core busy for a tenth of a second.
    large = is_shareable(net) or net.params.shape[-1] >= WIDE
    with turn(net), cores() if large else nullcontext(), np.errstate(all="ignore"):
        return stand_in(net).forward(x)


def for_training(net: "Network") -> "Network":
    """Nothing reads ∂E/∂input at the first layer with parameters, so skip that work."""
    other = stand_in(net)
    first = next((i for i, layer in enumerate(other.layers) if layer.shapes), 0)
    *before, layer = other.layers[: first + 1]
    if all(map(is_ours, [*before, layer])) and hasattr(layer, "fill_grads"):
        vars(layer)["backward"] = layer.fill_grads
        for layer in before:
            vars(layer)["backward"] = lambda grad: None
    if is_shareable(net):
        for layer in other.layers:
            vars(layer)["backward"] = partial(_and_forget, layer, layer.backward)
    return other


def _and_forget(layer: Layer, backward: Callable[[Array], Array], grad: Array) -> Array:
    """Free what `forward` kept, so that the next layer reuses it while it is cached."""
    grad = backward(grad)
    forget(layer)
    return grad


def forget(layer: Layer) -> None:
    """In our layers, the private attributes are exactly what a pass has kept."""
    for name in [name for name in vars(layer) if name[0] == "_"]:
        delattr(layer, name)
