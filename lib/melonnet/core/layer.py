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

    In shape comments, n counts the samples in a batch and a leading `...` is the
    replica axis, which is there only when several networks train at once.
    """

    input_shape: tuple[int | None, ...] = ()  # of one sample, if the layer can be first
    shapes: Mapping[str, Shape] = {}  # of each parameter

    # The network supplies these, by name. Write into the arrays, never replace them.
    params: dict[str, Array]
    grads: dict[str, Array]

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        """Set the starting values; `draw(shape, fan_in, fan_out)` is the scheme."""

    def forward(self, x: Array) -> Array:
        """Return the output, and keep what `backward` will need."""
        raise NotImplementedError

    def backward(self, grad: Array) -> Array:
        """From ∂E/∂output, write ∂E/∂parameter into `grads` and return ∂E/∂input."""
        raise NotImplementedError
