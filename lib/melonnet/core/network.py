"""A stack of layers and a loss."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from melonnet.core import inputs, prediction
from melonnet.core.checks import choose
from melonnet.core.flat import FlatParameters
from melonnet.core.initialisers import INITIALISERS
from melonnet.core.layer import Array, Layer, Seed
from melonnet.core.losses import Loss


class Network(FlatParameters):
    """All the parameters lie in one vector, `params`, and ∂E/∂params in `grads`.

    With `replicas`, that many networks of this design are a row of `params` each.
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
        rng = np.random.default_rng(seed)
        draw = partial(choose("init", init, INITIALISERS), rng)
        super().__init__(layers, loss, replicas, dtype)
        for layer in self.layers:
            layer.initialise(draw, rng)

    def forward(self, x: Array) -> Array:
        """The scores z that go into the output activation."""
        for layer in self.layers:
            x = layer.forward(x)
        return x

    def backward(self, grad: Array) -> None:
        """Pass ∂E/∂z back through the layers, which fill `grads`."""
        for layer in reversed(self.layers):
            grad = layer.backward(grad)

    def gradient(self, x: ArrayLike, y: ArrayLike) -> Array:
        """∂E/∂params, for the mean error E of (5.16)."""
        x, y = inputs.examples(self, x, y)
        z = self.forward(x)
        self.backward(self.loss.gradient(z, y) / z.shape[len(self.replica_shape)])
        return self.grads.copy()

    def predict(self, x: ArrayLike) -> Array:
        """The outputs ŷ, of shape (..., n, l)."""
        prediction.refuse_diverged(self)
        return self.loss.output(self.scores(x))

    def error(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The mean error E of (5.16), one per replica; infinite if it has diverged."""
        return prediction.error(self, *inputs.examples(self, x, y))

    def scores(self, x: ArrayLike) -> Array:
        """`forward` outside training, for any number of samples."""
        return prediction.scores(self, inputs.samples(self, x))

    def settle(self, x: ArrayLike) -> None:
        """Let `BatchNorm` layers measure the training samples x, as `train` does."""
        prediction.settle(self, inputs.samples(self, x))
