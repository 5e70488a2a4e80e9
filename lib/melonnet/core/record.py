"""What `train` keeps from epoch to epoch, and how it leaves the network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from melonnet.core import inputs, prediction
from melonnet.core.batches import Batches
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.progress import meter
from melonnet.core.stopping import DivergenceGuard, EarlyStopping


def epochs_to(errors: ArrayLike, goal: float) -> Array:
    """The first epoch, from 1, with an error below the goal; infinite if none."""
    below = np.asarray(errors) < goal
    return np.where(below.any(axis=0), below.argmax(axis=0) + 1, np.inf)


@dataclass
class History:
    """Errors of shape (epochs, ...), infinite from the epoch a replica diverged."""

    loss: Array  # mean E_k of each epoch's samples, each taken just before its update
    monitored: Array  # E on the `monitor` data after each epoch; empty without it
    diverged: Array  # true even if early stopping then went back to better weights

    def epochs_to(self, target: float) -> Array:
        return epochs_to(self.monitored if len(self.monitored) else self.loss, target)


class Record:
    def __init__(
        self,
        net: Network,
        x: Array,
        y: Array,
        batches: Batches,
        monitor: tuple[ArrayLike, ArrayLike] | None,
        target: float | None,
        patience: int | None,
        callback: Callable[[Network], object] | None,
    ) -> None:
        if patience is not None and monitor is None:
            raise ValueError("patience needs monitor=(x, y): held-out data to watch.")
        self.net, self.x, self.y, self.batches = net, x, y, batches
        self.target, self.callback = target, callback
        self.held_out = None if monitor is None else inputs.examples(net, *monitor)
        self.stopper = None if patience is None else EarlyStopping(net, patience)
        self.finished = np.zeros(net.replica_shape, bool)
        self.scores: list[Array] = []
        self.losses: list[Array] = []
        self.monitored: list[Array] = []

    @contextmanager
    def running(self, epochs: int, progress: bool | str) -> Iterator[None]:
        """However training ends, even by Ctrl-C, the network is left fit to predict."""
        net = self.net
        # Overflow is how a replica diverges. We look for that once an epoch instead.
        with np.errstate(over="ignore", invalid="ignore"):
            self.guard = DivergenceGuard(net, self.x, self.y)
            try:
                with meter(epochs, progress) as self.move_to:
                    yield
                self.guard.check(self.guard.probe())  # after the very last update
            finally:
                self.diverged = net.diverged
                if self.stopper:
                    self.stopper.restore()
                prediction.settle(net, self.x)
        if not net.replica_shape and net.diverged:
            raise prediction.Diverged(
                f"Training diverged in epoch {len(self.losses)}. "
                "Lower the learning rate, or scale the inputs."
            )

    def add(self, z: Array) -> None:
        """One pass over a whole epoch's scores is quicker than a sum at each step."""
        self.scores.append(z)
        if not len(self.scores) % 8:
            self.move_to(len(self.losses) + self.batches.progress)

    def should_stop(self) -> bool:
        """Close an epoch."""
        net = self.net
        z, *more = self.scores
        z = np.concatenate(self.scores, len(net.replica_shape)) if more else z
        self.scores.clear()
        error = self.guard.check(prediction.mean_error(net, z, self.batches.targets))
        self.losses.append(error)
        self.move_to(len(self.losses))
        self.finished = self.finished | (error == np.inf)
        if self.held_out or self.callback:
            prediction.settle(net, self.x)
        if self.held_out:
            x, y = self.held_out
            error = prediction.mean_error(net, prediction.scores(net, x), y)
            self.monitored.append(error)
        if self.callback and (net.replica_shape or not net.diverged):
            self.callback(net)
        if self.target is not None:
            self.finished |= error < self.target
        if self.stopper:
            self.finished |= self.stopper.update(error)
        return np.count_nonzero(self.finished) == self.finished.size

    def history(self) -> History:
        return History(np.array(self.losses), np.array(self.monitored), self.diverged)
