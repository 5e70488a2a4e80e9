"""Processes that work on the same arrays, and wait for each other between stages."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from tempfile import NamedTemporaryFile
from typing import IO, Any

import numpy as np

from melonnet.core.layer import Layer, Shape
from melonnet.core.network import Network
from melonnet.core.parallel.workers import Line, helpers
from melonnet.core.stand_ins import forget, stand_in

Follow = Callable[[Network, "Member"], None]
PATIENCE = 300e-6  # seconds of watching for the others, since waking from sleep is slow


class Member:
    """One process. Member 0 is the caller's, and the only partner of each other one."""

    def __init__(self, file: IO, layout: np.dtype, i: int, lines: list[Line]) -> None:
        table = np.asarray(np.memmap(file, layout, "r+"))
        self.shared = {name: table[name][0] for name in layout.names or ()}
        self.i, self.lines, self.heard = i, lines, 0
        self.told = memoryview(self.shared["told"])
        self.size = len(self.told)
        np.empty(30_000_000, np.uint8)  # after this, glibc reuses freed blocks

    def tell(self) -> None:
        """Let the partners go on. Only the pipes make memory safe for them to read."""
        for line in self.lines:
            line.send()
        self.told[self.i] += 1  # last, so that a partner who sees it need not sleep

    def hear(self) -> None:
        """Wait for each partner's `tell`. Watching `told` first only avoids sleep."""
        end = time.perf_counter() + PATIENCE
        for partner, line in enumerate(self.lines, start=0 if self.i else 1):
            while self.told[partner] == self.heard and time.perf_counter() < end:
                pass
            line.wait()
        self.heard += 1

    def announce(self, n: int) -> None:
        """Member 0 starts a batch of n samples, or with 0 ends the work."""
        self.shared["n"][0] = n
        self.tell()

    def batches(self) -> Iterator[int]:
        """For the others: the size of each batch. They tell when they are ready."""
        while True:
            self.tell()
            self.hear()
            if not (n := int(self.shared["n"][0])):
                return
            yield n


@contextmanager
def team(
    net: Network, size: int, shapes: Mapping[str, Shape], follow: Follow
) -> Iterator[Member]:
    """Member 0 of a team that shares arrays of these shapes.

    Each of the others runs `follow`, and must bind its network to shared parameters.
    """
    signals: Any = [("told", int, (size,)), ("n", int, (1,)), ("lr", float, (1,))]
    layout = np.dtype(signals + [(k, net.params.dtype, v) for k, v in shapes.items()])
    layers = stand_in(net).layers
    for layer in layers:  # only the design is sent
        forget(layer)
        del layer.params, layer.grads
    with ExitStack() as stack:
        # The file loses its name once all have it open, so a crash leaves nothing.
        with NamedTemporaryFile(prefix="melonnet-") as file:
            file.write(bytes(layout.itemsize))
            file.flush()
            join = partial(_join, file.name, layout, follow, layers)
            jobs = [partial(join, i) for i in range(1, size)]
            first = Member(file, layout, 0, stack.enter_context(helpers(jobs)))
            first.hear()
        yield first
        first.announce(0)


def _join(
    name: str, layout: np.dtype, follow: Follow, layers: list[Layer], i: int, line: Line
) -> None:
    net = Network.__new__(Network)
    net.layers = layers
    # Windows opens a file that deletes itself only with this flag.
    handle = os.open(name, os.O_RDWR | getattr(os, "O_TEMPORARY", 0))
    with os.fdopen(handle, "r+b") as file, np.errstate(all="ignore"):
        follow(net, Member(file, layout, i, [line]))
