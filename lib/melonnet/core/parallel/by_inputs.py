"""A wide first `Dense` layer, shared between processes.

α = Σ_i v_i x_i is a sum over the inputs, so each member takes some of them: it holds
their rows of weights, finds their gradient and updates them. Those rows then never
leave its core's cache. Member 0 has the last rows, and the rest of the network.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from melonnet.core.layer import Array, Layer
from melonnet.core.network import Network
from melonnet.core.optimizers import Optimizer, Rate
from melonnet.core.parallel.team import Member, team
from melonnet.core.stand_ins import stand_in, stand_in_for


def _memory(optimizer: Optimizer) -> dict[str, Array]:
    """Such as Adam's m and s, which have an entry for each parameter."""
    public = {k: v for k, v in vars(optimizer).items() if k[0] != "_"}
    return {k: v for k, v in public.items() if isinstance(v, np.ndarray)}


class Part:
    """One member's rows, as a layer and an optimizer of their own."""

    def __init__(self, net: Network, member: Member, optimizer: Optimizer) -> None:
        self.member, self.shared = member, member.shared
        (inputs, units), place = net.layers[0].shapes["w"], member.size - 1 - member.i
        start, stop = (inputs * i // member.size for i in (place, place + 1))
        self.inputs = slice(start, stop)
        self.span = slice(start * units, stop * units if member.i else None)
        layer: Any = stand_in_for(net.layers[0])
        layer.threshold = layer.threshold and not member.i
        layer.params = layer.params | {"w": layer.params["w"][self.inputs]}
        layer.grads = layer.grads | {"w": layer.grads["w"][self.inputs]}
        self.layer, self.optimizer = layer, copy.copy(optimizer)
        for name in _memory(optimizer):
            setattr(self.optimizer, name, self.shared[name][self.span])

    def update(self, grad: Array) -> None:
        self.layer.fill_grads(grad)
        params, grads = self.shared["params"], self.shared["grads"]
        lr = float(self.shared["lr"][0])
        self.optimizer.step(params[self.span], grads[self.span], lr)


class Leader(Part, Layer):
    """Both the first layer and the optimizer. Its gradient waits until `step`."""

    def forward(self, x: Array) -> Array:
        theirs = np.s_[: len(x), : self.inputs.start]
        self.shared["x"][theirs] = x[theirs]
        self.member.announce(len(x))
        alpha = self.layer.forward(x[:, self.inputs])
        self.member.hear()
        for part in self.shared["alpha"]:
            alpha += part[: len(x)]
        return alpha

    def backward(self, grad: Array) -> Any:
        self.grad = self.shared["grad"][: len(grad)] = grad

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        self.shared["lr"][0] = lr
        self.member.tell()
        self.update(self.grad)
        self.member.hear()


def _follow(net: Network, member: Member, optimizer: Optimizer) -> None:
    shared = member.shared
    net.bind(shared["params"], shared["grads"])
    part = Part(net, member, optimizer)
    for n in member.batches():
        x = shared["x"][:n, part.inputs]
        shared["alpha"][member.i - 1, :n] = part.layer.forward(x)
        member.tell()
        member.hear()
        part.update(shared["grad"][:n])


@contextmanager
def by_inputs(
    net: Network, optimizer: Optimizer, size: int, batch: int
) -> Iterator[tuple[Network, Leader]]:
    """The passes and the optimizer to train with. Both originals get the results."""
    (inputs, units), memory = net.layers[0].shapes["w"], _memory(optimizer)
    shapes = {
        **dict.fromkeys(["params", "grads", *memory], net.params.shape),
        "x": (batch, inputs),
        "alpha": (size - 1, batch, units),
        "grad": (batch, units),
    }
    settings = copy.copy(optimizer)
    for name, value in vars(optimizer).items():
        if isinstance(value, np.ndarray):  # too large to send, and shared anyway
            setattr(settings, name, value[:0])
    with (
        team(net, size, shapes, partial(_follow, optimizer=settings)) as member,
        net.moved_to(member.shared["params"], member.shared["grads"]),
    ):
        working, leader = stand_in(net), Leader(net, member, optimizer)
        working.layers[0] = leader
        for name, values in memory.items():
            member.shared[name][...] = values
        try:
            yield working, leader
        finally:
            for name, values in memory.items():
                values[...] = member.shared[name]
            vars(optimizer).update(vars(leader.optimizer) | memory)
