"""Cutting the training set into batches."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from melonnet.core.checks import choose, count
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.stand_ins import sample_axis

# Each gives the rows of one epoch, in order, from the m rows (of every replica).
SAMPLINGS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "shuffle": lambda rows, rng: rng.permuted(rows, axis=-1),
    "replacement": lambda rows, rng: rng.integers(rows.shape[-1], size=rows.shape),
    "in_order": lambda rows, rng: rows,
}


class Batches:
    """Iterating gives one epoch, as (inputs, targets, number of samples)."""

    def __init__(
        self,
        net: Network,
        x: Array,
        y: Array,
        size: int | None,
        sampling: str,
        rng: np.random.Generator,
    ) -> None:
        axis = sample_axis(net, x)
        self.m, self.rng = x.shape[axis], rng
        self.size = self.m if size is None else min(count("batch_size", size), self.m)
        self.draw = choose("sampling", sampling, SAMPLINGS)
        self.whole = self.size == self.m and sampling != "replacement"  # in any order
        self.rows = np.broadcast_to(np.arange(self.m), (*net.replica_shape, self.m))
        self.offset = np.array(0)
        if axis and not self.whole:  # stack the replicas' sets; each reads its own rows
            self.offset = self.m * np.arange(len(x))[:, None]
            x, y = x.reshape(-1, *x.shape[2:]), y.reshape(-1, *y.shape[2:])
        self.x, self.y = x, y
        self.layout: Literal["C", "F"] = "C"  # in "F" the replicas lie side by side
        self.targets = y  # in the order of the latest epoch
        self.progress = 0.5  # the share of the epoch done, at the middle of this batch

    def __iter__(self) -> Iterator[tuple[Array, Array, int]]:
        if self.whole:
            yield self.x, self.y, self.m
            return
        order = np.add(self.draw(self.rows, self.rng), self.offset, order=self.layout)
        x, y = (_taker(a, self.layout) for a in (self.x, self.y))
        self.targets = y(order)
        for start in range(0, self.m, self.size):
            rows = order[..., start : start + self.size]
            n = rows.shape[-1]
            self.progress = (start + n / 2) / self.m
            yield x(rows), y(rows), n


def _taker(a: Array, layout: Literal["C", "F"]) -> Callable[[Array], Array]:
    """A function that gives `a[rows]` in this layout, and faster than indexing does."""
    a = np.asarray(a, order=layout)  # or `take` would copy all of it at every call
    if layout == "C":
        return lambda rows: a.take(rows, 0)
    take = a.T.take
    return lambda rows: take(rows.T, -1).T
