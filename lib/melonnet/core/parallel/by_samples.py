"""Each batch of images, shared between processes.

Every member has the whole network and a part of the batch. Samples meet only in batch
normalisation, where the members pool their means, and in the gradient, which is the
sum of theirs.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from melonnet.core.images.normalisation import BatchNorm
from melonnet.core.layer import Array
from melonnet.core.network import Network
from melonnet.core.parallel.team import Member, team
from melonnet.core.stand_ins import for_training


class Part:
    """One member's passes."""

    def __init__(self, net: Network, member: Member) -> None:
        self.net, self.member, self.shared = for_training(net), member, member.shared
        for layer in self.net.layers:
            if isinstance(layer, BatchNorm):
                vars(layer)["whole_batch"] = self.pool

    def pool(self, means: Array) -> Array:
        """Member 0 collects everyone's means, and puts the batch's in its own slot."""
        slots = self.shared["means"][:, : means.size]
        if self.member.i:
            slots[self.member.i] = means.ravel()
            self.member.tell()
            self.member.hear()
        else:
            self.member.hear()
            slots[0] = means.ravel()
            slots[0] = self.weights @ slots
            self.member.tell()
        return slots[0].reshape(means.shape).copy()

    def forward_part(self, n: int) -> None:
        size, i = self.member.size, self.member.i
        cuts = n * np.arange(size + 1) // size
        self.rows = slice(cuts[i], cuts[i + 1])
        self.weights = ((cuts[1:] - cuts[:-1]) / n).astype(self.net.params.dtype)
        self.shared["z"][self.rows] = self.net.forward(self.shared["x"][self.rows])

    def backward_part(self) -> None:
        self.net.backward(self.shared["grad"][self.rows])


class Leader(Part):
    def __init__(self, net: Network, member: Member) -> None:
        super().__init__(net, member)
        self.alone = for_training(net)  # for a batch that does not suit the team

    def forward(self, x: Array) -> Array:
        self.together = self.member.size <= len(x) <= len(self.shared["x"])
        if not self.together:
            return self.alone.forward(x)
        self.shared["params"][...], self.shared["x"][: len(x)] = self.net.params, x
        self.member.announce(len(x))
        self.forward_part(len(x))
        self.member.hear()
        return self.shared["z"][: len(x)].copy()

    def backward(self, grad: Array) -> None:
        if not self.together:
            return self.alone.backward(grad)
        self.shared["grad"][: len(grad)] = grad
        self.member.tell()
        self.backward_part()
        self.member.hear()
        for theirs in self.shared["grads"][1:]:
            self.net.grads += theirs


def _follow(net: Network, member: Member) -> None:
    net.bind(member.shared["params"], member.shared["grads"][member.i])
    part = Part(net, member)
    for n in member.batches():
        part.forward_part(n)
        member.tell()
        member.hear()
        part.backward_part()


@contextmanager
def by_samples(net: Network, size: int, batch: int, z: Array) -> Iterator[Leader]:
    """The passes to train with. z is some of the network's scores."""
    norms = [x.params["gain"].size for x in net.layers if isinstance(x, BatchNorm)]
    shapes = {
        "params": net.params.shape,
        "grads": (size, net.params.size),
        "means": (size, 2 * max(norms, default=1)),
        "x": (batch, *net.layers[0].input_shape),
        "z": (batch, *z.shape[1:]),
        "grad": (batch, *z.shape[1:]),
    }
    with team(net, size, shapes, _follow) as member:
        leader = Leader(net, member)
        try:
            yield leader
        finally:
            vars(leader).clear()  # its layers refer back to it, and so keep the file
