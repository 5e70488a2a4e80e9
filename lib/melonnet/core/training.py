"""The one training loop. Batch size 1 is standard BP, and m is accumulated BP."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core import inputs
from melonnet.core.batches import Batches
from melonnet.core.layer import Array, Seed
from melonnet.core.network import Network
from melonnet.core.optimizers import Optimizer
from melonnet.core.passes import passes
from melonnet.core.record import History, Record
from melonnet.core.schedules import Schedule


def train(
    net: Network,
    x: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer,
    *,
    epochs: int,
    batch_size: int | None = None,
    sampling: str = "shuffle",
    schedule: Schedule | None = None,
    tradeoff: float = 1.0,
    monitor: tuple[ArrayLike, ArrayLike] | None = None,
    target: float | None = None,
    patience: int | None = None,
    augment: Callable[[Array, np.random.Generator], Array] | None = None,
    callback: Callable[[Network], object] | None = None,
    seed: Seed = None,
    progress: bool | str = True,
) -> History:
    """Train `net` in place. Divergence raises `Diverged`, or flags the replica.

    x, y        (m, d) and (m, l); or one set for each replica, (replicas, m, d)
    optimizer   used again on the same network, it carries on where it stopped
    batch_size  samples per update; None means all m
    sampling    "shuffle", "replacement" or "in_order"; each replica draws its own
    tradeoff    λ of (5.17), over weights and thresholds; 1 means no regularisation.
                The history reports the error alone, without the penalty
    monitor     (x, y) on which to measure E after each epoch
    target      stop once every replica's error has been below this
    patience    early stopping: go back to the weights with the least monitored error
                once it has not improved for this many epochs, or training diverges
    augment     distorts each batch of inputs
    callback    called with the network after each epoch
    progress    False hides the progress bar, and a text names it
    """
    rng, lr = np.random.default_rng(seed), optimizer.lr
    x, y = inputs.for_training(net, x, y, optimizer, epochs, tradeoff)
    batches = Batches(net, x, y, batch_size, sampling, rng)
    record = Record(net, x, y, batches, monitor, target, patience, callback)
    optimizer.attach(net.params)
    # `bp` and `rule` do what `net` and `optimizer` do, in the quickest way.
    way = passes(net, optimizer, batches, epochs, tradeoff, schedule, augment, callback)
    with record.running(epochs, progress), way as (bp, rule):
        for epoch in range(epochs):  # the book's figure 5.8
            for x_k, y_k, n in batches:
                z = bp.forward(augment(x_k, rng) if augment else x_k)  # (5.3)
                bp.backward(net.loss.gradient(z, y_k) / n)  # (5.10) and (5.15)
                grad = net.grads
                if tradeoff < 1:  # (5.17)
                    grad = tradeoff * grad + 2 * (1 - tradeoff) * net.params
                if schedule:
                    lr = optimizer.lr * schedule(epoch + batches.progress, epochs)
                rule.step(net.params, grad, lr)  # (5.11) to (5.14)
                record.add(z)
            if record.should_stop():
                break
    return record.history()
