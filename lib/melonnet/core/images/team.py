"""One batch of images, shared between threads without changing the maths."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np

from melonnet.core.images.normalisation import BatchNorm
from melonnet.core.layer import Array
from melonnet.core.threads import Crew

if TYPE_CHECKING:
    from melonnet.core.network import Network

FEWEST = 12  # samples for a thread; with fewer, waiting costs more than sharing saves


class _Abandoned(Exception):
    """Another member of the team failed, and will report why."""


class Team:
    """Each member is a stand-in for the same network, and takes a part of the batch.

    Samples meet only in batch normalisation, where the members pool their means, and
    in the gradient, which is the sum of theirs.
    """

    def __init__(self, members: Sequence["Network"], threads: Crew) -> None:
        self.members, self.threads = members, threads
        self.post: list[list[SimpleQueue[Array | None]]] = [
            [SimpleQueue() for _ in members] for _ in members
        ]
        for i, member in enumerate(members):
            if i:
                member.bind(member.params)  # gradients of its own
            for layer in member.layers:
                if isinstance(layer, BatchNorm):
                    vars(layer)["whole_batch"] = partial(self._pool, i)

    def forward(self, x: Array) -> Array:
        n = len(x)
        size = max(1, min(len(self.members), n // FEWEST))
        cuts = list(pairwise(n * i // size for i in range(size + 1)))
        self.parts = [slice(*cut) for cut in cuts]
        self.weights = [(stop - start) / n for start, stop in cuts]
        return np.concatenate(self._each([m.forward for m in self.members], x))

    def backward(self, grad: Array) -> None:
        self._each([member.backward for member in self.members], grad)
        for member in self.members[1 : len(self.parts)]:
            self.members[0].grads += member.grads

    def _each(self, steps: list[Callable[[Array], Any]], batch: Array) -> list[Any]:
        def work(i: int) -> Any:
            try:
                return steps[i](batch[self.parts[i]])
            except _Abandoned:
                return None
            except BaseException:
                self.abandon()
                raise

        return self.threads.map(work, range(len(self.parts)))

    def abandon(self) -> None:
        """Let go of every member that is waiting for another's means."""
        for boxes in self.post:
            for box in boxes:
                box.put(None)

    def _pool(self, i: int, means: Array) -> Array:
        active = range(len(self.parts))
        share = self.weights[i] * means
        for j in active:
            self.post[j][i].put(share)
        total: Any = 0
        for j in active:  # in one order, so that every member rounds alike
            if (theirs := self.post[i][j].get()) is None:
                raise _Abandoned
            total = total + theirs
        return total
