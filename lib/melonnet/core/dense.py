"""The fully connected layer of the book's figure 5.7."""

from collections.abc import Callable

import numpy as np

from melonnet.core.layer import Array, Layer
from melonnet.core.products import batch_sum, product


class Dense(Layer):
    """β_j − θ_j, with β_j = Σ_h w_hj b_h. As in the book, thresholds are subtracted."""

    def __init__(self, inputs: int, outputs: int, threshold: bool = True) -> None:
        self.input_shape, self.threshold = (inputs,), threshold
        self.shapes = {"w": (inputs, outputs)}
        if threshold:
            self.shapes = {"w": (inputs, outputs), "theta": (1, outputs)}

    def initialise(self, draw: Callable[..., Array], rng: np.random.Generator) -> None:
        for name, p in self.params.items():
            p[...] = draw(p.shape, *self.shapes["w"], threshold=name == "theta")

    def forward(self, x: Array) -> Array:
        self._b = x  # (..., n, inputs)
        beta = product(x, self.params["w"])  # (..., n, outputs)
        return beta - self.params["theta"] if self.threshold else beta

    def fill_grads(self, grad: Array) -> None:
        """∂E/∂w_hj = b_h ∂E/∂β_j and ∂E/∂θ_j = −∂E/∂β_j, summed over the batch."""
        product(self._b.mT, grad, out=self.grads["w"])
        if self.threshold:
            np.negative(batch_sum(grad), out=self.grads["theta"])

    def backward(self, grad: Array) -> Array:
        self.fill_grads(grad)
        return product(grad, self.params["w"].mT)  # ∂E/∂b_h = Σ_j w_hj ∂E/∂β_j
