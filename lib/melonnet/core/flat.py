"""The flat vector that holds a network's parameters, and copies of a network."""

import copy
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from melonnet.core import storage
from melonnet.core.checks import count
from melonnet.core.layer import Array, Layer, Shape
from melonnet.core.losses import Loss


class FlatParameters:
    """`params` and `grads` have shape (P,), or (replicas, P) for many networks at once.

    The layers hold views of both, so an optimizer updates all of them in one call.
    """

    # The parameters at which `BatchNorm` layers took their statistics, which are
    # true of no others. None until the first training.
    settled_at: Array | None = None

    def __init__(
        self,
        layers: Sequence[Layer],
        loss: Loss,
        replicas: int | None,
        dtype: DTypeLike,
    ) -> None:
        self.layers, self.loss = _unshared(layers), loss
        if not self.layers or not self.layers[0].input_shape:
            raise ValueError(
                "Start a network with a Dense, RBF, Elman or Images layer."
            )
        shapes = [shape for layer in self.layers for shape in layer.shapes.values()]
        size = sum(prod(count("A layer's size", n) for n in shape) for shape in shapes)
        rows = () if replicas is None else (count("replicas", replicas),)
        self.bind(np.zeros((*rows, size), dtype))

    def bind(self, params: Array, grads: Array | None = None) -> None:
        """Give each layer its views of these vectors."""
        self.params = params
        self.grads = np.zeros_like(params) if grads is None else grads
        self.replica_shape: Shape = params.shape[:-1]  # () or (replicas,)
        start = 0
        for layer in self.layers:
            layer.params, layer.grads = {}, {}
            for name, shape in layer.shapes.items():
                span = (..., slice(start, start := start + prod(shape)))
                full = (*self.replica_shape, *shape)
                layer.params[name] = self.params[span].reshape(full)
                layer.grads[name] = self.grads[span].reshape(full)

    @contextmanager
    def moved_to(self, params: Array, grads: Array) -> Iterator[None]:
        """Work in these arrays for a while, and then bring their values back."""
        own, own_grads = self.params, self.grads
        params[...] = own
        try:
            self.bind(params, grads)
            yield
        finally:
            own[...], own_grads[...] = params, grads
            self.bind(own, own_grads)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling and copying turn views into copies, so tie them together again."""
        vars(self).update(state)
        self.bind(self.params)

    def copy(self) -> Self:
        return copy.deepcopy(self)

    __copy__ = copy  # two networks can never share their layers

    def with_params(self, params: ArrayLike) -> Self:
        """A copy of this network that holds these parameters, (P,) or (replicas, P)."""
        params = np.array(params, self.params.dtype, order="C")
        if params.ndim not in (1, 2) or params.shape[-1] != self.params.shape[-1]:
            size = self.params.shape[-1]
            raise ValueError(f"Expected {size} parameters, not shape {params.shape}.")
        other = self.copy()
        other.bind(params)
        return other

    def select(self, replicas: ArrayLike) -> Self:
        """A copy of one replica (by number) or of several (by list or mask)."""
        return self.with_params(np.atleast_2d(self.params)[np.asarray(replicas)])

    def repeat(self, times: int) -> Self:
        """All the replicas, `times` over: the same starts for each rate of a sweep."""
        return self.with_params(np.tile(self.params, (count("times", times), 1)))

    @property
    def diverged(self) -> Array:
        return np.asarray(~np.isfinite(self.params).all(axis=-1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all that this network needs to predict, as a NumPy .npz file."""
        storage.save(self, path)

    def load(self, path: str | os.PathLike[str]) -> Self:
        """Fill this network from a file that one of the same design saved."""
        storage.load(self, path)
        return self


def _unshared(layers: Sequence[Layer]) -> list[Layer]:
    """A layer remembers its last input, so each place in a network needs its own."""
    own: list[Layer] = []
    for layer in layers:
        if hasattr(layer, "params") or any(layer is other for other in own):
            if layer.shapes:
                raise ValueError(
                    f"This {type(layer).__name__} layer is already in use, in this "
                    "network or another. Make a new layer for each place."
                )
            layer = copy.deepcopy(layer)
        own.append(layer)
    return own
