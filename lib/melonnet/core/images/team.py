"""Each batch of images, shared between processes without changing the maths.

Every member has the whole network and a part of the batch. Samples meet only in batch
normalisation, where the members pool their means, and in the gradient, which is the
sum of theirs.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

import numpy as np

from melonnet.core.images.normalisation import BatchNorm
from melonnet.core.layer import Array
from melonnet.core.workers import Line, helpers

if TYPE_CHECKING:
    from melonnet.core.network import Network

Prepare = Callable[["Network"], "Network"]
PATIENCE = 300e-6  # seconds of watching for the others, since waking from sleep is slow


class Member:
    """Member 0 is in the caller's process, and has a line to each of the others."""

    def __init__(self, net: "Network", table: Array, i: int, lines: list[Line]) -> None:
        self.net, self.i, self.lines, self.meetings = net, i, lines, 0
        self.shared = {name: table[name][0] for name in table.dtype.names or ()}
        self.arrived = memoryview(self.shared["arrived"])
        self.size = len(self.arrived)
        np.empty(30_000_000, np.uint8)  # after this, glibc reuses freed blocks
        for layer in net.layers:
            if isinstance(layer, BatchNorm):
                vars(layer)["whole_batch"] = self.pool

    def meet(self) -> None:
        """Wait until every member is here. Only the pipes make memory safe to read."""
        self.arrived[self.i] = self.meetings = self.meetings + 1
        for line in self.lines:
            line.send()
        end = time.perf_counter() + PATIENCE
        while min(self.arrived) < self.meetings and time.perf_counter() < end:
            pass
        for line in self.lines * (self.size - 1) if self.i else self.lines:
            line.wait()
            for other in self.lines:  # member 0 passes the news on
                if other is not line:
                    other.send()

    def pool(self, means: Array) -> Array:
        """Two sets of slots take turns, so a quick member spoils none still in use."""
        slots = self.shared["means"][self.meetings % 2, :, : means.size]
        slots[self.i] = means.ravel()
        self.meet()
        return (self.weights @ slots).reshape(means.shape)

    def forward_part(self, n: int) -> None:
        cuts = [n * i // self.size for i in range(self.size + 1)]
        self.part = slice(cuts[self.i], cuts[self.i + 1])
        self.weights = (np.diff(cuts) / n).astype(self.net.params.dtype)
        self.shared["z"][self.part] = self.net.forward(self.shared["x"][self.part])
        self.meet()

    def backward_part(self) -> None:
        self.meet()
        self.net.backward(self.shared["grad"][self.part])
        self.meet()


class Leader(Member):
    def __init__(self, net: "Network", alone: "Network", *rest: Any) -> None:
        super().__init__(net, *rest)
        self.alone = alone  # for a batch that does not suit the team

    def forward(self, x: Array) -> Array:
        self.together = self.size <= len(x) <= len(self.shared["x"])
        if not self.together:
            return self.alone.forward(x)
        self.shared["params"][...], self.shared["x"][: len(x)] = self.net.params, x
        self.announce(len(x))
        self.forward_part(len(x))
        return self.shared["z"][: len(x)].copy()

    def backward(self, grad: Array) -> None:
        if not self.together:
            return self.alone.backward(grad)
        self.shared["grad"][: len(grad)] = grad
        self.backward_part()
        for theirs in self.shared["grads"][1:]:
            self.net.grads += theirs

    def announce(self, n: int) -> None:
        self.shared["n"][0] = n
        self.meet()


def _follow(net: "Network", prepare: Prepare, file: Path, i: int, line: Line) -> None:
    member = Member(prepare(net), np.asarray(np.load(file, "r+")), i, [line])
    member.net.bind(member.shared["params"], member.shared["grads"][i])
    with np.errstate(all="ignore"):
        member.meet()
        while n := int(member.shared["n"][0]):
            member.forward_part(n)
            member.backward_part()
            member.meet()
    vars(member).clear()  # Windows cannot delete a file that is still mapped


@contextmanager
def team(
    net: "Network", prepare: Prepare, size: int, batch: int, z: Array
) -> Iterator[Leader]:
    """`prepare` gives a working copy of `net`, and z is some of its scores."""
    number, parameters = net.params.dtype, net.params.size
    norms = [x.params["gain"].size for x in net.layers if isinstance(x, BatchNorm)]
    layout = [
        ("arrived", np.int64, size),
        ("n", np.int64, (1,)),
        ("params", number, (parameters,)),
        ("grads", number, (size, parameters)),
        ("means", number, (2, size, 2 * max(norms, default=1))),
        ("x", number, (batch, *net.layers[0].input_shape)),
        ("z", number, (batch, *z.shape[1:])),
        ("grad", number, (batch, *z.shape[1:])),
    ]
    with ExitStack() as stack:
        file = Path(mkdtemp(prefix="melonnet-"), "shared.npy")
        # After Ctrl-C the traceback keeps it mapped, and Windows refuses to delete it.
        stack.callback(shutil.rmtree, file.parent, ignore_errors=True)
        np.save(file, np.zeros(1, layout))
        theirs = net.copy()
        del theirs.loss  # which may be the caller's own class, unknown to a helper
        jobs: Any = [partial(_follow, theirs, prepare, file, i) for i in range(1, size)]
        with helpers(jobs) as lines:
            table = np.asarray(np.load(file, "r+"))
            leader = Leader(prepare(net), prepare(net), table, 0, lines)
            try:
                yield leader
                leader.announce(0)
            finally:
                del table
                vars(leader).clear()
