"""Choosing the quickest way through a training. Every way does the same maths."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Protocol

import numpy as np

from melonnet.core.activations import Activation
from melonnet.core.batches import Batches
from melonnet.core.dense import Dense
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.optimizers import Optimizer, Rate
from melonnet.core.parallel.by_inputs import by_inputs
from melonnet.core.parallel.by_samples import by_samples
from melonnet.core.parallel.threads import cores
from melonnet.core.stand_ins import WIDE, for_training, is_ours, is_shareable, trial

FEWEST = 16  # images of a batch for each process
MOST = 4  # processes for one dense layer, since the first adds up all their sums
# A helper takes a quarter of a second to start. These jobs are long enough to repay it.
IMAGES = 8000  # over all the epochs
UPDATES = 1e8  # weights × steps
LARGEST = 5e6  # weights of a shared layer, which passes through a temporary file
MANY, TINY = 64, 2500  # replicas, and the parameters of each


class Passes(Protocol):
    def forward(self, x: Array) -> Array: ...

    def backward(self, grad: Array) -> None: ...


class Rule(Protocol):
    def step(self, params: Array, grad: Array, lr: Rate) -> None: ...


@contextmanager
def passes(
    net: Network,
    optimizer: Optimizer,
    batches: Batches,
    epochs: int,
    tradeoff: float,
    *hooks: object,
) -> Iterator[tuple[Passes, Rule]]:
    """What to train with in place of `net` and `optimizer`, which get the results."""
    samples, batch = batches.m * epochs, batches.size
    # The penalty, and a caller's own code, may use the parameters where they lie now.
    parts = [net, *net.layers, net.loss, optimizer, *filter(None, hooks)]
    movable = tradeoff == 1 and all(map(is_ours, parts)) and _is_feedforward(net)
    with ExitStack() as stack:
        way: tuple[Passes, Rule] | None = None
        enter = stack.enter_context
        with suppress(OSError):  # with no temporary file or no helper, train alone
            if is_shareable(net):
                size = min(enter(cores()), batch // FEWEST)
                if size > 1 and samples >= IMAGES:
                    z = trial(net, batches.x[:2])
                    way = enter(by_samples(net, size, batch, z)), optimizer
            elif movable and _has_a_wide_start(net, batch, samples // batch):
                size = min(enter(cores()), MOST)
                if size > 1:
                    way = enter(by_inputs(net, optimizer, size, batch))
        if movable and batch == 1 and _is_many_and_tiny(net):
            # With the replicas side by side in memory, NumPy's loops are long.
            enter(net.moved_to(*map(np.asfortranarray, (net.params, net.grads))))
            batches.layout = "F"
        yield way or (for_training(net), optimizer)


def _is_feedforward(net: Network) -> bool:
    return all(type(x) is Dense or isinstance(x, Activation) for x in net.layers)


def _has_a_wide_start(net: Network, batch: int, steps: int) -> bool:
    """With large batches or large later layers, BLAS's own threads do as well."""
    weights = net.layers[0].params["w"].size
    wide = not net.replica_shape and max(WIDE, 0.7 * net.params.size) <= weights
    long = weights * (steps - 100) >= UPDATES  # sharing them out costs 100 steps
    return wide and long and batch <= 128 and weights <= LARGEST


def _is_many_and_tiny(net: Network) -> bool:
    replicas, parameters = np.atleast_2d(net.params).shape
    return replicas >= MANY and parameters <= TINY
