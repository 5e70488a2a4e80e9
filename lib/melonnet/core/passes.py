"""Choosing the quickest way through a training. Every way does the same maths."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
# A helper takes a fifth of a second to start. These jobs are long enough to repay it.
IMAGES, UPDATES = 8000, 1e8  # in all epochs; updates of a single weight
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
    plain = tradeoff == 1 and all(map(is_ours, filter(None, [optimizer, *hooks])))
    movable = plain and _is_feedforward(net)
    with ExitStack() as stack:
        if is_shareable(net):
            size = min(stack.enter_context(cores()), batch // FEWEST)
            if size > 1 and samples >= IMAGES:
                z = trial(net, batches.x[:2])
                yield stack.enter_context(by_samples(net, size, batch, z)), optimizer
                return
        elif movable and _has_a_wide_start(net, batch, samples // batch):
            if (size := min(stack.enter_context(cores()), MOST)) > 1:
                yield stack.enter_context(by_inputs(net, optimizer, size, batch))
                return
        elif movable and batch == 1 and _is_many_and_tiny(net):
            # With the replicas side by side in memory, NumPy's loops are long.
            arrays = map(np.asfortranarray, (net.params, net.grads))
            stack.enter_context(net.moved_to(*arrays))
            batches.layout = "F"
        yield for_training(net), optimizer


def _is_feedforward(net: Network) -> bool:
    usual = (type(x) is Dense or isinstance(x, Activation) for x in net.layers)
    return all(usual) and all(map(is_ours, [net, *net.layers]))


def _has_a_wide_start(net: Network, batch: int, steps: int) -> bool:
    """With large batches or large later layers, BLAS's own threads do as well."""
    weights = net.layers[0].params["w"].size
    wide = not net.replica_shape and max(WIDE, 0.7 * net.params.size) <= weights
    long = weights * (steps - 100) >= UPDATES  # sharing them out costs 100 steps
    return wide and long and batch <= 128 and weights <= LARGEST


def _is_many_and_tiny(net: Network) -> bool:
    replicas, parameters = np.atleast_2d(net.params).shape
    return replicas >= MANY and parameters <= TINY
