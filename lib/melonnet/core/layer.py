"""The protocol that every layer follows."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Seed = int | np.random.Generator | None


class Layer:
    """One step of a network, with its derivative.

    `forward(x)` returns the output and keeps what `backward` will need, in
    attributes that start with an underscore; copies and pickles leave those out.
    `backward(grad)` takes ∂E/∂output, writes ∂E/∂parameter into `grads`, and
    returns ∂E/∂input.

    In shape comments, n counts the samples in a batch and a leading `...` is the
    replica axis, which is there only when several networks train at once.
    """

    input_shape: tuple[int | None, ...] = ()  # of one sample, if the layer can be first
    shapes: Mapping[str, Shape] = {}  # of each parameter, for one replica
    first = False  # nothing reads the first layer's ∂E/∂input, so it may skip the work
    heavy = False  # whether a batch is enough work to be worth a second thread

    # The network sets these. Write into the arrays, never replace them: each is a
    # view of the network's flat vector.
    params: dict[str, Array]
    grads: dict[str, Array]
    dot: Callable[..., Array]  # the matrix product

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if not k.startswith("_")}

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        """Set the starting values; `draw(shape, fan_in, fan_out)` is the scheme."""

    def forward(self, x: Array) -> Array:
        raise NotImplementedError

    def backward(self, grad: Array) -> Array:
        raise NotImplementedError

    def predict(self, x: Array) -> Array:
        """`forward` outside training. It differs only in `BatchNorm`."""
        return self.forward(x)

    def settle(self) -> None:
        """Keep whatever `predict` needs to know about the latest batch."""
