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


class Part:
    """One member's rows, as a layer and an optimizer of their own.

    `memory` names the optimizer's arrays with an entry for each parameter.
    """

    def __init__(
        self, net: Network, member: Member, optimizer: Optimizer, memory: list[str]
    ) -> None:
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
        self.memory = {name: self.shared[name][self.span] for name in memory}
        vars(self.optimizer).update(self.memory)

    def update(self, grad: Array) -> None:
        self.layer.fill_grads(grad)
        params, grads = self.shared["params"], self.shared["grads"]
        lr = float(self.shared["lr"][0])
        self.optimizer.step(params[self.span], grads[self.span], lr)
        for name, values in self.memory.items():  # a step may make new arrays
            if (new := getattr(self.optimizer, name)) is not values:
                values[...] = new


class Leader(Part, Layer):
    """Member 0 takes the place of both the first layer and the optimizer."""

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
        """The members find their gradients in `step`, which saves them a wait."""
        self.grad = self.shared["grad"][: len(grad)] = grad

    def step(self, params: Array, grad: Array, lr: Rate) -> None:
        """`params` and `grad` are the shared arrays, which every member has."""
        self.shared["lr"][0] = lr
        self.member.tell()
        self.update(self.grad)
        self.member.hear()


def _follow(
    optimizer: Optimizer, memory: list[str], net: Network, member: Member
) -> None:
    shared = member.shared
    net.bind(shared["params"], shared["grads"])
    part = Part(net, member, optimizer, memory)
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
    (inputs, units), state = net.layers[0].shapes["w"], vars(optimizer)
    large = [name for name in state if np.shape(state[name]) == net.params.shape]
    memory = [name for name in large if state[name] is not net.params]
    settings = copy.copy(optimizer)
    vars(settings).update(dict.fromkeys(large))
    shapes = {
        **dict.fromkeys(["params", "grads", *memory], net.params.shape),
        "x": (batch, inputs),
        "alpha": (size - 1, batch, units),
        "grad": (batch, units),
    }
    with (
        team(net, size, shapes, partial(_follow, settings, memory)) as member,
        net.moved_to(member.shared["params"], member.shared["grads"]),
    ):
        working, leader = stand_in(net), Leader(net, member, optimizer, memory)
        working.layers[0] = leader
        for name in memory:
            member.shared[name][...] = state[name]
        try:
            yield working, leader
        finally:
            whole = {name: member.shared[name].copy() for name in memory}
            state.update(vars(leader.optimizer) | whole)
