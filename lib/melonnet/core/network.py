"""A stack of layers and a loss, with every parameter in one flat vector."""

import copy
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import prod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from melonnet.core.activations import ACTIVATIONS
from melonnet.core.checks import choose, count, finite
from melonnet.core.dense import Dense
from melonnet.core.initialisers import INITIALISERS
from melonnet.core.layer import Array, Layer, Seed, Shape
from melonnet.core.losses import (
    BinaryCrossEntropy,
    Loss,
    SoftmaxCrossEntropy,
    SquaredError,
)
from melonnet.core.threads import second_thread

# Samples predicted at a time, which bounds the memory. Fewer images fit in the cache.
CHUNK, HEAVY_CHUNK = 512, 64


class Diverged(ArithmeticError):
    """Training blew up, so the weights mean nothing."""


class Network:
    """`params` and `grads` have shape (P,), or (replicas, P) for many networks at once.

    The layers hold views of both, so an optimizer updates all of them in one call.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        loss: Loss,
        *,
        init: str = "xavier",
        seed: Seed = None,
        replicas: int | None = None,
        dtype: DTypeLike = np.float64,
    ) -> None:
        self.layers, self.loss = list(layers), loss
        if not self.layers or not self.layers[0].input_shape:
            raise ValueError(
                "Start a network with a Dense, RBF, Elman or Images layer."
            )
        lead = () if replicas is None else (count("replicas", replicas),)
        size = sum(prod(s) for layer in layers for s in layer.shapes.values())
        self._bind(np.zeros((*lead, size), dtype))
        rng = np.random.default_rng(seed)
        draw = partial(choose("init", init, INITIALISERS), rng)
        for layer in layers:
            layer.initialise(draw, rng)

    def _bind(self, params: Array) -> None:
        self.params, self.grads = params, np.zeros(params.shape, params.dtype)
        self.lead: Shape = params.shape[:-1]  # () or (replicas,)
        start = 0
        for layer in self.layers:
            layer.first = start == 0
            # np.dot is the quicker call, but only np.matmul carries a replica axis.
            layer.dot = np.matmul if self.lead else np.dot
            layer.params, layer.grads = {}, {}
            for name, shape in layer.shapes.items():
                span = (..., slice(start, start := start + prod(shape)))
                layer.params[name] = self.params[span].reshape(self.lead + shape)
                layer.grads[name] = self.grads[span].reshape(self.lead + shape)
        self.heavy = not self.lead and any(layer.heavy for layer in self.layers)
        self._backwards = [x for x in self.layers[::-1] if x.shapes or not x.first]

    def __setstate__(self, state: dict) -> None:
        """Pickling and copying turn views into copies, so tie them together again."""
        self.__dict__.update(state)
        self._bind(self.params)

    def with_params(self, params: ArrayLike) -> Self:
        """A copy of this network that holds these parameters, (P,) or (replicas, P)."""
        params = np.array(params, self.params.dtype, order="C")
        if params.ndim not in (1, 2) or params.shape[-1] != self.params.shape[-1]:
            size = self.params.shape[-1]
            raise ValueError(f"Expected {size} parameters, not shape {params.shape}.")
        twin = copy.deepcopy(self)
        twin._bind(params)
        return twin

    def copy(self) -> Self:
        return self.with_params(self.params)

    def twin(self) -> Self:
        """The very same parameters, with room for another thread's passes."""
        twin = self.copy()
        twin._bind(self.params)
        return twin

    def select(self, replicas: ArrayLike) -> Self:
        """A copy of one replica (by number) or of several (by list or mask)."""
        return self.with_params(np.atleast_2d(self.params)[np.asarray(replicas)])

    def repeat(self, times: int) -> Self:
        """All the replicas, `times` over: the same starts for each rate of a sweep."""
        return self.with_params(np.tile(self.params, (count("times", times), 1)))

    @property
    def diverged(self) -> Array:
        return np.asarray(~np.isfinite(self.params).all(axis=-1))

    def forward(self, x: Array) -> Array:
        """The scores z that go into the output activation. No checks."""
        for layer in self.layers:
            x = layer.forward(x)
        return x

    def _predict(self, x: Array) -> Array:
        for layer in self.layers:
            x = layer.predict(x)
        return x

    def settle(self, x: Array) -> None:
        """Let layers such as `BatchNorm` measure about 1,000 of the samples x."""
        if any(type(layer).settle is not Layer.settle for layer in self.layers):
            self.forward(x[:: 1 + len(x) // 1000])
            for layer in self.layers:
                layer.settle()

    def backprop(self, x: Array, y: Array, n: int) -> Array:
        """Fill `grads` for the mean error (5.16) of n samples; return z. No checks."""
        z = self.forward(x)
        grad = self.loss.gradient(z, y)
        if n > 1:
            grad /= n
        for layer in self._backwards:
            grad = layer.backward(grad)
        return z

    def gradient(self, x: ArrayLike, y: ArrayLike) -> Array:
        """∂E/∂params. Afterwards each layer's `grads` holds its own share by name."""
        x, y, axis = self.checked(x, y)
        self.backprop(x, y, x.shape[axis])
        return self.grads.copy()

    def predict(self, x: ArrayLike) -> Array:
        """The outputs ŷ, of shape (..., n, l)."""
        if self.diverged.any():
            advice = " Use net.select(~net.diverged) for the rest." if self.lead else ""
            raise Diverged(f"A network that has diverged cannot predict.{advice}")
        return self.loss.output(self.scores(*self.inputs(x)))

    def error(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The mean error E of (5.16), one per replica; infinite if it has diverged."""
        x, y, axis = self.checked(x, y)
        with np.errstate(over="ignore", invalid="ignore"):
            return self.mean_error(self.scores(x, axis), y)

    def scores(self, x: Array, axis: int) -> Array:
        """z for prediction, in bounded memory. Samples run along `axis` of x."""
        size = HEAVY_CHUNK if self.heavy else CHUNK
        starts = range(0, x.shape[axis], size)
        parts = [x[:, i : i + size] if axis else x[i : i + size] for i in starts]
        if not self.heavy or len(parts) < 4:
            return np.concatenate([self._predict(p) for p in parts], len(self.lead))
        half = len(parts) // 2
        with second_thread() as submit:
            theirs = submit(list, map(self.twin()._predict, parts[half:]))
            return np.concatenate([*map(self._predict, parts[:half]), *theirs.result()])

    def mean_error(self, z: Array, y: Array) -> Array:
        total = self.loss.terms(z, y).reshape(*self.lead, -1).sum(axis=-1)
        return np.fmin(total / z.shape[len(self.lead)], np.inf)  # fmin turns NaN to inf

    def inputs(self, x: ArrayLike) -> tuple[Array, int]:
        """Checked inputs, and their sample axis: 1 if each replica has its own data."""
        x = finite("X", x, self.params.dtype)
        sample = self.layers[0].input_shape
        axis = x.ndim - len(sample) - 1
        fits = zip(sample[::-1], x.shape[::-1], strict=False)
        if not (
            axis >= 0
            and x.shape[:axis] in ((), self.lead)
            and all(wanted in (None, found) for wanted, found in fits)
        ):
            wanted = ", ".join(str(size or "steps") for size in sample)
            raise ValueError(f"X has shape {x.shape}; expected (samples, {wanted}).")
        return x, axis

    def checked(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array, int]:
        """Checked inputs and targets, and their sample axis."""
        (x, axis), y = self.inputs(x), finite("Y", y, self.params.dtype)
        with np.errstate(all="ignore"):
            one = self.forward(x[(slice(None),) * axis + (slice(1),)])
        wanted = x.shape[: axis + 1] + one.shape[len(self.lead) + 1 :]
        if (*y.shape, 1) == wanted:
            y = y[..., None]
        if y.shape != wanted:
            raise ValueError(f"Y has shape {y.shape}; expected {wanted}.")
        self.loss.check(y)
        return x, y, axis


def mlp(
    sizes: Sequence[int],
    activation: str = "sigmoid",
    loss: str | Loss = "squared",
    *,
    init: str = "xavier",
    seed: Seed = None,
    replicas: int | None = None,
    dtype: DTypeLike = np.float64,
) -> Network:
    """Dense layers of any depth. `mlp([d, q, l])` is the book's figure 5.7."""
    if len(sizes) < 2:
        raise ValueError("sizes needs at least the numbers of inputs and outputs.")
    hidden = choose("activation", activation, ACTIVATIONS)
    layers = [x for a, b in pairwise(sizes) for x in (Dense(a, b), hidden())][:-1]
    if not isinstance(loss, Loss):
        entropy = BinaryCrossEntropy if sizes[-1] == 1 else SoftmaxCrossEntropy
        loss = choose(
            "loss", loss, {"squared": SquaredError, "cross_entropy": entropy}
        )()
    return Network(layers, loss, init=init, seed=seed, replicas=replicas, dtype=dtype)
