"""The one training loop. Batch size 1 is standard BP, and m is accumulated BP."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core.batches import Batches
from melonnet.core.checks import count
from melonnet.core.layer import Array, Seed
from melonnet.core.network import Network
from melonnet.core.optimizers import Optimizer
from melonnet.core.progress import bar
from melonnet.core.schedules import Schedule
from melonnet.core.stopping import DivergenceGuard, EarlyStopping
from melonnet.core.threads import second_thread


@dataclass
class History:
    """Errors of shape (epochs, ...), infinite from the epoch a replica diverged."""

    loss: Array  # mean E_k of each epoch's samples, each taken just before its update
    monitored: Array  # E on the `monitor` data after each epoch; empty without it
    diverged: Array

    def epochs_to(self, target: float) -> Array:
        """The first epoch, from 1, with an error below `target`; infinite if none."""
        below = (self.monitored if len(self.monitored) else self.loss) < target
        return np.where(below.any(axis=0), below.argmax(axis=0) + 1, np.inf)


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
    progress: bool = True,
) -> History:
    """Train `net` in place. Divergence raises `Diverged`, or flags the replica.

    x, y        (m, d) and (m, l); or one set for each replica, (replicas, m, d)
    batch_size  samples per update; None means all m
    sampling    "shuffle", "replacement" or "in_order"; each replica draws its own
    tradeoff    λ of (5.17), over weights and thresholds; 1 means no regularisation.
                The history reports the error alone, without the penalty
    monitor     (x, y) on which to measure E after each epoch
    target      stop once every replica's error has been below this
    patience    early stopping: go back to the weights with the least monitored error
                once it has not improved for this many epochs
    augment     distorts each batch of inputs
    callback    called with the network after each epoch
    """
    if not 0 < tradeoff <= 1:
        raise ValueError(f"tradeoff must be above 0 and at most 1, not {tradeoff!r}.")
    if patience is not None and monitor is None:
        raise ValueError("patience needs monitor=(x, y): held-out data to watch.")
    if np.ndim(optimizer.lr) and np.shape(optimizer.lr)[:1] != net.lead:
        raise ValueError("lr must be one number, or one for each replica.")
    stopper = None if patience is None else EarlyStopping(net, patience)
    params, grads, lr = net.params, net.grads, optimizer.lr
    rng, losses, monitored = np.random.default_rng(seed), [], []
    finished = np.zeros(net.lead, bool)

    # Overflow is how a replica diverges. We look for that once an epoch instead.
    with np.errstate(over="ignore", invalid="ignore"), _backprop(net) as backprop:
        x, y, axis = net.checked(x, y)
        m = x.shape[axis]
        size = m if batch_size is None else min(count("batch_size", batch_size), m)
        batches = Batches(net.lead, x, y, axis, size, sampling, rng)
        held_out = None if monitor is None else net.checked(*monitor)
        guard = DivergenceGuard(net, x, y, axis)
        optimizer.start(params)
        for epoch in bar(range(count("epochs", epochs)), "epoch", progress):
            scores = []
            for seen, n, xb, yb in batches:
                scores.append(backprop(augment(xb, rng) if augment else xb, yb, n))
                if tradeoff < 1:
                    grads *= tradeoff
                    grads += 2 * (1 - tradeoff) * params
                if schedule:
                    lr = optimizer.lr * schedule(epoch + (seen + n / 2) / m, epochs)
                optimizer.step(params, grads, lr)

            # One vectorised pass over the epoch's scores beats a sum at each step.
            error = net.mean_error(
                np.concatenate(scores, len(net.lead)), batches.targets
            )
            error = guard.check(error, epoch)
            finished |= error == np.inf
            losses.append(error)
            if held_out or callback:
                net.settle(x)
            if held_out:
                error = net.mean_error(
                    net.scores(held_out[0], held_out[2]), held_out[1]
                )
                monitored.append(error)
            if callback:
                callback(net)
            if target is not None:
                finished |= error < target
            if stopper:
                finished |= stopper.update(error)
            if finished.all():
                break
        if stopper:
            stopper.restore()
        guard.check(guard.probe(), epoch)  # no error has yet seen the very last update
        net.settle(x)
    return History(np.array(losses), np.array(monitored), net.diverged)


@contextmanager
def _backprop(net: Network) -> Iterator[Callable[[Array, Array, int], Array]]:
    """`net.backprop`; a heavy network gives half of each batch to a second thread."""
    if not net.heavy:
        yield net.backprop
        return
    twin = net.twin()

    def in_halves(x: Array, y: Array, n: int) -> Array:
        if n < 16:
            return net.backprop(x, y, n)
        theirs = submit(twin.backprop, x[n // 2 :], y[n // 2 :], n)
        z = net.backprop(x[: n // 2], y[: n // 2], n), theirs.result()
        net.grads += twin.grads
        return np.concatenate(z)

    with second_thread() as submit:
        yield in_halves
