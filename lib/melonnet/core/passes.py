"""Forward and backward passes that are quick, and safe to run side by side.

A layer keeps its last input, so each pass works on stand-ins: shallow copies of the
layers, which share their parameters. Nothing of the data then stays in the network.
We cannot know what a learner's own layer keeps, or whether it mixes the samples of a
batch. So a network that has one runs as it is: whole batches, one pass at a time.
"""

import copy
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from melonnet.core.images.maps import Images
from melonnet.core.images.team import team
from melonnet.core.layer import Array
from melonnet.core.threads import cores

if TYPE_CHECKING:
    from melonnet.core.network import Network

FEWEST = 16  # images of a batch for each process
WORTHWHILE = 8000  # images in all, below which a process is not worth starting
_ONE_AT_A_TIME = threading.RLock()


class Passes(Protocol):
    def forward(self, x: Array) -> Array: ...

    def backward(self, grad: Array) -> None: ...


def sample_axis(net: "Network", x: Array) -> int:
    """1 if each replica has its own samples, else 0."""
    return x.ndim - len(net.layers[0].input_shape) - 1


def take(net: "Network", x: Array, rows: slice | Array) -> Array:
    return x[:, rows] if sample_axis(net, x) else x[rows]


def is_ours(part: object) -> bool:
    return type(part).__module__.startswith("melonnet.core.")


def is_shareable(net: "Network") -> bool:
    """Whether cores may share out the samples, and have enough work to gain by it."""
    images = isinstance(net.layers[0], Images) and not net.replica_shape
    return images and all(map(is_ours, [net, *net.layers]))


def turn(net: "Network") -> AbstractContextManager[Any]:
    return nullcontext() if all(map(is_ours, net.layers)) else _ONE_AT_A_TIME


def stand_in(net: "Network") -> "Network":
    other = object.__new__(type(net))
    vars(other).update(vars(net))
    other.layers = [copy.copy(x) if is_ours(x) else x for x in net.layers]
    return other


def trial(net: "Network", x: Array) -> Array:
    """`forward`, leaving no trace."""
    # Once woken, a BLAS thread keeps another core busy for a tenth of a second.
    asleep = cores() if is_shareable(net) else nullcontext()
    with turn(net), asleep, np.errstate(all="ignore"):
        return stand_in(net).forward(x)


def _for_training(net: "Network") -> "Network":
    """Nothing reads ∂E/∂input at the first layer with parameters, so skip that work."""
    other = stand_in(net)
    first = next((i for i, layer in enumerate(other.layers) if layer.shapes), 0)
    *before, layer = other.layers[: first + 1]
    if all(map(is_ours, [*before, layer])) and hasattr(layer, "fill_grads"):
        vars(layer)["backward"] = layer.fill_grads
        for layer in before:
            vars(layer)["backward"] = lambda grad: None
    return other


@contextmanager
def passes(net: "Network", x: Array, batch: int, epochs: int) -> Iterator[Passes]:
    """The passes of `net`, which fill `net.grads`, on as many cores as are useful."""
    if not is_shareable(net):
        yield _for_training(net)
        return
    with cores() as allowed:
        size = min(allowed, batch // FEWEST)
        if size < 2 or len(x) * epochs < WORTHWHILE:
            yield _for_training(net)
            return
        with team(net, _for_training, size, batch, trial(net, x[:2])) as leader:
            yield leader
