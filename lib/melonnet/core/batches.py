"""Cutting the training set into batches."""

from collections.abc import Callable, Iterator

import numpy as np

from melonnet.core.checks import choose
from melonnet.core.layer import Array, Shape

# Each gives the rows of one epoch, in order, from the m rows (of every replica).
SAMPLINGS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "shuffle": lambda rows, rng: rng.permuted(rows, axis=-1),
    "replacement": lambda rows, rng: rng.integers(rows.shape[-1], size=rows.shape),
    "in_order": lambda rows, rng: rows,
}


class Batches:
    """Iterating gives one epoch: (samples seen so far, n, inputs, targets)."""

    def __init__(
        self,
        lead: Shape,
        x: Array,
        y: Array,
        axis: int,
        size: int,
        sampling: str,
        rng: np.random.Generator,
    ) -> None:
        self.m, self.size, self.rng = x.shape[axis], size, rng
        self.draw = choose("sampling", sampling, SAMPLINGS)
        self.whole = size == self.m and sampling != "replacement"  # order is moot
        self.rows = np.broadcast_to(np.arange(self.m), (*lead, self.m))
        self.x, self.y, self.offset = x, y, np.array(0)
        if axis and not self.whole:  # stack the replicas' sets; each reads its own rows
            self.x, self.y = x.reshape(-1, *x.shape[2:]), y.reshape(-1, *y.shape[2:])
            self.offset = self.m * np.arange(len(x))[:, None]
        self.targets = y  # in the order of the latest epoch

    def __iter__(self) -> Iterator[tuple[int, int, Array, Array]]:
        if self.whole:
            yield 0, self.m, self.x, self.y
            return
        order = self.draw(self.rows, self.rng) + self.offset
        self.targets = self.y.take(order, 0)
        for start in range(0, self.m, self.size):
            rows = order[..., start : start + self.size]
            yield start, rows.shape[-1], self.x.take(rows, 0), self.y.take(rows, 0)
